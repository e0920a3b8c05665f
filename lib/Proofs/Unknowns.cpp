// Terms for values about which nothing is known but their type.

#include "Proofs/Evaluator.h"

#include "Proofs/Numbers.h"

#include "mlir/Dialect/Shape/IR/Shape.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace refold::proofs;

unsigned Evaluator::widthOf(Type scalar) const {
  return scalar.isIndex() ? options.indexWidth : scalar.getIntOrFloatBitWidth();
}

z3::sort Evaluator::sortOf(Type scalar) {
  if (scalar.isInteger(1) || !scalar.isIntOrIndexOrFloat() ||
      widthOf(scalar) == 0)
    return z3.bool_sort();
  bool isNumber = scalar.isIndex() ? options.encoding != Encoding::Bits
                                   : scalar.isInteger() &&
                                         options.encoding == Encoding::Numbers;
  return isNumber ? z3.int_sort() : z3.bv_sort(widthOf(scalar));
}

SmallVector<int64_t> Evaluator::laneSizes(Type type) {
  auto vector = dyn_cast<VectorType>(type);
  if (!vector)
    return {};
  if (vector.isScalable())
    limits.insert(scalableLimit.str());
  SmallVector<int64_t> sizes;
  for (auto [size, isScalable] :
       llvm::zip(vector.getShape(), vector.getScalableDims()))
    sizes.push_back(isScalable ? size * options.vscale : size);
  return sizes;
}

std::vector<SmallVector<int64_t>> Evaluator::laneIndices(Type type) {
  SmallVector<int64_t> sizes = laneSizes(type), strides = computeStrides(sizes);
  std::vector<SmallVector<int64_t>> indices;
  for (int64_t lane : llvm::seq(computeProduct(sizes)))
    indices.push_back(delinearize(lane, strides));
  return indices;
}

Expr Evaluator::fresh(const z3::sort &sort) {
  return z3.constant(freshName().c_str(), sort);
}

Lane Evaluator::unknownLane(Type type, const std::string &name,
                            const Exprs &arguments) {
  Expr value = callOf(name, arguments, sortOf(type));
  if (value.is_int())
    assume(fitsSigned(value, widthOf(type)));
  return {value, callOf(name + ".poison", arguments, z3.bool_sort())};
}

Symbol Evaluator::unknownShaped(ShapedType type) {
  auto orFresh = [&](int64_t number) {
    if (ShapedType::isStatic(number))
      return integer(number);
    Expr value = fresh(z3.int_sort());
    assume(fitsSigned(value, options.indexWidth));
    return value;
  };
  Exprs sizes;
  for (int64_t size : type.hasRank() ? type.getShape() : ArrayRef<int64_t>())
    sizes.push_back(orFresh(size));
  assume(areSizes(sizes));

  Symbol result = shaped(sizes);
  if (isa<TensorType>(type))
    result =
        flatTensor(sizes, [this, name = freshName(),
                           element = type.getElementType()](const Expr &flat) {
          Lane lane = unknownLane(element, name, {flat});
          reads.push_back({element, flat, lane, /*isOfMemory=*/false});
          return lane;
        });
  // Equal indices then give equal elements, with no need to multiply them out.
  if (options.wraps && result.at && sizes.size() > 1 && !type.hasStaticShape())
    result.at = [this, at = result.at, name = freshName()](const Exprs &index) {
      Lane lane = at(index);
      assume(lane.value == callOf(name, index, lane.value.get_sort()) &&
             lane.poison == callOf(name + ".poison", index, z3.bool_sort()));
      return lane;
    };
  if (!type.hasRank()) {
    result.rank = orFresh(ShapedType::kDynamic);
    result.count = orFresh(ShapedType::kDynamic);
    assume(0 <= *result.rank && isRank(*this, *result.rank) &&
           0 <= *result.count);
    result.sizeAt = [this, name = freshName()](const Expr &dim) {
      Expr size = callOf(name, {dim}, z3.int_sort());
      assume(size >= 0 && fitsSigned(size, options.indexWidth));
      return size;
    };
  }
  if (auto memory = dyn_cast<MemRefType>(type)) {
    auto [strides, offset] = memory.getStridesAndOffset();
    result.layout = {fresh(z3.int_sort()), orFresh(offset), {}, truth(true)};
    for (auto [dim, stride] : llvm::enumerate(strides))
      result.layout->strides.push_back(
          memory.getLayout().isIdentity()
              ? product(ArrayRef(sizes).drop_front(dim + 1))
              : orFresh(stride));
  }
  return result;
}

Symbol Evaluator::unknown(Type type) {
  Type index = IndexType::get(type.getContext());
  if (isa<TensorType, BaseMemRefType>(type))
    return unknownShaped(cast<ShapedType>(type));
  if (isa<shape::WitnessType>(type))
    return fresh(z3.bool_sort());

  Symbol result;
  if (isa<shape::SizeType>(type)) {
    result = unknown(index).scalar().value;
  } else if (isa<shape::ShapeType>(type)) {
    Symbol extents =
        unknown(RankedTensorType::get(ShapedType::kDynamic, index));
    result = flatTensor(extents.sizes, [extents](const Expr &flat) {
      return extents.atFlat(flat).value;
    });
  } else if (isa<shape::ValueShapeType>(type)) {
    result = unknown(UnrankedTensorType::get(index));
  } else {
    for (int64_t lane = computeProduct(laneSizes(type)); lane > 0; --lane)
      result.lanes.push_back(
          unknownLane(getElementTypeOrSelf(type), freshName(), {}));
    return result;
  }
  result.valid = fresh(z3.bool_sort());
  return result;
}

std::vector<std::pair<Lane, Type>> Evaluator::inputLanes() const {
  std::vector<std::pair<Lane, Type>> lanes;
  for (const auto &[value, symbol] : inputs)
    for (const Lane &lane : symbol.lanes)
      lanes.emplace_back(lane, getElementTypeOrSelf(value));
  for (const Read &read : reads)
    lanes.emplace_back(read.content, read.type);
  return lanes;
}

void Evaluator::noteRead(StringRef memory, StringRef cause, Type type,
                         const Expr &address, const Lane &content) {
  reads.push_back({type, address, content, /*isOfMemory=*/true});
  memoriesRead.try_emplace(memory.str(), cause.str());
  // Any contents will do to start with, but an op between two reads cannot do
  // just anything.
  if (memoriesRead.size() > 1)
    for (const auto &[name, op] : memoriesRead)
      if (!op.empty())
        approximated = op;
}

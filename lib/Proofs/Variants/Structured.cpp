// Draws `linalg` ops and contractions anew.

#include "Proofs/Variants/Variation.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace refold;
using namespace refold::proofs;

static constexpr int64_t dynamic = ShapedType::kDynamic;

static Operation *transpose(Variation &v, linalg::TransposeOp op, Value source,
                            ShapedType type) {
  if (type.getRank() == 0)
    return nullptr;
  Sizes order = v.dice.permutation(type.getRank());
  return linalg::TransposeOp::create(
      v.builder, source,
      v.like(op.getInit(),
             type.clone(applyPermutation(type.getShape(), order))),
      order);
}

static Operation *broadcast(Variation &v, linalg::BroadcastOp op, Value source,
                            ShapedType type) {
  Sizes added = v.dice.permutation(type.getRank() + v.dice.between(1, 2)),
        sizes(type.getShape());
  added.pop_back_n(type.getRank());
  llvm::sort(added);
  for (int64_t dim : added)
    sizes.insert(sizes.begin() + dim,
                 v.dice.percent(40) ? dynamic : v.dice.size(4));
  return linalg::BroadcastOp::create(
      v.builder, source, v.like(op.getInit(), type.clone(sizes)), added);
}

/// A `linalg.pack` of `plain`, or an `unpack` into it.
static Operation *tile(Variation &v, Operation *op, Value plain,
                       ShapedType type) {
  if (type.getRank() == 0 || !isa<TensorType>(type))
    return nullptr;
  Sizes tiled = v.dice.permutation(type.getRank()), tiles;
  tiled.truncate(v.dice.between(1, std::min<int64_t>(type.getRank(), 2)));
  Sizes outer =
      v.dice.percent(50) ? v.dice.permutation(type.getRank()) : Sizes();
  SmallVector<OpFoldResult> mixed;
  while (tiles.size() < tiled.size())
    mixed.push_back(v.mixed(
        tiles.emplace_back(v.dice.percent(30) ? dynamic : v.dice.size(4))));
  Type packed = linalg::PackOp::inferPackedType(cast<RankedTensorType>(type),
                                                tiles, tiled, outer);
  if (isa<linalg::UnPackOp>(op))
    return linalg::UnPackOp::create(v.builder,
                                    v.like(op->getOperand(0), packed), plain,
                                    tiled, mixed, outer);
  std::optional<Value> padding;
  if (v.dice.percent(60))
    padding = v.fresh(type.getElementType());
  return linalg::PackOp::create(v.builder, plain,
                                v.like(op->getOperand(1), packed), tiled, mixed,
                                padding, outer);
}

namespace {
/// Other ranges for the loops of an op, and maybe one more in front. Operands
/// that are yet to be made may also change the order of their dims.
struct Loops {
  Loops(Variation &v, Operation *op, ArrayRef<AffineMap> oldMaps);

  bool isOneMore = false;
  SmallVector<AffineMap> maps;
  SmallVector<Value> operands;
};
} // namespace

Loops::Loops(Variation &v, Operation *op, ArrayRef<AffineMap> oldMaps)
    : maps(oldMaps) {
  Sizes ranges;
  bool isOnVectors = isa<vector::ContractionOp>(op);
  while (ranges.size() <= maps[0].getNumDims())
    ranges.push_back(!isOnVectors && v.dice.percent(30) ? dynamic
                                                        : v.dice.size(4));
  for (auto [old, map] : llvm::zip(op->getOperands(), maps)) {
    auto type = v.isOpen(old) ? ShapedType()
                              : dyn_cast<ShapedType>(v.source(old).getType());
    if (!type || !type.hasRank())
      continue;
    isOneMore |=
        type.getRank() == map.getNumResults() + 1 && map.getNumDims() < 4;
    for (auto [dim, size] : llvm::zip(llvm::reverse(map.getResults()),
                                      llvm::reverse(type.getShape())))
      ranges[cast<AffineDimExpr>(dim).getPosition() + 1] = size;
    if (type.getRank() == map.getNumResults() + 1)
      ranges[0] = type.getDimSize(0);
  }
  isOneMore |= maps[0].getNumDims() < 4 && v.dice.percent(10);
  for (auto [old, map] : llvm::zip(op->getOperands(), maps)) {
    auto type = dyn_cast<ShapedType>(v.retyped(old.getType()));
    if (isOneMore)
      map =
          type ? map.shiftDims(1).insertResult(v.builder.getAffineDimExpr(0), 0)
               : map.shiftDims(1);
    if (v.isOpen(old) && v.dice.percent(25))
      map = map.getSubMap(llvm::to_vector_of<unsigned>(
          v.dice.permutation(map.getNumResults())));
    Sizes sizes =
        applyPermutationMap(map, ArrayRef(ranges).drop_front(!isOneMore));
    operands.push_back(
        v.like(old, !type ? v.retyped(old.getType())
                    : isa<VectorType>(type)
                        ? VectorType::get(sizes, type.getElementType())
                    : isa<TensorType>(type)
                        ? Type(type.clone(sizes))
                        : MemRefType::get(sizes, type.getElementType())));
  }
}

static Operation *generic(Variation &v, linalg::GenericOp op) {
  Loops loops(v, op, op.getIndexingMapsArray());
  SmallVector<utils::IteratorType> iterators = op.getIteratorTypesArray();
  iterators.insert(iterators.begin(), loops.isOneMore,
                   utils::IteratorType::parallel);
  ValueRange operands = loops.operands,
             inits = operands.drop_front(op.getNumDpsInputs());
  auto result = linalg::GenericOp::create(
      v.builder, op->getNumResults() ? TypeRange(inits) : TypeRange(),
      operands.drop_back(inits.size()), inits, loops.maps, iterators);
  Block &body = result.getRegion().emplaceBlock();
  for (Type type : op.getBody()->getArgumentTypes())
    body.addArgument(v.retyped(type), op.getLoc());
  if (succeeded(v.rebuildBody(*op.getBody(), body)))
    return result;
  result.erase();
  return nullptr;
}

static Operation *contraction(Variation &v, vector::ContractionOp op) {
  if (!isa<VectorType>(op.getAccType()) && v.dice.percent(50))
    return nullptr;
  Loops loops(v, op, op.getIndexingMapsArray());
  SmallVector<Attribute> iterators(op.getIteratorTypes().getValue());
  iterators.insert(iterators.begin(), loops.isOneMore,
                   vector::IteratorTypeAttr::get(
                       op.getContext(), vector::IteratorType::parallel));
  return vector::ContractionOp::create(
      v.builder, loops.operands[0], loops.operands[1], loops.operands[2],
      v.builder.getAffineMapArrayAttr(loops.maps),
      v.builder.getArrayAttr(iterators), op.getKind());
}

Operation *proofs::redrawStructured(Variation &v, Operation *op) {
  auto onlyPicksDims = [](auto typed) {
    return llvm::all_of(typed.getIndexingMapsArray(), [](AffineMap map) {
      return map.isProjectedPermutation();
    });
  };
  if (auto typed = dyn_cast<linalg::GenericOp>(op))
    return onlyPicksDims(typed) ? generic(v, typed) : nullptr;
  if (auto typed = dyn_cast<vector::ContractionOp>(op))
    return contraction(v, typed);
  if (!isa<linalg::TransposeOp, linalg::BroadcastOp, linalg::PackOp,
           linalg::UnPackOp>(op))
    return nullptr;
  Value source = v.source(op->getOperand(isa<linalg::UnPackOp>(op)));
  auto type = dyn_cast<RankedTensorType>(source.getType());
  if (!type)
    return nullptr;
  return llvm::TypeSwitch<Operation *, Operation *>(op)
      .Case([&](linalg::TransposeOp old) {
        return transpose(v, old, source, type);
      })
      .Case([&](linalg::BroadcastOp old) {
        return broadcast(v, old, source, type);
      })
      .Default([&](Operation *) { return tile(v, op, source, type); });
}

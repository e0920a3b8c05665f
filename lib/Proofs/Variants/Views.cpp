// Draws `tensor` and `memref` ops anew.

#include "Proofs/Variants/Variation.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace refold;
using namespace refold::proofs;
using Mixed = SmallVector<OpFoldResult>;
using Groups = SmallVector<ReassociationIndices>;

static constexpr int64_t dynamic = ShapedType::kDynamic;

static ShapedType typeOf(Value value) {
  return cast<ShapedType>(value.getType());
}

static Mixed mixedOf(Variation &v, ArrayRef<int64_t> numbers) {
  return llvm::map_to_vector(numbers,
                             [&](int64_t number) { return v.mixed(number); });
}

static Operation *expand(Variation &v, Value source) {
  constexpr size_t rankLimit = 5;
  ArrayRef<int64_t> whole = typeOf(source).getShape();
  Groups groups;
  Sizes sizes(whole.empty() ? v.dice.between(1, 2) : 0, 1);
  for (auto [dim, size] : llvm::enumerate(whole)) {
    size_t room =
        rankLimit - std::min(sizes.size() + whole.size() - dim, rankLimit) + 1;
    size_t count = std::min<size_t>(v.dice.oneOf({1, 2, 2, 3}), room);
    groups.push_back(llvm::to_vector<2>(llvm::seq<int64_t>(
        llvm::size(sizes), llvm::size(sizes) + static_cast<int64_t>(count))));
    llvm::append_range(sizes, v.dice.factors(size, count));
  }
  Mixed given = mixedOf(v, sizes);
  // Dynamic sizes would hardly undo a collapse by chance.
  if (auto inner = source.getDefiningOp<tensor::CollapseShapeOp>();
      inner && v.dice.percent(35)) {
    groups = inner.getReassociationIndices();
    sizes.assign(inner.getSrcType().getShape());
    given = mixedOf(v, sizes);
    for (auto [dim, size] : llvm::enumerate(given))
      if (isa<Value>(size) && v.dice.percent(70))
        size = tensor::DimOp::create(v.builder, inner.getSrc(),
                                     static_cast<int64_t>(dim))
                   .getResult();
  }
  auto memory = dyn_cast<MemRefType>(source.getType());
  if (!memory)
    return tensor::ExpandShapeOp::create(v.builder, typeOf(source).clone(sizes),
                                         source, groups, given);
  FailureOr<MemRefType> type =
      memref::ExpandShapeOp::computeExpandedType(memory, sizes, groups);
  return failed(type) ? nullptr
                      : memref::ExpandShapeOp::create(v.builder, *type, source,
                                                      groups, given);
}

static Operation *collapse(Variation &v, Value source) {
  ShapedType type = typeOf(source);
  Groups groups;
  for (int64_t dim : llvm::seq(type.getRank())) {
    if (dim == 0 || v.dice.percent(40))
      groups.emplace_back();
    groups.back().push_back(dim);
  }
  if (auto inner = source.getDefiningOp<tensor::ExpandShapeOp>();
      inner && v.dice.percent(20))
    groups = inner.getReassociationIndices();
  if (type.hasStaticShape() && type.getNumElements() == 1 && v.dice.percent(40))
    groups.clear();
  auto memory = dyn_cast<MemRefType>(type);
  if (!memory)
    return tensor::CollapseShapeOp::create(v.builder, source, groups);
  if (!memref::CollapseShapeOp::isGuaranteedCollapsible(memory, groups))
    return nullptr;
  return memref::CollapseShapeOp::create(v.builder, source, groups);
}

static Operation *reshape(Variation &v, tensor::ReshapeOp op, Value source) {
  ShapedType type = typeOf(source);
  Sizes sizes = v.dice.factors(type.hasStaticShape() && v.dice.percent(60)
                                   ? type.getNumElements()
                                   : dynamic,
                               v.dice.between(1, 3));
  Type extent = v.dice.percent(70) ? v.builder.getIndexType()
                                   : Type(v.builder.getI32Type());
  return tensor::ReshapeOp::create(
      v.builder, type.clone(sizes), source,
      v.like(op.getShape(), RankedTensorType::get(llvm::size(sizes), extent)));
}

namespace {
/// A slice that is in bounds as far as it is static.
struct Slice {
  Slice(Variation &v, ArrayRef<int64_t> limits) {
    Dice &dice = v.dice;
    int64_t mayBeDynamic = dice.oneOf({0, 25, 70});
    auto orDynamic = [&](int64_t number) {
      return dice.percent(mayBeDynamic) ? dynamic : number;
    };
    for (int64_t stated : limits) {
      int64_t limit = stated > 0 ? stated : 8;
      int64_t size = dice.percent(40) ? 1 : dice.between(1, limit);
      int64_t stride =
          dice.percent(55)
              ? 1
              : dice.between(1, size == 1 ? 4 : (limit - 1) / (size - 1));
      int64_t span = (size - 1) * stride,
              offset = dice.between(0, limit - 1 - span);
      bool isReversed = dice.percent(6);
      offsets.push_back(
          v.mixed(orDynamic(isReversed ? offset + span : offset)));
      strides.push_back(v.mixed(orDynamic(isReversed ? -stride : stride)));
      size = size == 1 && dice.percent(70) ? 1 : orDynamic(size);
      sizes.push_back(v.mixed(size));
      if (size != 1 || dice.percent(50))
        part.push_back(size);
    }
  }
  Mixed offsets, sizes, strides;
  Sizes part;
};
} // namespace

static Operation *slice(Variation &v, Value source) {
  Slice drawn(v, typeOf(source).getShape());
  auto memory = dyn_cast<MemRefType>(source.getType());
  if (!memory)
    return tensor::ExtractSliceOp::create(
        v.builder, cast<RankedTensorType>(source.getType()).clone(drawn.part),
        source, drawn.offsets, drawn.sizes, drawn.strides);
  return memref::SubViewOp::create(
      v.builder,
      memref::SubViewOp::inferRankReducedResultType(
          drawn.part, memory, drawn.offsets, drawn.sizes, drawn.strides),
      source, drawn.offsets, drawn.sizes, drawn.strides);
}

/// Gives `op` the body of `old`, with an index for each dim of its result.
static Operation *withBody(Variation &v, Operation *old, Operation *op) {
  op->getRegion(0).getBlocks().clear();
  Block &body = op->getRegion(0).emplaceBlock();
  while (body.getNumArguments() < typeOf(op->getResult(0)).getRank())
    body.addArgument(v.builder.getIndexType(), op->getLoc());
  if (succeeded(v.rebuildBody(old->getRegion(0).front(), body)))
    return op;
  op->erase();
  return nullptr;
}

static Operation *pad(Variation &v, tensor::PadOp op, Value source) {
  Mixed low, high;
  for (Mixed *side : {&low, &high})
    while (llvm::size(*side) < typeOf(source).getRank())
      side->push_back(v.mixed(v.dice.oneOf<int64_t>({0, 0, 1, 2, dynamic})));
  return withBody(v, op,
                  tensor::PadOp::create(v.builder, Type(), source, low, high,
                                        op.getNofold()));
}

static Operation *concat(Variation &v, tensor::ConcatOp op, Value first) {
  ShapedType type = typeOf(first);
  if (type.getRank() == 0)
    return nullptr;
  int64_t axis = v.dice.below(type.getRank());
  size_t count =
      v.dice.percent(50) ? op.getInputs().size() : v.dice.between(1, 5);
  SmallVector<Value> parts = {first};
  while (parts.size() < count) {
    Value old = op.getInputs()[parts.size() % op.getInputs().size()];
    Sizes sizes(type.getShape());
    sizes[axis] = v.dice.percent(35) ? dynamic : v.dice.between(0, 4);
    bool isRepeated = old == op.getInputs()[0] && v.dice.percent(80);
    parts.push_back(isRepeated ? first : v.like(old, type.clone(sizes)));
  }
  return tensor::ConcatOp::create(v.builder, axis, parts);
}

/// A type that a value of `type` can be cast to.
static Type compatible(Variation &v, ShapedType type) {
  if (!type.hasRank())
    return v.varied(type.clone({dynamic}));
  if (isa<TensorType>(type) && v.dice.percent(25))
    return UnrankedTensorType::get(type.getElementType());
  Sizes sizes(type.getShape());
  for (int64_t &size : sizes)
    if (v.dice.percent(50))
      size = size == dynamic ? v.dice.size(4) : dynamic;
  return type.clone(sizes);
}

/// An op that makes a tensor of any sizes.
static Operation *redrawSource(Variation &v, Operation *op) {
  auto type = dyn_cast<RankedTensorType>(v.varied(op->getResultTypes()[0]));
  if (isa<tensor::FromElementsOp>(op)) {
    if (!type.hasStaticShape() || type.getNumElements() > 24)
      return nullptr;
    SmallVector<Value> elements;
    for (int64_t i : llvm::seq(type.getNumElements()))
      elements.push_back(
          v.like(i < op->getNumOperands() ? op->getOperand(i) : Value(),
                 type.getElementType()));
    return tensor::FromElementsOp::create(v.builder, type, elements);
  }
  SmallVector<Value> sizes = v.dynamicSizes(type);
  if (auto splat = dyn_cast<tensor::SplatOp>(op))
    return tensor::SplatOp::create(
        v.builder, v.like(splat.getInput(), type.getElementType()), type,
        sizes);
  if (isa<tensor::GenerateOp>(op))
    return withBody(v, op, tensor::GenerateOp::create(v.builder, type, sizes));
  if (isa<tensor::EmptyOp>(op))
    return tensor::EmptyOp::create(v.builder, type, sizes);
  return bufferization::AllocTensorOp::create(v.builder, type, sizes);
}

Operation *proofs::redrawView(Variation &v, Operation *op) {
  if (isa<tensor::FromElementsOp, tensor::SplatOp, tensor::GenerateOp,
          tensor::EmptyOp, bufferization::AllocTensorOp>(op))
    return redrawSource(v, op);
  if (!isa_and_nonnull<tensor::TensorDialect, memref::MemRefDialect>(
          op->getDialect()))
    return nullptr;
  unsigned position =
      isa<tensor::InsertOp, tensor::InsertSliceOp, memref::StoreOp>(op);
  if (position >= op->getNumOperands() ||
      !isa<ShapedType>(op->getOperand(position).getType()))
    return nullptr;
  Value source = v.source(op->getOperand(position));
  ShapedType type = typeOf(source);
  ImplicitLocOpBuilder &builder = v.builder;
  if (isa<tensor::CastOp, memref::CastOp>(op))
    return builder.create(builder.getLoc(), op->getName().getIdentifier(),
                          source, compatible(v, type));
  if (!type.hasRank())
    return nullptr;
  auto at = [&](auto access) {
    return v.indices(access.getIndices(), type.getRank());
  };
  auto stored = [&] {
    return v.like(op->getOperand(0), type.getElementType());
  };
  return llvm::TypeSwitch<Operation *, Operation *>(op)
      .Case<tensor::ExtractOp, memref::LoadOp>([&]<typename Op>(Op read) {
        return Op::create(builder, source, at(read));
      })
      .Case<tensor::InsertOp, memref::StoreOp>([&]<typename Op>(Op write) {
        Value value = stored();
        return Op::create(builder, value, source, at(write));
      })
      .Case<tensor::DimOp, memref::DimOp>([&]<typename Op>(Op) {
        return Op::create(builder, source,
                          type.getRank() && v.dice.percent(60)
                              ? v.index(v.dice.below(type.getRank()))
                              : v.fresh(builder.getIndexType()));
      })
      .Case<tensor::ExpandShapeOp, memref::ExpandShapeOp>(
          [&](auto) { return expand(v, source); })
      .Case<tensor::CollapseShapeOp, memref::CollapseShapeOp>(
          [&](auto) { return collapse(v, source); })
      .Case<tensor::ExtractSliceOp, memref::SubViewOp>(
          [&](auto) { return slice(v, source); })
      .Case([&](tensor::InsertSliceOp old) {
        Slice drawn(v, type.getShape());
        return tensor::InsertSliceOp::create(
            builder, v.like(old.getSource(), type.clone(drawn.part)), source,
            drawn.offsets, drawn.sizes, drawn.strides);
      })
      .Case([&](tensor::ReshapeOp old) { return reshape(v, old, source); })
      .Case([&](tensor::PadOp old) { return pad(v, old, source); })
      .Case([&](tensor::ConcatOp old) { return concat(v, old, source); })
      .Case([&](memref::TransposeOp) {
        return memref::TransposeOp::create(
            builder, source,
            AffineMapAttr::get(type.getRank() == 0
                                   ? builder.getEmptyAffineMap()
                                   : AffineMap::getPermutationMap(
                                         v.dice.permutation(type.getRank()),
                                         op->getContext())));
      })
      .Default(nullptr);
}

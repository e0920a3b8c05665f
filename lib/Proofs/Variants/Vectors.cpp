// Draws `vector` ops anew.

#include "Proofs/Variants/Variation.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace refold;
using namespace refold::proofs;

/// The dims of `type` that `isKept`, or a scalar for none.
static Type partOf(VectorType type, function_ref<bool(int64_t)> isKept) {
  Sizes sizes;
  SmallVector<bool> isScalable;
  for (int64_t dim :
       llvm::make_filter_range(llvm::seq(type.getRank()), isKept)) {
    sizes.push_back(type.getDimSize(dim));
    isScalable.push_back(type.getScalableDims()[dim]);
  }
  return sizes.empty()
             ? type.getElementType()
             : VectorType::get(sizes, type.getElementType(), isScalable);
}

static SmallVector<OpFoldResult> drawPosition(Variation &v, VectorType type) {
  SmallVector<OpFoldResult> position;
  int64_t mayBeDynamic = v.dice.oneOf({0, 0, 50});
  for (int64_t size : type.getShape().take_front(
           v.dice.between(type.getRank() > 0, type.getRank())))
    position.push_back(v.mixed(v.dice.percent(mayBeDynamic)
                                   ? ShapedType::kDynamic
                                   : v.dice.below(size)));
  return position;
}

static Operation *reduction(Variation &v, vector::MultiDimReductionOp op,
                            Value source, VectorType type) {
  if (type.getRank() == 0)
    return nullptr;
  SmallVector<bool> isReduced = op.getReductionMask();
  if (llvm::size(isReduced) != type.getRank() || v.dice.percent(35)) {
    isReduced.resize(type.getRank());
    std::generate(isReduced.begin(), isReduced.end(),
                  [&] { return v.dice.percent(35); });
    isReduced[v.dice.percent(50) ? type.getRank() - 1
                                 : v.dice.below(type.getRank())] = true;
  }
  Type element = type.getElementType();
  bool keepsKind = v.dice.percent(70) &&
                   isa<FloatType>(element) ==
                       isa<FloatType>(getElementTypeOrSelf(op.getAcc()));
  vector::CombiningKind kind =
      keepsKind ? op.getKind() : drawKind(v.dice, element);
  return vector::MultiDimReductionOp::create(
      v.builder, source,
      v.like(op.getAcc(),
             partOf(type, [&](int64_t dim) { return !isReduced[dim]; })),
      isReduced, kind);
}

static Operation *broadcast(Variation &v, Value source) {
  auto type = dyn_cast<VectorType>(source.getType());
  Sizes sizes(type ? type.getShape() : ArrayRef<int64_t>());
  for (int64_t &size : sizes)
    size = size == 1 ? v.dice.size(4) : size;
  for (int64_t added = v.dice.between(sizes.empty(), 2);
       added > 0 && sizes.size() < 4; --added)
    sizes.insert(sizes.begin(),
                 v.dice.size(computeProduct(sizes) > 24 ? 1 : 4));
  return vector::BroadcastOp::create(
      v.builder, VectorType::get(sizes, getElementTypeOrSelf(source)), source);
}

/// An argument that holds `vector`, most likely in whole rows.
static Value containerFor(Variation &v, Value old, VectorType vector) {
  Sizes sizes(vector.getShape());
  for (auto [dim, size] : llvm::enumerate(sizes))
    if (v.dice.percent(dim == 0 ? 50 : 10))
      size = v.dice.percent(50) ? ShapedType::kDynamic : size + v.dice.size(4);
  if (v.dice.percent(30))
    sizes.insert(sizes.begin(),
                 v.dice.percent(50) ? ShapedType::kDynamic : v.dice.size(4));
  if (auto memory = dyn_cast<MemRefType>(old.getType());
      memory && !sizes.empty() && v.dice.percent(10)) {
    Sizes strides(sizes.size(), ShapedType::kDynamic);
    strides.back() = v.dice.between(1, 2);
    return v.like(old, MemRefType::get(sizes, vector.getElementType(),
                                       StridedLayoutAttr::get(
                                           memory.getContext(), 0, strides)));
  }
  return v.like(
      old, isa<TensorType>(old.getType())
               ? Type(RankedTensorType::get(sizes, vector.getElementType()))
               : MemRefType::get(sizes, vector.getElementType()));
}

static Operation *transfer(Variation &v, VectorTransferOpInterface op) {
  constexpr int64_t laneLimit = 24;
  Dice &dice = v.dice;
  bool isRead = isa<vector::TransferReadOp>(*op);
  VectorType vector;
  if (v.isOpen(op.getBase()))
    vector = cast<VectorType>(isRead ? v.varied(op.getVectorType())
                                     : v.source(op.getVector()).getType());
  Value base =
      vector ? containerFor(v, op.getBase(), vector) : v.source(op.getBase());
  auto type = cast<ShapedType>(base.getType());
  if (!type.hasRank() || !VectorType::isValidElementType(type.getElementType()))
    return nullptr;

  // For each vector dim, the dim that it runs along.
  int64_t rank = vector
                     ? vector.getRank()
                     : std::min<int64_t>(dice.oneOf({0, 1, 1, 1, 2, 2, 2, 3}),
                                         type.getRank());
  Sizes dims = dice.percent(vector ? 8 : 30)
                   ? dice.permutation(type.getRank())
                   : llvm::to_vector(llvm::seq(type.getRank()));
  SmallVector<AffineExpr> results;
  Sizes sizes;
  for (int64_t dim : ArrayRef(dims).take_back(rank)) {
    int64_t whole = type.getDimSize(dim),
            room = laneLimit / computeProduct(sizes);
    int64_t size = whole <= 0 || dice.percent(15) ? dice.size(4)
                   : dice.percent(55)             ? whole
                                                  : dice.factors(whole, 2)[0];
    sizes.push_back(size <= room ? size : 1);
    results.push_back(isRead && dice.percent(5)
                          ? v.builder.getAffineConstantExpr(0)
                          : v.builder.getAffineDimExpr(dim));
  }
  vector = vector ? vector : VectorType::get(sizes, type.getElementType());
  auto map = AffineMap::get(type.getRank(), 0, results, op->getContext());
  int64_t isSafe = dice.oneOf({0, 50, 100, 100});
  ArrayAttr inBounds = v.builder.getBoolArrayAttr(llvm::map_to_vector(
      results, [&](AffineExpr) { return dice.percent(isSafe); }));
  SmallVector<Value> indices = v.indices(op.getIndices(), type.getRank());
  for (Value &index : indices)
    index = dice.percent(25) ? v.index(0) : index;
  Value mask;
  if (dice.percent(op.getMask() ? 70 : 10) &&
      !isa<vector::MaskOp>(op->getParentOp()))
    mask = v.like(op.getMask(), vector::inferTransferOpMaskType(vector, map));
  if (isRead)
    return vector::TransferReadOp::create(
        v.builder, vector, base, indices, map,
        v.like(cast<vector::TransferReadOp>(*op).getPadding(),
               type.getElementType()),
        mask, inBounds);
  return vector::TransferWriteOp::create(
      v.builder, v.like(op.getVector(), vector), base, indices,
      AffineMapAttr::get(map), mask, inBounds);
}

static Operation *slice(Variation &v, Value source, VectorType type) {
  Sizes offsets, sizes;
  for (int64_t whole :
       type.getShape().take_front(v.dice.between(1, type.getRank()))) {
    sizes.push_back(v.dice.between(1, whole));
    offsets.push_back(v.dice.between(0, whole - sizes.back()));
  }
  return vector::ExtractStridedSliceOp::create(v.builder, source, offsets,
                                               sizes, Sizes(sizes.size(), 1));
}

/// An op that makes a vector of any sizes.
static Operation *redrawSource(Variation &v, Operation *op) {
  auto type = cast<VectorType>(v.varied(op->getResultTypes()[0]));
  if (auto load = dyn_cast<vector::LoadOp>(op)) {
    Value base = v.isOpen(load.getBase())
                     ? containerFor(v, load.getBase(), type)
                     : v.source(load.getBase());
    return vector::LoadOp::create(
        v.builder, type, base,
        v.indices(load.getIndices(),
                  cast<ShapedType>(base.getType()).getRank()));
  }
  SmallVector<Value> elements;
  for (int64_t i : llvm::seq(type.getNumElements()))
    elements.push_back(
        v.like(i < op->getNumOperands() ? op->getOperand(i) : Value(),
               type.getElementType()));
  return vector::FromElementsOp::create(v.builder, type, elements);
}

Operation *proofs::redrawVector(Variation &v, Operation *op) {
  using namespace vector;
  if (auto typed = dyn_cast<VectorTransferOpInterface>(op))
    return transfer(v, typed);
  if (isa<LoadOp, FromElementsOp>(op))
    return redrawSource(v, op);
  if (auto typed = dyn_cast<BroadcastOp>(op))
    return ::broadcast(v, v.source(typed.getSource()));
  if (!isa<ExtractOp, InsertOp, TransposeOp, ShapeCastOp, MultiDimReductionOp,
           ExtractStridedSliceOp, ShuffleOp>(op))
    return nullptr;
  Value source = v.source(op->getOperand(isa<InsertOp>(op)));
  auto type = dyn_cast<VectorType>(source.getType());
  if (!type ||
      (type.getRank() == 0 && isa<ExtractStridedSliceOp, ShuffleOp>(op)))
    return nullptr;
  ImplicitLocOpBuilder &builder = v.builder;
  return llvm::TypeSwitch<Operation *, Operation *>(op)
      .Case([&](ExtractOp) {
        return ExtractOp::create(builder, source, drawPosition(v, type));
      })
      .Case([&](InsertOp old) {
        SmallVector<OpFoldResult> position = drawPosition(v, type);
        Type part = partOf(
            type, [&](int64_t dim) { return dim >= llvm::size(position); });
        return InsertOp::create(builder, v.like(old.getValueToStore(), part),
                                source, position);
      })
      .Case([&](TransposeOp) {
        // Rules ask for equal orders, which two throws seldom give.
        auto before = source.getDefiningOp<TransposeOp>();
        return TransposeOp::create(builder, source,
                                   before && v.dice.percent(50)
                                       ? Sizes(before.getPermutation())
                                       : v.dice.permutation(type.getRank()));
      })
      .Case([&](ShapeCastOp) {
        Sizes sizes = v.dice.factors(type.getNumElements(),
                                     v.dice.oneOf({1, 2, 2, 3, 3, 4}));
        return ShapeCastOp::create(
            builder, VectorType::get(sizes, type.getElementType()), source);
      })
      .Case([&](ShuffleOp old) {
        Sizes mask(v.dice.size(8));
        for (int64_t &row : mask)
          row = v.dice.between(-1, 2 * type.getDimSize(0) - 1);
        return ShuffleOp::create(builder, source, v.like(old.getV2(), type),
                                 mask);
      })
      .Case([&](MultiDimReductionOp old) {
        return reduction(v, old, source, type);
      })
      .Default([&](Operation *) { return slice(v, source, type); });
}

// The types and the operands of a variant.

#include "Proofs/Variants/Variation.h"

#include "Support/BitWidth.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Shape/IR/Shape.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

using namespace mlir;
using namespace refold;
using namespace refold::proofs;

static constexpr int64_t dynamic = ShapedType::kDynamic, rankLimit = 4;

void Variation::chooseSubstitution() {
  llvm::SetVector<Type> elements;
  llvm::SetVector<int64_t> sizes;
  // Neither a vector of bits in memory nor a loop that counts in one bit is of
  // use.
  bool hasShapes = false, takesBits = true;
  example.getBody().walk([&](Operation *op) {
    for (Type type :
         llvm::concat<Type>(op->getOperandTypes(), op->getResultTypes())) {
      Type element = getElementTypeOrSelf(type);
      if (element.isIntOrIndexOrFloat() && !element.isInteger(1))
        elements.insert(element);
      hasShapes |= !type.isIntOrIndexOrFloat();
      if (auto shaped = dyn_cast<ShapedType>(type); shaped && shaped.hasRank())
        sizes.insert_range(shaped.getShape());
      takesBits &= !isa<LoopLikeOpInterface>(op) &&
                   !(isa<TensorType, BaseMemRefType>(type) &&
                     isa_and_nonnull<vector::VectorDialect>(op->getDialect()));
    }
    if (isa<vector::MultiDimReductionOp>(op))
      laneLimit = 640;
  });
  if (hasShapes)
    elements.remove(builder.getIndexType());
  if (!elements.empty() && dice.percent(25)) {
    oldElement = dice.oneOf(elements);
    bool isFloat =
        isa<FloatType>(oldElement) != (hasShapes && dice.percent(35));
    newElement =
        isFloat ? dice.oneOf<Type>({builder.getF16Type(), builder.getBF16Type(),
                                    builder.getF32Type(), builder.getF64Type()})
        : dice.percent(10) ? builder.getIndexType()
                           : Type(builder.getIntegerType(dice.oneOf(
                                 {takesBits ? 1 : 8, 8, 8, 16, 32, 32, 64})));
  }
  // Two types of the example may also trade places.
  if (oldElement && elements.size() > 1 && dice.percent(25)) {
    newElement = dice.oneOf(elements);
    swapsElements = true;
  }
  if (!sizes.empty() && dice.percent(15)) {
    oldSize = dice.oneOf(sizes);
    newSize = dice.percent(30) ? dynamic : dice.size(16);
  }
  if (!hasShapes && dice.percent(15))
    container =
        dice.percent(70)
            ? ShapedType(VectorType::get(dice.size(4), builder.getI8Type()))
            : RankedTensorType::get(dynamic, builder.getI8Type());
}

/// A memref keeps its layout only with its rank.
static Type withSizes(ShapedType type, ArrayRef<int64_t> sizes) {
  if (auto memory = dyn_cast<MemRefType>(type);
      memory && memory.getRank() != llvm::size(sizes))
    return MemRefType::get(sizes, memory.getElementType(),
                           MemRefLayoutAttrInterface(),
                           memory.getMemorySpace());
  auto vector = dyn_cast<VectorType>(type);
  if (!vector)
    return type.clone(sizes);
  SmallVector<bool> isScalable(
      vector.getScalableDims().take_back(sizes.size()));
  isScalable.insert(isScalable.begin(), sizes.size() - isScalable.size(),
                    false);
  return VectorType::get(sizes, vector.getElementType(), isScalable);
}

Type Variation::retyped(Type type) const {
  Type element = getElementTypeOrSelf(type);
  if (element == oldElement)
    element = newElement;
  else if (element == newElement && swapsElements)
    element = oldElement;
  auto shaped = dyn_cast<ShapedType>(type);
  if (!shaped)
    return container && element.isIntOrIndexOrFloat()
               ? container.cloneWith(std::nullopt, element)
               : element;
  shaped = shaped.cloneWith(std::nullopt, element);
  if (!shaped.hasRank() || (newSize == dynamic && isa<VectorType>(type)))
    return shaped;
  Sizes sizes(shaped.getShape());
  llvm::replace(sizes, oldSize, newSize);
  return withSizes(shaped, sizes);
}

Type Variation::varied(Type type) {
  auto shaped = dyn_cast<ShapedType>(retyped(type));
  if (!shaped || (!shaped.hasRank() && dice.percent(50)))
    return retyped(type);
  bool isVector = isa<VectorType>(type);
  auto size = [&] {
    return isVector           ? dice.size(std::min<int64_t>(laneLimit / 4, 128))
           : dice.percent(35) ? dynamic
           : dice.percent(3)  ? 0
                              : dice.size(12);
  };
  Sizes sizes(shaped.hasRank() ? shaped.getShape() : ArrayRef<int64_t>());
  // A list of extents stays a list.
  bool keepsRank =
      sizes.size() == 1 && !isVector && shaped.getElementType().isIndex();
  int64_t how = keepsRank ? 0 : dice.below(100);
  if (how < 50 && !sizes.empty()) {
    sizes[dice.below(sizes.size())] =
        keepsRank && dice.percent(70) ? dice.between(0, 4) : size();
  } else if (how < 65 && sizes.size() < rankLimit) {
    sizes.insert(sizes.begin() + dice.below(sizes.size() + 1), size());
  } else if (how < 78 && !sizes.empty()) {
    sizes.erase(sizes.begin() + dice.below(sizes.size()));
  } else if (how < 84) {
    // In a cube, the types cannot tell that dims were mixed up.
    sizes.assign(3, dice.between(2, 3));
  } else {
    sizes.resize(dice.oneOf({1, 2, 2, 2, 3, 3, 4}));
    std::generate(sizes.begin(), sizes.end(), size);
  }
  while (isVector && computeProduct(sizes) > laneLimit) {
    int64_t &some = sizes[dice.below(sizes.size())];
    some = (some + 1) / 2;
  }
  auto memory = dyn_cast<MemRefType>(shaped);
  if (!memory || sizes.empty() || dice.percent(85))
    return withSizes(shaped, sizes);
  Sizes strides(sizes.size(), dynamic);
  strides.back() = dice.oneOf<int64_t>({1, 1, 2, dynamic});
  return MemRefType::get(
      sizes, memory.getElementType(),
      StridedLayoutAttr::get(type.getContext(), dynamic, strides),
      memory.getMemorySpace());
}

Value Variation::argument(Type type) {
  return variant.front().addArgument(type, variant.getLoc());
}

Value Variation::index(int64_t number) {
  return arith::ConstantIndexOp::create(builder, number);
}

/// In the forms that the shape rules leave.
Value Variation::freshShape(Type type) {
  auto plain = [&](Value payload) -> Value {
    if (isa<shape::SizeType>(type))
      return shape::IndexToSizeOp::create(builder, payload);
    return shape::FromExtentTensorOp::create(builder, payload);
  };
  auto constant = [&](int64_t number) {
    return plain(isa<shape::SizeType>(type)
                     ? index(number)
                     : arith::ConstantOp::create(
                           builder, builder.getIndexTensorAttr(Sizes(number))));
  };
  Value valid =
      plain(fresh(isa<shape::SizeType>(type)
                      ? builder.getIndexType()
                      : Type(shape::getExtentTensorType(
                            builder.getContext(),
                            dice.percent(25) ? dynamic : dice.between(0, 4)))));
  if (dice.percent(45))
    return valid;
  Value zero = constant(0);
  Value error =
      shape::MeetOp::create(builder, type, zero, constant(1), StringAttr());
  return arith::SelectOp::create(builder, argument(builder.getI1Type()), valid,
                                 error);
}

Value Variation::fresh(Type type) {
  // In a body, it would be part of what is rewritten.
  OpBuilder::InsertionGuard guard(builder);
  if (Operation *owner = builder.getInsertionBlock()->getParentOp();
      owner != variant)
    builder.setInsertionPoint(variant.front().findAncestorOpInBlock(*owner));
  if (isa<shape::ShapeType, shape::SizeType>(type) && dice.percent(90))
    return freshShape(type);
  if (type.isIndex() && dice.percent(50)) {
    // Rules ask whether an index is known, a multiple, or within bounds.
    if (dice.percent(65))
      return index(dice.oneOf({0, 0, 0, 1, 1, 2, 3, 4}));
    Value any = argument(type), size = index(dice.size(12));
    if (dice.percent(50))
      return arith::MulIOp::create(builder, any, size,
                                   arith::IntegerOverflowFlags::nsw);
    return arith::RemUIOp::create(builder, any, size);
  }
  auto vector = dyn_cast<VectorType>(type);
  if (vector && vector.getElementType().isInteger(1) && vector.getRank() &&
      dice.percent(50))
    return vector::CreateMaskOp::create(builder, vector,
                                        indices({}, vector.getRank()));
  if (vector && dice.percent(5))
    return vector::BroadcastOp::create(builder, vector,
                                       argument(vector.getElementType()));
  if (vector && !vector.isScalable() && dice.percent(5))
    return vector::ShapeCastOp::create(
        builder, vector,
        argument(withSizes(vector, dice.factors(vector.getNumElements(), 2))));
  auto list = dyn_cast<RankedTensorType>(type);
  if (shape::isExtentTensorType(type) && list.hasStaticShape() &&
      dice.percent(25))
    return tensor::FromElementsOp::create(builder, type,
                                          indices({}, list.getNumElements()));
  if (dice.percent(5))
    if (Value constant = constantLike({}, type))
      return constant;
  return argument(type);
}

/// Null if no constant has this type.
Value Variation::constantLike(Attribute old, Type type) {
  Type element = getElementTypeOrSelf(type);
  auto shaped = dyn_cast<ShapedType>(type);
  if (!element.isSignlessIntOrIndexOrFloat() || isa<BaseMemRefType>(type) ||
      (shaped && !shaped.hasStaticShape()))
    return {};
  auto typed = dyn_cast_or_null<TypedAttr>(old);
  if (typed && typed.getType() == type)
    return arith::ConstantOp::create(builder, typed);
  if (auto splat = dyn_cast_or_null<SplatElementsAttr>(old))
    old = splat.getSplatValue<Attribute>();
  TypedAttr value = dice.number(element);
  if (auto integer = dyn_cast_or_null<IntegerAttr>(old);
      integer && element.isIntOrIndex())
    value = IntegerAttr::get(
        element, integer.getValue().sextOrTrunc(storedBitWidth(element)));
  if (auto real = dyn_cast_or_null<FloatAttr>(old);
      real && isa<FloatType>(element))
    value = FloatAttr::get(element, real.getValueAsDouble());
  return arith::ConstantOp::create(
      builder, shaped ? DenseElementsAttr::get(shaped, value) : value);
}

Value Variation::like(Value old, Type type) {
  Value known = values.lookup(old);
  if (known && known.getType() == type)
    return known;
  if (known || !old)
    return fresh(type);
  // Its later uses may lie outside the present block.
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(&variant.front());
  auto constant = old.getDefiningOp<arith::ConstantOp>();
  Value value = dice.percent(change / 3) ? fresh(type)
                : constant ? constantLike(constant.getValue(), type)
                           : Value();
  return values[old] = value ? value : argument(type);
}

Value Variation::source(Value old) {
  if (Value known = values.lookup(old)) {
    bool isShape = isa<shape::ShapeType, shape::SizeType>(known.getType());
    return dice.percent(isShape ? 60 : 2) ? fresh(varied(known.getType()))
                                          : known;
  }
  return like(old, dice.percent(75) ? varied(old.getType())
                                    : retyped(old.getType()));
}

SmallVector<Value> Variation::indices(ValueRange old, size_t count) {
  SmallVector<Value> result;
  for (size_t i = 0; i < count; ++i)
    result.push_back(like(i < old.size() && dice.percent(50) ? old[i] : Value(),
                          builder.getIndexType()));
  return result;
}

OpFoldResult Variation::mixed(int64_t number) {
  if (number == dynamic)
    return dice.percent(85) ? argument(builder.getIndexType())
                            : fresh(builder.getIndexType());
  return builder.getIndexAttr(number);
}

SmallVector<Value> Variation::dynamicSizes(ShapedType type) {
  SmallVector<Value> sizes;
  while (sizes.size() < type.getNumDynamicDims())
    sizes.push_back(cast<Value>(mixed(dynamic)));
  return sizes;
}

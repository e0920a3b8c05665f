// Natives that make constants of any number type.

#include "Natives/Arguments.h"
#include "Support/BitWidth.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace mlir;
using namespace refold;
using vector::CombiningKind;

/// Null if `item` is no number, or if no number of `type` is near it.
static TypedAttr scalarAs(Call &call, Term item, Type type) {
  if (item.isLiteral())
    item =
        Term::item(IntegerAttr::get(call.getIndexType(), *item.getConstant()));
  Attribute number = item.getItem() ? item.getItem() : uniformConstant(item);
  auto integer = dyn_cast_or_null<IntegerAttr>(number);
  auto real = dyn_cast_or_null<FloatAttr>(number);
  if ((integer || real) && cast<TypedAttr>(number).getType() == type)
    return cast<TypedAttr>(number);
  bool isSigned = integer && !integer.getType().isInteger(1) &&
                  !integer.getType().isUnsignedInteger();
  if (integer && type.isSignlessIntOrIndex()) {
    unsigned width = storedBitWidth(type);
    return IntegerAttr::get(type, isSigned
                                      ? integer.getValue().sextOrTrunc(width)
                                      : integer.getValue().zextOrTrunc(width));
  }
  auto format = dyn_cast<FloatType>(type);
  if (!format || !(integer || real))
    return {};
  APFloat wanted = real ? real.getValue() : APFloat(APFloat::IEEEquad());
  if (integer)
    wanted.convertFromAPInt(integer.getValue(), isSigned,
                            APFloat::rmNearestTiesToEven);
  // The smallest formats lack a sign, a zero, an infinity or a NaN.
  const llvm::fltSemantics &semantics = format.getFloatSemantics();
  if ((wanted.isNegative() && !APFloat::semanticsHasSignedRepr(semantics)) ||
      (wanted.isZero() && !APFloat::semanticsHasZero(semantics)) ||
      (wanted.isInfinity() && !APFloat::semanticsHasInf(semantics)) ||
      (wanted.isNaN() && !APFloat::semanticsHasNaN(semantics)))
    return {};
  bool losesBits = false;
  if (wanted.convert(semantics, APFloat::rmNearestTiesToEven, &losesBits) &
      APFloat::opOverflow)
    return {};
  return FloatAttr::get(type, wanted);
}

static Term constant(Call &call, Terms numbers, Type type) {
  auto shaped = dyn_cast<ShapedType>(type);
  if (shaped &&
      (!isa<VectorType, TensorType>(type) || !shaped.hasStaticShape()))
    return call.decline("no constant has this type");
  auto vector = dyn_cast<VectorType>(type);
  if (numbers.size() != 1 && (!shaped || (vector && vector.isScalable()) ||
                              shaped.getNumElements() != llvm::size(numbers)))
    return call.fail("the numbers do not make up a " + show(type));
  Type element = getElementTypeOrSelf(type);
  if (!element.isIntOrIndexOrFloat())
    return call.decline("no constant has this type");
  if (shaped && element.isSignlessIntOrIndex() &&
      llvm::all_of(numbers, std::mem_fn(&Term::isLiteral))) {
    // A long list would take a lock for each attribute.
    unsigned width = storedBitWidth(element);
    return call.constant(DenseElementsAttr::get(
        shaped, llvm::map_to_vector(numbers, [&](Term item) {
          return APInt(64, *item.getConstant()).sextOrTrunc(width);
        })));
  }
  SmallVector<Attribute> scalars;
  for (Term item : numbers)
    if (!scalars.emplace_back(scalarAs(call, item, element)))
      return call.decline("an item is no constant that the type can hold");
  return call.constant(shaped ? DenseElementsAttr::get(shaped, scalars)
                              : cast<TypedAttr>(scalars[0]));
}

static APInt neutralInteger(CombiningKind kind, unsigned width) {
  switch (kind) {
  case CombiningKind::MUL:
    return {width, 1};
  case CombiningKind::AND:
  case CombiningKind::MINUI:
    return APInt::getAllOnes(width);
  case CombiningKind::MINSI:
    return APInt::getSignedMaxValue(width);
  case CombiningKind::MAXSI:
    return APInt::getSignedMinValue(width);
  default:
    return APInt::getZero(width);
  }
}

static APFloat neutralFloat(CombiningKind kind,
                            const llvm::fltSemantics &format) {
  switch (kind) {
  case CombiningKind::ADD:
    // Adding +0 would turn a sum of -0 into +0.
    return APFloat::getZero(format, /*Negative=*/true);
  case CombiningKind::MUL:
    return APFloat::getOne(format);
  case CombiningKind::MINIMUMF:
  case CombiningKind::MAXIMUMF:
    return APFloat::getInf(format, kind == CombiningKind::MAXIMUMF);
  default:
    return APFloat::getQNaN(format);
  }
}

static Term neutral(Call &call, vector::CombiningKindAttr kind, Type type) {
  bool isForFloats =
      llvm::is_contained({CombiningKind::MINNUMF, CombiningKind::MAXNUMF,
                          CombiningKind::MINIMUMF, CombiningKind::MAXIMUMF},
                         kind.getValue());
  if (kind.getValue() != CombiningKind::ADD &&
      kind.getValue() != CombiningKind::MUL &&
      isForFloats != isa<FloatType>(type))
    return call.decline("the kind does not fit the type");
  if (isa<Float16Type, BFloat16Type, Float32Type, Float64Type>(type))
    return call.constant(FloatAttr::get(
        type, neutralFloat(kind.getValue(),
                           cast<FloatType>(type).getFloatSemantics())));
  // The extremes of `index` depend on the target.
  bool needsWidth = kind.getValue() == CombiningKind::MINSI ||
                    kind.getValue() == CombiningKind::MAXSI;
  if (!type.isSignlessIntOrIndex() || type.isInteger(0) ||
      (type.isIndex() && needsWidth))
    return call.decline("the type has no known neutral value");
  unsigned width = storedBitWidth(type);
  return call.constant(
      IntegerAttr::get(type, neutralInteger(kind.getValue(), width)));
}

NativeGroup refold::constantNatives() {
  return {
      "Constants",
      {native<constant>(
           "Constant", "numbers, of",
           "A constant of an integer, float, vector or tensor type, from one "
           "number or from all in row-major order. A number is a constant or "
           "an `AsItem`. Integers wrap and floats round; one that overflows "
           "declines."),
       native<neutral>("Neutral", "kind, scalar",
                       "The value that combining by a `#vector.kind` with "
                       "changes nothing. Declines a type for which it is not "
                       "known.")}};
}

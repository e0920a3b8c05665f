// Variants that differ only in attributes.

#include "Proofs/Variants/Variation.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace refold;
using namespace refold::proofs;

static Attribute otherConstant(Attribute value, Dice &dice) {
  constexpr int64_t elementLimit = 256;
  if (isa<IntegerAttr, FloatAttr>(value))
    return dice.number(cast<TypedAttr>(value).getType());
  auto dense = dyn_cast<DenseIntOrFPElementsAttr>(value);
  if (!dense || !dense.getElementType().isIntOrIndexOrFloat() || dense.empty())
    return value;
  auto vector = dyn_cast<VectorType>(dense.getType());
  if (dense.size() > elementLimit || (vector && vector.isScalable()) ||
      dice.percent(40))
    return DenseElementsAttr::get(dense.getType(),
                                  dice.number(dense.getElementType()));
  SmallVector<Attribute> elements(dense.getValues<Attribute>());
  for (int64_t changes = dice.between(1, 3); changes > 0; --changes)
    elements[dice.below(elements.size())] = dice.number(dense.getElementType());
  return DenseElementsAttr::get(dense.getType(), elements);
}

static AffineExpr otherExpression(AffineExpr expr, Dice &dice) {
  int64_t number = dice.size(8);
  if (auto binary = dyn_cast<AffineBinaryOpExpr>(expr);
      binary && dice.percent(70))
    return getAffineBinaryOpExpr(
        binary.getKind(), otherExpression(binary.getLHS(), dice),
        isa<AffineConstantExpr>(binary.getRHS())
            ? getAffineConstantExpr(number, expr.getContext())
            : binary.getRHS());
  return dice.oneOf({expr, expr, expr + number, expr * number,
                     expr.floorDiv(number), expr % number});
}

static Attribute otherValue(Operation *op, NamedAttribute attribute,
                            Dice &dice) {
  MLIRContext *context = op->getContext();
  Attribute value = attribute.getValue();
  if (op->hasTrait<OpTrait::ConstantLike>())
    return otherConstant(value, dice);
  if (isa<arith::IntegerOverflowFlagsAttr>(value))
    return arith::IntegerOverflowFlagsAttr::get(
        context, static_cast<arith::IntegerOverflowFlags>(dice.below(4)));
  if (auto flags = dyn_cast<arith::FastMathFlagsAttr>(value)) {
    using enum arith::FastMathFlags;
    return arith::FastMathFlagsAttr::get(
        context, dice.percent(50)
                     ? dice.oneOf({none, none, fast})
                     : flags.getValue() ^ dice.oneOf({reassoc, nnan, ninf, nsz,
                                                      arcp, contract, afn}));
  }
  if (isa<vector::CombiningKindAttr>(value))
    return vector::CombiningKindAttr::get(
        context, drawKind(dice, getElementTypeOrSelf(op->getOperand(0))));
  if (isa<arith::CmpIOp, arith::CmpFOp>(op) &&
      attribute.getName() == "predicate")
    return Builder(context).getI64IntegerAttr(dice.between(
        0, isa<arith::CmpIOp>(op) ? arith::getMaxEnumValForCmpIPredicate()
                                  : arith::getMaxEnumValForCmpFPredicate()));
  if (isa<index::IndexCmpPredicateAttr>(value))
    return index::IndexCmpPredicateAttr::get(
        context, static_cast<index::IndexCmpPredicate>(dice.between(
                     0, index::getMaxEnumValForIndexCmpPredicate())));
  if (auto map = dyn_cast<AffineMapAttr>(value);
      map && attribute.getName() == "map") {
    MutableAffineMap other(map.getValue());
    for (unsigned result : llvm::seq(other.getNumResults()))
      other.setResult(result, otherExpression(other.getResult(result), dice));
    return AffineMapAttr::get(other.getAffineMap());
  }
  if (attribute.getName() == "static_basis")
    return DenseI64ArrayAttr::get(
        context,
        llvm::map_to_vector(
            cast<DenseI64ArrayAttr>(value).asArrayRef(), [&](int64_t size) {
              return ShapedType::isDynamic(size) || dice.percent(50)
                         ? size
                         : dice.size(12);
            }));
  if (attribute.getName() == "in_bounds")
    return Builder(context).getBoolArrayAttr(llvm::map_to_vector(
        cast<ArrayAttr>(value), [&](Attribute) { return dice.percent(60); }));
  return value;
}

vector::CombiningKind proofs::drawKind(Dice &dice, Type element) {
  using enum vector::CombiningKind;
  if (isa<FloatType>(element))
    return dice.oneOf(
        {ADD, ADD, ADD, MUL, MINNUMF, MAXNUMF, MINIMUMF, MAXIMUMF});
  return dice.oneOf({ADD, ADD, MUL, MINSI, MAXSI, MINUI, MAXUI, AND, OR, XOR});
}

void proofs::tweakAttributes(func::FuncOp function, Dice &dice) {
  int64_t change = dice.oneOf({15, 40, 80});
  function.getBody().walk([&](Operation *op) {
    for (NamedAttribute attribute : op->getAttrDictionary())
      if (dice.percent(change))
        op->setAttr(attribute.getName(), otherValue(op, attribute, dice));
    if (!isa<arith::DivSIOp, arith::DivUIOp, arith::ShRSIOp, arith::ShRUIOp>(
            op) ||
        !dice.percent(change))
      return;
    op->setInherentAttr(StringAttr::get(op->getContext(), "isExact"),
                        dice.percent(40) ? UnitAttr::get(op->getContext())
                                         : Attribute());
  });
}

// The meaning of the `affine` ops that compute an index. Their lowerings take
// it that nothing overflows, so an overflow is poison.

#include "Proofs/Meanings/Meanings.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"

using namespace mlir;
using namespace refold;
using namespace refold::proofs;

Lane proofs::indexLane(Evaluator &e, Operation *op, const Expr &number) {
  return encoded(e, number, IndexType::get(op->getContext()));
}

static Lane checked(Evaluator &e, const Expr &number, const Expr &poison) {
  return {
      number,
      either(poison, simplified(!fitsSigned(number, e.options.indexWidth)))};
}

static Expr positive(Evaluator &e, Operation *op, const Lane &divisor) {
  e.require(op, e.defined(op, divisor) > 0,
            "divides by a number that is not positive");
  return divisor.value;
}

Lane proofs::evaluateAffine(Evaluator &e, Operation *op, AffineExpr expr,
                            ArrayRef<Lane> dims, ArrayRef<Lane> symbols) {
  if (auto number = dyn_cast<AffineConstantExpr>(expr))
    return checked(e, e.integer(number.getValue()), e.truth(false));
  if (auto dim = dyn_cast<AffineDimExpr>(expr))
    return dims[dim.getPosition()];
  if (auto symbol = dyn_cast<AffineSymbolExpr>(expr))
    return symbols[symbol.getPosition()];
  auto binary = cast<AffineBinaryOpExpr>(expr);
  Lane left = evaluateAffine(e, op, binary.getLHS(), dims, symbols);
  Lane right = evaluateAffine(e, op, binary.getRHS(), dims, symbols);
  Expr a = left.value, poison = either(left.poison, right.poison);
  if (expr.getKind() == AffineExprKind::Add)
    return checked(e, a + right.value, poison);
  if (expr.getKind() == AffineExprKind::Mul)
    return checked(e, a * right.value, poison);
  Expr b = positive(e, op, right);
  // Its lowering negates the dividend.
  if (expr.getKind() == AffineExprKind::CeilDiv)
    return {-e.floorDiv(-a, b), checked(e, -a, poison).poison};
  return {expr.getKind() == AffineExprKind::Mod ? Expr(a - e.floorDiv(a, b) * b)
                                                : e.floorDiv(a, b),
          poison};
}

Lanes proofs::numberLanes(Evaluator &e, ArrayRef<OpFoldResult> values) {
  Lanes result;
  for (OpFoldResult value : values) {
    Lane lane = isa<Value>(value) ? e.get(cast<Value>(value)).scalar()
                                  : Lane(e.number(nullptr, value));
    result.emplace_back(asSigned(e, lane.value), lane.poison);
  }
  return result;
}

static Symbol resultOf(Evaluator &e, Operation *op, const Lane &number) {
  return poisonedIf(number.poison, indexLane(e, op, number.value));
}

static Symbol applyMap(Evaluator &e, Operation *op) {
  AffineMap map = op->getAttrOfType<AffineMapAttr>("map").getValue();
  Lanes operands = numberLanes(
      e, SmallVector<OpFoldResult>(op->operand_begin(), op->operand_end()));
  std::optional<Lane> best;
  for (AffineExpr expr : map.getResults()) {
    Lane next = evaluateAffine(e, op, expr, operands,
                               ArrayRef(operands).drop_front(map.getNumDims()));
    best = !best ? next
                 : Lane(isa<affine::AffineMinOp>(op)
                            ? min(best->value, next.value)
                            : max(best->value, next.value),
                        either(best->poison, next.poison));
  }
  return best ? resultOf(e, op, *best) : e.refuse(op, "with no results");
}

static Symbol linearize(Evaluator &e, affine::AffineLinearizeIndexOp op) {
  Lanes index =
      numberLanes(e, SmallVector<OpFoldResult>(op.getMultiIndex().begin(),
                                               op.getMultiIndex().end()));
  Lanes basis = numberLanes(e, op.getMixedBasis());
  if (index.empty())
    return e.refuse(op, "of no indices");
  Lane flat = e.integer(0), stride = e.integer(1);
  for (size_t back = 1; back <= index.size(); ++back) {
    const Lane &position = index[index.size() - back];
    Lane step = checked(e, position.value * stride.value,
                        either(position.poison, stride.poison));
    flat =
        checked(e, flat.value + step.value, either(flat.poison, step.poison));
    if (back > basis.size())
      break;
    const Lane &size = basis[basis.size() - back];
    if (op.getDisjoint())
      flat = poisonedIf(
          size.poison || size.value < 0 || position.value >= size.value ||
              (position.value < 0 && e.truth(back < index.size())),
          flat);
    stride = checked(e, stride.value * size.value,
                     either(stride.poison, size.poison));
  }
  return resultOf(e, op, flat);
}

static Symbols delinearize(Evaluator &e, affine::AffineDelinearizeIndexOp op) {
  Lane rest = numberLanes(e, {op.getLinearIndex()})[0];
  Exprs sizes;
  for (const Lane &size : numberLanes(e, op.getMixedBasis()))
    sizes.push_back(positive(e, op, size));
  e.require(op, fitsSigned(e.product(sizes), e.options.indexWidth),
            "overflows");
  if (op.hasOuterBound()) {
    rest = poisonedIf(rest.value >= e.product(sizes), rest);
    sizes.erase(sizes.begin());
  }
  Symbols index;
  for (const Expr &size : llvm::reverse(sizes)) {
    Expr outer = e.floorDiv(rest.value, size);
    index.push_back(resultOf(e, op, {rest.value - outer * size, rest.poison}));
    rest.value = outer;
  }
  index.push_back(resultOf(e, op, rest));
  return {index.rbegin(), index.rend()};
}

void proofs::addAffineMeanings(Meanings &meanings) {
  using namespace affine;
  meanings.add<AffineApplyOp, AffineMinOp, AffineMaxOp>("map", applyMap);
  meanings.add<AffineLinearizeIndexOp>("static_basis disjoint", ::linearize);
  meanings.add<AffineDelinearizeIndexOp>("static_basis", ::delinearize);
}

// The meaning of the `vector` ops that combine lanes. Each result takes in its
// lanes in row-major order, after the accumulator.

#include "Proofs/Meanings/Meanings.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace refold;
using namespace refold::proofs;
using Index = SmallVector<int64_t>;

namespace {
/// One result of a reduction.
class Total {
public:
  Total(Evaluator &e, Operation *op, CombiningKind kind, const Lane &start)
      : value(start), e(e), kind(kind),
        type(getElementTypeOrSelf(op->getResult(0))),
        name(nameOfKind(kind, type)),
        floats(e, name, type, type, fastMathOf(op)) {}

  Lane combinedWith(const Lane &lane) {
    if (isa<FloatType>(type))
      return floats({value, lane});
    if (!e.options.isAbstract)
      return applyToIntegers(e, nullptr, name, type, value, lane);
    return {combineAbstractly(e, kind, type, value.value, lane.value),
            either(value.poison, lane.poison)};
  }
  /// Becomes `next`, unless the mask is off at `lane`.
  void advance(const Lane &next, size_t lane) {
    const Lane *on = e.now.mask ? &(*e.now.mask)[lane] : nullptr;
    value = on ? poisonedIf(on->poison, select(on->value, next, value)) : next;
  }

  Lane value;

private:
  Evaluator &e;
  CombiningKind kind;
  Type type;
  StringRef name;
  FloatOp floats;
};
} // namespace

/// Runs `next` at each point of `space`, on the total that `resultOf` names.
static Symbol reduce(Evaluator &e, Operation *op, CombiningKind kind, Value acc,
                     VectorType space,
                     function_ref<Index(const Index &)> resultOf,
                     function_ref<Lane(Total &, const Index &)> next) {
  std::vector<Total> totals;
  for (const Lane &start : e.get(acc).lanes)
    totals.emplace_back(e, op, kind, start);
  for (auto [lane, index] : llvm::enumerate(e.laneIndices(space))) {
    if (e.isLate())
      return e.refuse(op, "is out of time");
    Total &total = totals[laneAt(e, resultOf(index), acc.getType())];
    total.advance(next(total, index), lane);
  }
  Lanes result;
  for (const Total &total : totals)
    result.push_back(total.value);
  return result;
}

static Symbol multiReduction(Evaluator &e, vector::MultiDimReductionOp op) {
  ArrayRef<int64_t> dims = op.getReductionDims();
  if (dims.empty() ||
      llvm::count(op.getReductionMask(), true) != llvm::size(dims))
    return e.refuse(op, "over no dims, or over one twice");
  VectorType type = op.getSourceVectorType();
  if (!fitsKind(op.getKind(), type.getElementType()))
    return e.refuse(op, "of a kind that does not fit its elements");
  const Lanes &source = e.get(op.getSource()).lanes;
  return reduce(
      e, op, op.getKind(), op.getAcc(), type,
      [&](const Index &index) {
        Index kept;
        for (auto [dim, position] : llvm::enumerate(index))
          if (!llvm::is_contained(dims, dim))
            kept.push_back(position);
        return kept;
      },
      [&](Total &total, const Index &index) {
        return total.combinedWith(source[laneAt(e, index, type)]);
      });
}

static Symbol reduction(Evaluator &e, vector::ReductionOp op) {
  ArrayRef<Lane> lanes = e.get(op.getVector()).lanes;
  if (!op.getAcc() && e.now.mask)
    return e.refuse(op, "with a mask and no accumulator");
  Total total(e, op, op.getKind(),
              op.getAcc() ? e.get(op.getAcc()).scalar()
                          : lanes.consume_front());
  for (auto [number, lane] : llvm::enumerate(lanes))
    total.advance(total.combinedWith(lane), number);
  return total.value;
}

static Symbol contraction(Evaluator &e, vector::ContractionOp op) {
  Type type = getElementTypeOrSelf(op.getAcc());
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  for (Type operand :
       {op.getLhsType().getElementType(), op.getRhsType().getElementType()})
    if (isa<FloatType>(operand) != isa<FloatType>(type) ||
        e.widthOf(operand) > e.widthOf(type))
      return e.refuse(op, "that does not only widen its operands");
  auto factor = [&](unsigned side, const Index &index) -> Lane {
    Value operand = op->getOperand(side);
    Type from = getElementTypeOrSelf(operand);
    Lane lane = e.get(operand).lanes[laneAt(
        e, applyPermutationMap<int64_t>(maps[side], index), operand.getType())];
    if (from == type)
      return lane;
    if (isa<FloatType>(type))
      return FloatOp(e, "extf", from, type, FastMathFlags::none)({lane});
    return {castInteger(e, lane.value, from, type, /*isSigned=*/true),
            lane.poison};
  };
  return reduce(
      e, op, op.getKind(), op.getAcc(),
      cast<VectorType>(op.getExpectedMaskType()),
      [&](const Index &index) {
        return applyPermutationMap<int64_t>(maps[2], index);
      },
      [&](Total &total, const Index &index) {
        Lane a = factor(0, index), b = factor(1, index);
        if (!isa<FloatType>(type)) {
          Lane product = applyToIntegers(e, nullptr, "muli", type, a, b);
          if (e.options.isAbstract)
            product.value = combineAbstractly(e, CombiningKind::MUL, type,
                                              a.value, b.value);
          return total.combinedWith(product);
        }
        if (op.getKind() == CombiningKind::ADD && e.now.side == Side::Old &&
            e.options.fuses)
          return FloatOp(e, "fma", type, type,
                         fastMathOf(op))({a, b, total.value});
        return total.combinedWith(
            FloatOp(e, "mulf", type, type, fastMathOf(op))({a, b}));
      });
}

void proofs::addReductionMeanings(Meanings &meanings) {
  meanings.add<vector::MultiDimReductionOp>("kind reduction_dims",
                                            multiReduction);
  meanings.add<vector::ReductionOp>("kind fastmath", reduction);
  meanings.add<vector::ContractionOp>("kind indexing_maps iterator_types",
                                      contraction);
}

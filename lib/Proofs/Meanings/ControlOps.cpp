// The meaning of branches, loops and assertions.

#include "Proofs/Meanings/Meanings.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace refold;
using namespace refold::proofs;

static Symbols branch(Evaluator &e, scf::IfOp op) {
  Expr condition = simplified(e.defined(op, e.get(op.getCondition()).scalar()));
  Symbols taken, other;
  if (!condition.is_false())
    taken = e.call(*op.thenBlock(), {}, condition);
  if (!condition.is_true() && op.elseBlock())
    other = e.call(*op.elseBlock(), {}, negated(condition));
  return e.merge(condition, taken, other);
}

/// The op that takes one more operand into a carried value, if nothing else
/// looks at that value and it can be summed up: `and` or `or` of truths, or a
/// plain `add` of the same number each time.
static Operation *accumulatorOf(scf::ForOp loop, BlockArgument carried) {
  Value next = loop.getTiedLoopYieldedValue(carried)->get();
  Operation *op = next.getDefiningOp();
  if (!op || !next.hasOneUse() || !carried.hasOneUse() ||
      *carried.user_begin() != op)
    return nullptr;
  if (isa<arith::AndIOp, arith::OrIOp>(op))
    return next.getType().isInteger(1) ? op : nullptr;
  auto sum = dyn_cast<arith::AddIOp>(op);
  return sum && next.getType().isIntOrIndex() && !sum.hasNoSignedWrap() &&
                 !sum.hasNoUnsignedWrap() &&
                 loop.isDefinedOutsideOfLoop(
                     op->getOperand(sum.getLhs() == carried))
             ? op
             : nullptr;
}

/// What `accumulator` has made of carried value `position` at the end.
static Lane accumulated(Evaluator &e, const Evaluator::Loop &loop,
                        size_t position, Operation *accumulator,
                        Value carried) {
  const Lane &start = loop.initial[position].scalar();
  Type type = carried.getType();
  if (isa<arith::AddIOp>(accumulator)) {
    Lane each =
        e.get(accumulator->getOperand(accumulator->getOperand(0) == carried))
            .scalar();
    Lane total = applyToIntegers(e, nullptr, "muli", type, each,
                                 wrapped(e, nullptr, loop.count, type));
    return select(loop.count > 0,
                  applyToIntegers(e, nullptr, "addi", type, start, total),
                  start);
  }
  bool neutral = isa<arith::AndIOp>(accumulator);
  Symbols state = loop.initial;
  state[position] = e.truth(neutral);
  auto operandAt = [step = loop.step, state, position](const Expr &trip) {
    return step(trip, state)[position].scalar();
  };
  Expr staysNeutral = e.forAll(loop.count, [=](const Expr &trip) {
    return neutral ? operandAt(trip).value : negated(operandAt(trip).value);
  });
  Expr staysClean = e.forAll(loop.count, [=](const Expr &trip) {
    return negated(operandAt(trip).poison);
  });
  return {neutral ? both(start.value, staysNeutral)
                  : either(start.value, negated(staysNeutral)),
          either(start.poison, negated(staysClean))};
}

static Symbols forLoop(Evaluator &e, scf::ForOp op) {
  Type type = op.getStep().getType();
  Exprs bounds = e.numbers(
      op, ValueRange{op.getLowerBound(), op.getUpperBound(), op.getStep()});
  const Expr &low = bounds[0], &high = bounds[1], &stride = bounds[2];
  e.require(op, stride > 0, "has a step that is not positive");
  Expr count = simplified(-e.floorDiv(low - high, stride));
  e.require(op, count <= 0 || fitsSigned(low + count * stride, e.widthOf(type)),
            "overflows its counter");

  // A value that is passed on as it is needs no argument by induction.
  Symbols all = e.get(op.getInitArgs());
  SmallVector<size_t> changing;
  Evaluator::Loop loop{count, {}, {}, {}, changesState(op)};
  for (auto [position, carried] : llvm::enumerate(op.getRegionIterArgs())) {
    if (op.getYieldedValues()[position] == carried)
      continue;
    changing.push_back(position);
    loop.types.push_back(carried.getType());
    loop.initial.push_back(all[position]);
  }
  auto withRest = [all, changing](const Symbols &state) {
    Symbols values = all;
    for (auto [position, value] : llvm::zip_equal(changing, state))
      values[position] = value;
    return values;
  };
  loop.step = [&e, body = op.getBody(), low, stride, type, changing,
               withRest](const Expr &trip, const Symbols &state) {
    Symbols arguments = withRest(state), next;
    arguments.insert(arguments.begin(),
                     encoded(e, simplified(low + trip * stride), type));
    Symbols yielded = e.call(*body, arguments, e.truth(true));
    for (size_t position : changing)
      next.push_back(yielded[position]);
    return next;
  };

  auto carriedAt = [&](size_t position) {
    return op.getRegionIterArg(position);
  };
  if (loop.hasEffects || e.isUnrolled(count) ||
      !llvm::all_of(changing, [&](size_t position) {
        return accumulatorOf(op, carriedAt(position));
      }))
    return withRest(e.repeat(loop));
  e.forEach({count},
            [loop](const Exprs &trip) { loop.step(trip[0], loop.initial); });
  Symbols totals;
  for (auto [own, position] : llvm::enumerate(changing))
    totals.emplace_back(accumulated(e, loop, own,
                                    accumulatorOf(op, carriedAt(position)),
                                    carriedAt(position)));
  return withRest(totals);
}

void proofs::addControlMeanings(Meanings &meanings) {
  meanings.add<scf::IfOp>("", branch);
  meanings.add<scf::ForOp>("", forLoop);
  meanings.add<scf::ExecuteRegionOp>(
      "no_inline", [](Evaluator &e, scf::ExecuteRegionOp op) {
        return e.call(op.getRegion().front(), {}, e.truth(true));
      });
  meanings.add<cf::AssertOp>("msg", [](Evaluator &e, cf::AssertOp op) {
    e.check(e.defined(op, e.get(op.getArg()).scalar()));
    return Symbols();
  });
  // The op around a terminator reads its operands.
  for (StringRef name : {"scf.yield", "tensor.yield", "linalg.yield",
                         "vector.yield", "shape.yield", "shape.assuming_yield"})
    meanings.add(name, "", [](Evaluator &e, Operation *op) {
      return Symbols{e.refuse(op, "by itself")};
    });
}

// Values, blocks, and what is assumed or must be shown.

#include "Proofs/Evaluator.h"

#include "Proofs/Meanings/Meanings.h"
#include "Proofs/Numbers.h"
#include "Proofs/Solver.h"
#include "Support/Show.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace refold::proofs;

Evaluator::Evaluator(z3::context &z3, Options options)
    : z3(z3), options(std::move(options)),
      now{&frames.front(), Side::Old, truth(true), truth(true),
          Memory::unknown(*this)} {}

void Evaluator::assume(const Expr &fact) {
  Expr simple = simplified(fact);
  if (!simple.is_true() && assumed.insert(simple.id()).second)
    assumptions.push_back(simple);
}

void Evaluator::require(Operation *op, const Expr &condition, StringRef fault) {
  Expr guarded = given(isReached(), simplified(condition));
  if (guarded.is_true() || (isNew() && now.isCovered))
    return;
  ++requirementCount;
  if (isNew())
    goals.push_back(
        {guarded, "the new `" + show(op->getName()) + "` " + fault.str()});
  else
    assume(guarded);
}

Expr Evaluator::defined(Operation *op, const Lane &lane) {
  require(op, negated(lane.poison), "is undefined on poison");
  return lane.value;
}

Expr Evaluator::number(Operation *op, OpFoldResult value) {
  if (auto attribute = dyn_cast<Attribute>(value))
    return integer(cast<IntegerAttr>(attribute).getInt());
  return asSigned(*this, defined(op, get(cast<Value>(value)).scalar()));
}

Exprs Evaluator::numbers(Operation *op, ArrayRef<OpFoldResult> values) {
  Exprs result;
  for (OpFoldResult value : values)
    result.push_back(number(op, value));
  return result;
}

Exprs Evaluator::numbers(Operation *op, ValueRange values) {
  return numbers(op, SmallVector<OpFoldResult>(values.begin(), values.end()));
}

void Evaluator::check(const Expr &condition) {
  now.passes = both(now.passes, given(now.path, simplified(condition)));
}

Symbol Evaluator::refuse(Operation *op, const Twine &what) {
  if (unsupported.empty())
    unsupported = (op->getName().getStringRef() + " " + what).str();
  return op->getNumResults() ? unknown(op->getResultTypes()[0]) : Symbol();
}

bool Evaluator::isImplied(const Expr &condition) {
  if (condition.is_true() || isLate())
    return condition.is_true();
  if (!quickSolver)
    quickSolver.emplace(incrementalSolver(z3));
  for (; toldCount < assumptions.size(); ++toldCount)
    quickSolver->add(expanded(assumptions[toldCount]));
  Expr isFalse = fresh(z3.bool_sort());
  quickSolver->add(implies(isFalse, !expanded(condition)));
  return quickSolver->check(1, &isFalse) == z3::unsat;
}

void Evaluator::forgetAssumptionsFrom(size_t count) {
  for (; assumptions.size() > count; assumptions.pop_back())
    assumed.erase(assumptions.back().id());
  quickSolver.reset();
  toldCount = 0;
}

Expr Evaluator::choose(const Expr &condition, const Expr &ifTrue,
                       const Expr &ifFalse) {
  Expr simple = simplified(condition);
  if (!simple.is_false() && isImplied(given(isReached(), simple)))
    return ifTrue;
  if (isImplied(given(isReached(), negated(simple))))
    return ifFalse;
  return ite(simple, ifTrue, ifFalse);
}

const Symbol &Evaluator::get(Value value) {
  const void *key = value.getAsOpaquePointer();
  for (const Frame *frame = now.frame; frame; frame = frame->parent)
    if (auto found = frame->values.find(key); found != frame->values.end())
      return found->second;

  Frame &outermost = frames.front();
  llvm::SaveAndRestore outside(
      now, {&outermost, Side::Shared, truth(true), truth(true), now.memory});
  Operation *op = value.getDefiningOp();
  if (op && runOnDemand(op) && outermost.values.contains(key))
    return outermost.values[key];
  Symbol &input = outermost.values[key] = unknown(value.getType());
  describeInput(value, input);
  inputs.emplace_back(value, input);
  return input;
}

Symbols Evaluator::get(ValueRange values) {
  Symbols result;
  for (Value value : values)
    result.push_back(get(value));
  return result;
}

void Evaluator::run(Operation *op) {
  Symbols results;
  if (isLate())
    refuse(op, "is out of time");
  else
    results = meaningOf(op)(*this, op);
  // What was refused has results all the same, so that the rest can go on.
  for (OpResult result : op->getResults())
    now.frame->values.try_emplace(result.getAsOpaquePointer(),
                                  unsupported.empty()
                                      ? results[result.getResultNumber()]
                                      : unknown(result.getType()));
}

Symbols Evaluator::call(Block &block, const Symbols &arguments,
                        const Expr &condition) {
  llvm::SaveAndRestore narrower(now.path, both(now.path, condition));
  llvm::SaveAndRestore inner(now.frame, &frames.emplace_back(now.frame));
  for (auto [parameter, argument] : llvm::zip(block.getArguments(), arguments))
    now.frame->values[parameter.getAsOpaquePointer()] = argument;
  for (Operation &op : block.without_terminator())
    run(&op);
  return get(block.getTerminator()->getOperands());
}

Evaluator::Later Evaluator::later() {
  return [this, then = now](const Expr &condition, function_ref<void()> body) {
    llvm::SaveAndRestore resumed(now, then);
    now.path = both(now.path, condition);
    ++now.depth;
    now.isCovered = true;
    body();
    if (now.memory != then.memory || !z3::eq(now.passes, then.passes))
      unsupported = "an effect in a body whose order is open";
  };
}

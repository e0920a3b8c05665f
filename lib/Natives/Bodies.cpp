// Natives that read and copy the regions of matched ops.

#include "Natives/Arguments.h"
#include "Terms/Effects.h"

#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"

using namespace mlir;
using namespace refold;

/// The one block of a region of `op`, or null once the call has stopped.
static Block *bodyOf(Call &call, Operation *op, int64_t number) {
  if (number >= 0 && number < op->getNumRegions() &&
      op->getRegion(number).hasOneBlock() &&
      op->getRegion(number).front().mightHaveTerminator())
    return &op->getRegion(number).front();
  return call.decline("the op has no such region of exactly one block");
}

static Terms argumentsOf(Call &call, Operation *op, int64_t number) {
  Block *body = bodyOf(call, op, number);
  call.sight = std::max(call.sight, Call::Sight::Bodies);
  return body ? call.values(body->getArguments()) : Terms();
}

static Terms yieldsOf(Call &call, Operation *op, int64_t number) {
  Block *body = bodyOf(call, op, number);
  call.sight = std::max(call.sight, Call::Sight::Bodies);
  return body ? call.values(body->getTerminator()->getOperands()) : Terms();
}

static Terms isOutside(Call &call, Operation *op, Terms values) {
  return testEach(call, values, [&](Term term) {
    Value value = term.getValue();
    return value ? !op->isAncestor(value.getParentBlock()->getParentOp())
                 : term.isLiteral();
  });
}

static Terms copyOf(Call &call, Operation *op, int64_t number,
                    Terms arguments) {
  Block *body = bodyOf(call, op, number);
  if (!body)
    return {};
  // What stands for an earlier copy with no results only has to run first.
  SmallVector<Term> operands(arguments);
  auto *effects = std::stable_partition(operands.begin(), operands.end(),
                                        std::not_fn(&Term::isEffect));
  if (!llvm::equal(body->getArgumentTypes(), Terms(operands.begin(), effects),
                   [&](Type a, Term b) { return a == call.typeOf(b); }))
    return call.fail("the arguments do not fit the region");
  Operation *terminator = body->getTerminator();
  // Such a terminator does more than hand values on.
  if (terminator->getNumRegions() != 0)
    return call.decline("the terminator has a region");
  auto structured = dyn_cast<linalg::LinalgOp>(op);
  if (structured && structured.hasIndexSemantics() &&
      (op != call.getSite() || call.regionDepth == 0))
    return call.decline("`linalg.index` would count the loops of another op");
  Node *copy =
      call.plan(Node::Form::Copy,
                llvm::to_vector(terminator->getOperandTypes()), operands);
  copy->original = op;
  copy->number = number;
  if (llvm::all_of(llvm::make_pointer_range(body->without_terminator()),
                   hasNoEffects))
    return copy->types.empty() ? call.keep(Terms(effects, operands.end()))
                               : call.resultsOf(copy);
  // The effects of the root go with it, so a copy can take them over.
  if (op != call.getSite())
    return call.decline("the region touches memory");
  if (call.regionDepth == 0)
    return call.decline(
        "the region touches memory, and is used outside a new `Region`");
  call.evaluator->takeTurn(*copy, Effects::Writes);
  call.copiesEffects = true;
  return call.resultsOf(copy);
}

static Terms unwrap(Call &call, Operation *op) {
  Block *body = bodyOf(call, op, 0);
  if (!body)
    return {};
  if (op->getNumRegions() != 1 || body->getNumArguments() != 0)
    return call.decline(
        "the op has several regions, or a region has arguments");
  Node *hoist = call.plan(Node::Form::Hoist, {}, {});
  hoist->original = op;
  call.evaluator->takeTurn(*hoist, Effects::Reads);
  call.statements.push_back(Term::effectOf(hoist));
  return call.values(body->getTerminator()->getOperands());
}

NativeGroup refold::bodyNatives() {
  return {
      "Bodies",
      {native<argumentsOf>("ArgumentsOf", "owner, region",
                           "The arguments of region number `region`, which "
                           "must have one block."),
       native<yieldsOf>("YieldsOf", "owner, region",
                        "The operands of its terminator."),
       native<isOutside>("IsOutside", "owner, values",
                         "Whether each value is defined outside the regions of "
                         "an op."),
       native<copyOf>("CopyOf", "owner, region, arguments",
                      "What a copy of a region yields for other `arguments`. "
                      "One that touches memory or has a `linalg.index` is "
                      "declined, unless it is the root's and is copied into a "
                      "new `Region`. There it is a write, and gives one item "
                      "if it yields nothing.",
                      Native::Role::Effect),
       native<unwrap>("Unwrap", "owner",
                      "Moves the body of an op in front of it, and gives what "
                      "it yields.",
                      Native::Role::Rewrite)}};
}

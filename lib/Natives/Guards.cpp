// Natives that decide whether a rule applies.

#include "Natives/Arguments.h"
#include "Support/Definitions.h"
#include "Terms/Literals.h"
#include "Terms/Ranges.h"

using namespace mlir;
using namespace refold;

static bool isKnown(Call &call, Term condition) {
  return condition.isLiteral() ? !condition.is(0)
                               : call.ranges->decide(condition).value_or(false);
}

static Terms known(Call &call, Terms conditions) {
  return testEach(call, conditions,
                  [&](Term condition) { return isKnown(call, condition); });
}

static bool isSameList(Call &call, Terms a, Terms b) {
  return llvm::equal(a, b, [&](Term x, Term y) {
    return isKnown(call, computeBinary(call, Opcode::Equal, x, y));
  });
}

static const Term *firstInDoubt(Call &call, Terms conditions) {
  while (!conditions.empty() && isKnown(call, conditions.front()))
    conditions.consume_front();
  return conditions.begin();
}

static Guard holds(Call &call, Terms conditions) {
  const Term *first = firstInDoubt(call, conditions);
  if (first == conditions.end())
    return {};
  if (!call.wantsReasons)
    return call.decline();
  StringRef verdict = call.ranges->decide(*first).has_value()
                          ? " is false"
                          : " is known only at run time";
  if (conditions.size() == 1)
    return call.decline("the condition" + verdict);
  return call.decline("condition " + Twine(first - conditions.begin()) +
                      " of the list" + verdict);
}

static Guard require(Call &call, Terms conditions, StringAttr reason) {
  if (firstInDoubt(call, conditions) == conditions.end())
    return {};
  call.decline(reason.getValue());
  call.hasStatedReason = true;
  return {};
}

static Guard warnUnless(Call &call, Terms conditions, StringAttr message) {
  if (firstInDoubt(call, conditions) == conditions.end())
    return {};
  return call.warn(message.getValue());
}

static Guard eitherOrder(Call &call, Operation *op) {
  if (op->hasTrait<OpTrait::IsCommutative>() || hasNoDefinition(op->getName()))
    return {};
  return call.decline("the op is not commutative");
}

NativeGroup refold::guardNatives() {
  return {
      "Guards",
      {native<known>("Known", "conditions",
                     "For each condition, whether it is true on every run, by "
                     "constants or by the ranges of indices."),
       native<isSameList>("IsSameList", "a, b",
                          "Whether the lists have the same length and, on "
                          "every run, items."),
       native<holds>("Holds", "conditions",
                     "Declines unless every condition is `Known`."),
       native<require>("Require", "conditions, reason",
                       "As `Holds`, with a reason for `refold explain`."),
       native<warnUnless>("WarnUnless", "conditions, message",
                          "As `Require`, with a warning on the op when it "
                          "declines."),
       native<eitherOrder>("EitherOrder", "matched",
                           "Tries the two operands of a matched op in both "
                           "orders. Declines an op that is known not to "
                           "commute.",
                           Native::Role::Commute)}};
}

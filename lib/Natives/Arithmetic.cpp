#include "Natives/Literals.h"
#include "Natives/Table.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace refold;

template <Opcode Code>
static Terms binary(Call &call, Terms lhs, Terms rhs) {
  size_t size = rhs.size() == 1 ? lhs.size() : commonLength(call, {lhs, rhs});
  return call.generate(size, [&](size_t i) {
    Term a = itemOf(lhs, i), b = itemOf(rhs, i);
    if (a.isLiteral() && b.isLiteral())
      if (std::optional<Term> result = foldLiterals(Code, a, b))
        return *result;
    return call.binary(Code, a, b);
  });
}

template <Opcode Code>
static Terms choose(Call &call, Terms condition, Terms ifTrue, Terms ifFalse) {
  size_t size = commonLength(call, {condition, ifTrue, ifFalse});
  return call.generate(size, [&](size_t i) {
    return call.choose(Code, itemOf(condition, i), itemOf(ifTrue, i),
                       itemOf(ifFalse, i));
  });
}

static Terms compareFloats(Call &call, StringAttr name, Terms lhs, Terms rhs) {
  std::optional<arith::CmpFPredicate> predicate =
      arith::symbolizeCmpFPredicate(name.getValue());
  if (!predicate)
    return call.fail("`arith.cmpf` has no predicate " + show(name));
  NamedAttribute attribute("predicate", arith::CmpFPredicateAttr::get(
                                            call.getContext(), *predicate));
  return call.generate(commonLength(call, {lhs, rhs}), [&](size_t i) {
    Term a = itemOf(lhs, i), b = itemOf(rhs, i);
    return call.op("arith.cmpf", call.truthsLike(call.typeOf(a)), {a, b},
                   attribute);
  });
}

static Term all(Call &call, Terms conditions) {
  Term result = Term::boolean(true);
  for (Term condition : conditions)
    result = call.binary(Opcode::And, result, condition);
  return result;
}

static bool isKnownTrue(Term condition) {
  return condition.getConstant().value_or(0) != 0;
}

static Terms known(Call &call, Terms conditions) {
  return call.generate(conditions.size(), [&](size_t i) {
    return Term::boolean(isKnownTrue(conditions[i]));
  });
}

static Guard holds(Call &call, Terms conditions) {
  const Term *first = llvm::find_if_not(conditions, isKnownTrue);
  if (first == conditions.end())
    return {};
  StringRef verdict = first->is(0) ? " is false" : " is known only at run time";
  if (conditions.size() == 1)
    return call.decline("the condition" + verdict);
  return call.decline("condition " + Twine(first - conditions.begin()) +
                      " of the list" + verdict);
}

static Guard require(Call &call, Terms conditions, StringAttr reason) {
  if (llvm::all_of(conditions, isKnownTrue))
    return {};
  return call.decline(reason.getValue());
}

static Guard warnUnless(Call &call, Terms conditions, StringAttr message) {
  if (llvm::all_of(conditions, isKnownTrue))
    return {};
  return call.warn(message.getValue());
}

static Terms powerOfTwo(Call &call, Ints numbers) {
  return call.generate(numbers.size(), [&](size_t i) {
    int64_t number = std::clamp<int64_t>(numbers[i], 1, int64_t(1) << 62);
    return Term::index(static_cast<int64_t>(llvm::PowerOf2Ceil(number)));
  });
}

NativeGroup refold::arithmeticNatives() {
  return {
      "Arithmetic and guards",
      {native<binary<Opcode::Add>>("Add", "a, b", "a + b."),
       native<binary<Opcode::Sub>>("Sub", "a, b", "a - b."),
       native<binary<Opcode::Mul>>("Mul", "a, b", "a * b."),
       native<binary<Opcode::Div>>("Div", "a, b", "a / b, unsigned."),
       native<binary<Opcode::Rem>>(
           "Rem", "a, b",
           "a % b, unsigned. MLIR may hoist it, so `b` must never be 0."),
       native<binary<Opcode::FloorDiv>>(
           "FloorDiv", "a, b", "a / b, signed and rounded towards -infinity."),
       native<binary<Opcode::Min>>("Min", "a, b", "The signed minimum."),
       native<binary<Opcode::Max>>("Max", "a, b", "The signed maximum."),
       native<binary<Opcode::And>>("And", "a, b", "Bitwise or logical and."),
       native<binary<Opcode::Or>>("Or", "a, b", "Bitwise or logical or."),
       native<binary<Opcode::Xor>>("Xor", "a, b", "Bitwise or logical xor."),
       native<binary<Opcode::ShiftRight>>("ShiftRight", "a, b",
                                          "a >> b, keeping the sign."),
       native<binary<Opcode::Equal>>("Equal", "a, b", "a == b."),
       native<binary<Opcode::Less>>("Less", "a, b", "a < b, signed."),
       native<binary<Opcode::Below>>(
           "Below", "a, b",
           "a < b, unsigned: for a size `b`, whether 0 <= a < b."),
       native<compareFloats>(
           "CompareFloats", "predicate, a, b",
           "An `arith.cmpf` with a predicate such as `\"olt\"`."),
       native<powerOfTwo>("PowerOfTwo", "numbers",
                          "Each constant, rounded up to a power of two."),
       native<choose<Opcode::Select>>(
           "Select", "condition, ifTrue, ifFalse",
           "One of two values, both of which are computed."),
       native<choose<Opcode::If>>(
           "If", "condition, ifTrue, ifFalse",
           "One of two values, each computed only where it is chosen."),
       native<all>("All", "conditions", "Whether every condition is true."),
       native<known>("Known", "conditions",
                     "For each condition, whether it is true on every run."),
       native<holds>("Holds", "conditions",
                     "Declines unless every condition is true on every run."),
       native<require>("Require", "conditions, reason",
                       "As `Holds`, with a reason for `refold explain`."),
       native<warnUnless>("WarnUnless", "conditions, message",
                          "As `Holds`, with a warning on the op when it "
                          "declines.")}};
}

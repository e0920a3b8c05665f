#include "Natives/Arguments.h"
#include "Terms/Literals.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

#include <numeric>

using namespace mlir;
using namespace refold;

template <typename Function>
static Terms eachPair(Call &call, Terms lhs, Terms rhs, Function function) {
  return call.generate(commonLength(call, {lhs, rhs}), [&](size_t i) {
    return function(itemOf(lhs, i), itemOf(rhs, i));
  });
}

template <Opcode Code>
static Terms compute(Call &call, Terms lhs, Terms rhs) {
  // Rules compute mostly on single constants.
  if (lhs.size() == 1 && rhs.size() == 1)
    return call.keep(Terms(computeBinary(call, Code, lhs[0], rhs[0])));
  return eachPair(call, lhs, rhs, [&](Term a, Term b) {
    return computeBinary(call, Code, a, b);
  });
}

using Computation = Terms (*)(Call &, Terms, Terms);
template <Opcode Code>
static constexpr Choice<Computation> named = {
    arithmeticNames[llvm::to_underlying(Code)], compute<Code>};
static constexpr Choice<Computation> computations[] = {
    named<Opcode::Add>, named<Opcode::Sub>, named<Opcode::Mul>,
    named<Opcode::Div>, named<Opcode::Rem>, named<Opcode::FloorDiv>,
    named<Opcode::Min>, named<Opcode::Max>, named<Opcode::And>,
    named<Opcode::Or>,  named<Opcode::Xor>, named<Opcode::ShiftRight>};

LLVM_ATTRIBUTE_ALWAYS_INLINE static Terms apply(Call &call, Keyword name,
                                                Terms lhs, Terms rhs) {
  if (const Computation *known = lookUp(name, computations))
    return (*known)(call, lhs, rhs);
  auto other = dyn_cast<StringAttr>(name.attribute);
  if (!other)
    return call.fail(
        refold::detail::describeMismatch(name.attribute, "an op's name"));
  return eachPair(call, lhs, rhs, [&](Term a, Term b) {
    return call.binary(other.getValue(), a, b);
  });
}

/// The attribute of an `arith.cmpi` or `arith.cmpf` on `type`, or null.
static Attribute predicateFor(StringAttr name, Type type) {
  if (isa<FloatType>(getElementTypeOrSelf(type))) {
    auto predicate = arith::symbolizeCmpFPredicate(name.getValue());
    return predicate
               ? arith::CmpFPredicateAttr::get(name.getContext(), *predicate)
               : Attribute();
  }
  auto predicate = arith::symbolizeCmpIPredicate(name.getValue());
  return predicate
             ? arith::CmpIPredicateAttr::get(name.getContext(), *predicate)
             : Attribute();
}

static Terms compareByName(Call &call, Attribute name, Terms lhs, Terms rhs) {
  return eachPair(call, lhs, rhs, [&](Term a, Term b) -> Term {
    Type type = call.typeOf(a.isLiteral() ? b : a);
    Attribute predicate = isa<StringAttr>(name)
                              ? predicateFor(cast<StringAttr>(name), type)
                              : Attribute();
    if (!predicate)
      return call.fail("there is no predicate " + show(name) + " for " +
                       show(type));
    bool isFloat = isa<FloatType>(getElementTypeOrSelf(type));
    Term number = a.isLiteral() ? a : b;
    if (auto integer = dyn_cast<IntegerType>(getElementTypeOrSelf(type));
        integer && number.isLiteral() && !number.isBooleanLiteral() &&
        !llvm::isIntN(integer.getWidth(), *number.getConstant()) &&
        (cast<StringAttr>(name).getValue().starts_with("s") ||
         !llvm::isUIntN(integer.getWidth(), *number.getConstant())))
      return call.decline("the number does not fit " + show(integer));
    return call.folded(
        call.op(isFloat ? "arith.cmpf" : "arith.cmpi", call.truthsLike(type),
                {call.literalAs(a, type), call.literalAs(b, type)},
                NamedAttribute("predicate", predicate)));
  });
}

/// Floats have a predicate of this name too.
static Terms computeBelow(Call &call, Terms lhs, Terms rhs) {
  auto holdsFloats = [&](Terms list) {
    return !list.empty() && !list[0].isLiteral() &&
           isa<FloatType>(getElementTypeOrSelf(call.typeOf(list[0])));
  };
  if (holdsFloats(lhs) || holdsFloats(rhs))
    return compareByName(call, StringAttr::get(call.getContext(), "ult"), lhs,
                         rhs);
  return compute<Opcode::Below>(call, lhs, rhs);
}

static constexpr Choice<Computation> comparisons[] = {
    {"eq", compute<Opcode::Equal>},
    {"slt", compute<Opcode::Less>},
    {"ult", computeBelow}};

LLVM_ATTRIBUTE_ALWAYS_INLINE static Terms compare(Call &call, Keyword predicate,
                                                  Terms lhs, Terms rhs) {
  if (const Computation *known = lookUp(predicate, comparisons))
    return (*known)(call, lhs, rhs);
  return compareByName(call, predicate.attribute, lhs, rhs);
}

static Terms selectEach(Call &call, Terms conditions, Terms ifTrue,
                        Terms ifFalse) {
  size_t size = commonLength(call, {conditions, ifTrue, ifFalse});
  return call.generate(size, [&](size_t i) {
    Term condition = itemOf(conditions, i);
    Term a = itemOf(ifTrue, i), b = itemOf(ifFalse, i);
    if (condition.isLiteral() && a.isLiteral() == b.isLiteral())
      return condition.is(0) ? b : a;
    return call.select(condition, a, b);
  });
}

static Terms powerOfTwo(Call &call, Ints numbers) {
  return call.generate(numbers.size(), [&](size_t i) {
    int64_t number = std::clamp<int64_t>(numbers[i], 1, int64_t(1) << 62);
    return Term::index(static_cast<int64_t>(llvm::PowerOf2Ceil(number)));
  });
}

static int64_t largestKnownDivisor(Term term, unsigned depth) {
  constexpr int64_t limit = int64_t(1) << 31;
  if (std::optional<int64_t> constant = term.getConstant())
    return *constant > -limit && *constant < limit ? std::abs(*constant) : 1;
  if (depth == 0)
    return 1;
  auto of = [&](Term part) { return largestKnownDivisor(part, depth - 1); };
  StringRef name = producerName(term);
  SmallVector<Term, 4> operands = producerOperands(term);
  if ((name == "arith.addi" || name == "arith.muli") && operands.size() == 2) {
    int64_t a = of(operands[0]), b = of(operands[1]);
    int64_t divisor = name == "arith.addi" ? std::gcd(a, b) : a * b;
    // Only a power of two still divides a result that has wrapped.
    return divisor == 0 ? 0 : std::gcd(divisor, limit / 2);
  }

  auto counter = dyn_cast_or_null<BlockArgument>(term.getValue());
  auto loop = dyn_cast_or_null<LoopLikeOpInterface>(
      counter ? counter.getOwner()->getParentOp() : nullptr);
  if (!loop || loop.getSingleInductionVar() != counter)
    return 1;
  auto ofBound = [&](std::optional<OpFoldResult> bound) -> int64_t {
    if (!bound)
      return 1;
    if (auto value = dyn_cast<Value>(*bound))
      return of(value);
    return of(Term::index(cast<IntegerAttr>(cast<Attribute>(*bound)).getInt()));
  };
  return std::gcd(ofBound(loop.getSingleLowerBound()),
                  ofBound(loop.getSingleStep()));
}

static Terms knownDivisor(Call &call, Terms values) {
  return call.generate(values.size(), [&](size_t i) {
    return Term::index(largestKnownDivisor(values[i], /*depth=*/6));
  });
}

NativeGroup refold::arithmeticNatives() {
  return {
      "Arithmetic",
      {withKeywords<apply, computations>(
           "Apply", "name, a, b",
           "The op `name`, such as `\"arith.mulf\"`, on each pair of "
           "values of one type. Constants fold."),
       withKeywords<compare, comparisons>(
           "Compare", "predicate, a, b",
           "An `arith.cmpi` or `arith.cmpf` of each pair, with a "
           "predicate such as `\"ne\"` or `\"olt\"`."),
       native<selectEach>("Select", "condition, ifTrue, ifFalse",
                          "For each condition one of two values. Both are "
                          "computed, unless the condition is a constant."),
       native<powerOfTwo>("PowerOfTwo", "numbers",
                          "Each constant, rounded up to a power of two."),
       native<knownDivisor>("KnownDivisor", "indices",
                            "The largest constant known to divide each index, "
                            "from its arithmetic or its loop; 0 for 0.")}};
}

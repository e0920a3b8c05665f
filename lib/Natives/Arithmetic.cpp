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
  size_t size = rhs.size() == 1 ? lhs.size() : commonLength(call, {lhs, rhs});
  return call.generate(
      size, [&](size_t i) { return function(itemOf(lhs, i), itemOf(rhs, i)); });
}

static Terms compute(Call &call, Opcode opcode, Terms lhs, Terms rhs) {
  return eachPair(call, lhs, rhs, [&](Term a, Term b) {
    return computeBinary(call, opcode, a, b);
  });
}

static Terms apply(Call &call, StringAttr name, Terms lhs, Terms rhs) {
  if (std::optional<Opcode> opcode = opcodeNamed(name))
    return compute(call, *opcode, lhs, rhs);
  return eachPair(call, lhs, rhs, [&](Term a, Term b) {
    return call.binary(name.getValue(), a, b);
  });
}

/// The attribute of an `arith.cmpi` or `arith.cmpf` on `type`, or null.
static Attribute predicateFor(StringAttr name, Type type) {
  if (isa<FloatType>(getElementTypeOrSelf(type))) {
    auto predicate = arith::symbolizeCmpFPredicate(name.getValue());
    return predicate ? arith::CmpFPredicateAttr::get(name.getContext(), *predicate)
                     : Attribute();
  }
  auto predicate = arith::symbolizeCmpIPredicate(name.getValue());
  return predicate ? arith::CmpIPredicateAttr::get(name.getContext(), *predicate)
                   : Attribute();
}

static Terms compare(Call &call, StringAttr name, Terms lhs, Terms rhs) {
  StringRef text = name;
  if (text == "eq" || text == "slt")
    return compute(call, text == "eq" ? Opcode::Equal : Opcode::Less, lhs, rhs);
  return eachPair(call, lhs, rhs, [&](Term a, Term b) -> Term {
    Type type = call.typeOf(a.isLiteral() ? b : a);
    bool isFloat = isa<FloatType>(getElementTypeOrSelf(type));
    if (!isFloat && text == "ult")
      return computeBinary(call, Opcode::Below, a, b);
    Attribute predicate = predicateFor(name, type);
    if (!predicate)
      return call.fail("there is no predicate " + show(name) + " for " +
                       show(type));
    return call.folded(call.op(isFloat ? "arith.cmpf" : "arith.cmpi",
                               call.truthsLike(type),
                               {call.literalAs(a, type), call.literalAs(b, type)},
                               NamedAttribute("predicate", predicate)));
  });
}

static Terms selectEach(Call &call, Terms conditions, Terms ifTrue, Terms ifFalse) {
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
      {native<apply>("Apply", "name, a, b",
                     "The op `name`, such as `\"arith.mulf\"`, on each pair of "
                     "values of one type. Constants fold."),
       native<compare>("Compare", "predicate, a, b",
                       "An `arith.cmpi` or `arith.cmpf` of each pair, with a "
                       "predicate such as `\"ne\"` or `\"olt\"`."),
       native<selectEach>("Select", "condition, ifTrue, ifFalse",
                      "For each condition one of two values, both of which "
                      "are computed."),
       native<powerOfTwo>("PowerOfTwo", "numbers",
                          "Each constant, rounded up to a power of two."),
       native<knownDivisor>("KnownDivisor", "indices",
                            "The largest constant known to divide each index, "
                            "from its arithmetic or its loop; 0 for 0.")}};
}

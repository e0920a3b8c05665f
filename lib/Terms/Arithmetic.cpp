// Plans integer arithmetic, folding constants and identities.

#include "Pipeline/IndexWidth.h"
#include "Terms/Literals.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace refold;

/// Laws that give the result when at most one operand is a constant.
static std::optional<Term> simplify(Opcode opcode, Term lhs, Term rhs,
                                    std::optional<int64_t> a,
                                    std::optional<int64_t> b, bool isBoolean) {
  auto withIdentity = [&](int64_t identity) -> std::optional<Term> {
    if (b == identity)
      return lhs;
    return a == identity ? std::optional(rhs) : std::nullopt;
  };
  auto ifHolds = [](bool condition, Term result) {
    return condition ? std::optional(result) : std::nullopt;
  };
  switch (opcode) {
  case Opcode::Add:
  case Opcode::Xor:
    return withIdentity(0);
  case Opcode::Sub:
    return b == 0 ? lhs : ifHolds(lhs.isSameAs(rhs), Term::index(0));
  case Opcode::Mul:
    return a == 0 || b == 0 ? Term::index(0) : withIdentity(1);
  case Opcode::Div:
  case Opcode::FloorDiv:
    return ifHolds(a == 0 || b == 1, lhs);
  case Opcode::Rem:
    return ifHolds(a == 0 || b == 1, Term::index(0));
  case Opcode::Min:
  case Opcode::Max:
    return ifHolds(lhs.isSameAs(rhs), lhs);
  case Opcode::And:
    return a == 0 || b == 0 ? Term::index(0) : withIdentity(isBoolean ? 1 : -1);
  case Opcode::Or:
    if (isBoolean && (a == 1 || b == 1))
      return Term::boolean(true);
    return withIdentity(0);
  case Opcode::Equal:
    return ifHolds(lhs.isSameAs(rhs), Term::boolean(true));
  case Opcode::Less:
    return ifHolds(lhs.isSameAs(rhs), Term::boolean(false));
  case Opcode::Below:
    return ifHolds(b == 0 || lhs.isSameAs(rhs), Term::boolean(false));
  default:
    return std::nullopt;
  }
}

/// The outcome of comparing with a number that no integer of `type` can be.
static std::optional<bool> compareOutOfRange(Opcode opcode, int64_t number,
                                             bool isOnLeft, Type type) {
  auto integer = dyn_cast<IntegerType>(getElementTypeOrSelf(type));
  if (!integer || integer.getWidth() == 0)
    return std::nullopt;
  bool fitsSigned = llvm::isIntN(integer.getWidth(), number);
  if (opcode == Opcode::Less)
    return fitsSigned ? std::nullopt : std::optional(isOnLeft == (number < 0));
  if (fitsSigned || llvm::isUIntN(integer.getWidth(), number))
    return std::nullopt;
  return opcode == Opcode::Below && !isOnLeft;
}

/// Literals compute in 64 bits, which a narrower `index` at `site` may not
/// agree with, now or once the result is divided.
static bool holdsAtIndexWidth(Opcode opcode, Term lhs, Term rhs, Term result,
                              Operation *site) {
  auto bits = static_cast<uint64_t>(*result.getConstant());
  if (opcode == Opcode::Div || opcode == Opcode::Rem)
    bits |= *lhs.getConstant() | *rhs.getConstant();
  if (llvm::isUInt<7>(bits))
    return true;
  unsigned width = statedIndexWidth(site).value_or(64);
  return width >= 64 || llvm::isUIntN(width - 1, bits);
}

Term Planner::binary(Opcode opcode, Term lhs, Term rhs) {
  auto asLiteral = [&](Term term, int64_t number) {
    if (term.isLiteral())
      return term;
    return typeOf(term) == booleanType ? Term::boolean(number)
                                       : wrappedIndex(number);
  };
  std::optional<int64_t> a = lhs.getConstant(), b = rhs.getConstant();
  if (a && b) {
    Term x = asLiteral(lhs, *a), y = asLiteral(rhs, *b);
    std::optional<Term> result = foldLiterals(opcode, x, y);
    if (result && ((lhs.isLiteral() && rhs.isLiteral()) ||
                   holdsAtIndexWidth(opcode, x, y, *result, site)))
      return *result;
  }
  if (opcode == Opcode::Equal && lhs.getItem())
    return Term::boolean(lhs.isSameAs(rhs));

  bool compares = opcode >= Opcode::Equal;
  Type type = typeOf(lhs.isLiteral() ? rhs : lhs);
  Term number = lhs.isLiteral() ? lhs : rhs;
  if (compares && type != indexType && number.isLiteral() &&
      !number.isBooleanLiteral())
    if (std::optional<bool> holds = compareOutOfRange(
            opcode, *number.getConstant(), lhs.isLiteral(), type))
      return keepingWrites(
          literalAs(Term::index(*holds ? -1 : 0), truthsLike(type)),
          {lhs, rhs});
  if (std::optional<Term> result = simplify(
          opcode, lhs, rhs, a, b,
          type != indexType && getElementTypeOrSelf(type) == booleanType)) {
    // True is all ones in every lane, as -1 is.
    if (result->isBooleanLiteral() && result->is(1))
      result = Term::index(-1);
    return keepingWrites(literalAs(*result, compares ? truthsLike(type) : type),
                         {lhs, rhs});
  }
  if (compares)
    return compare(opcode, literalAs(lhs, type), literalAs(rhs, type));
  StringRef name = arithmeticNames[llvm::to_underlying(opcode)];
  if (typeOf(lhs) != indexType || typeOf(rhs) != indexType)
    return binary(name, lhs, rhs);
  Node *node =
      planInPlace(Node::Form::IndexArithmetic, indexType,
                  generate(2, [&](size_t i) { return i ? rhs : lhs; }));
  node->name = name;
  node->number = llvm::to_underlying(opcode);
  return Term(node);
}

Term Planner::binary(StringRef name, Term lhs, Term rhs) {
  Type type = typeOf(lhs.isLiteral() ? rhs : lhs);
  Term operands[] = {literalAs(lhs, type), literalAs(rhs, type)};
  Term result = op(name, type, operands);
  return !type.isIndex() && llvm::all_of(operands, uniformConstant)
             ? folded(result)
             : result;
}

Term Planner::compare(Opcode opcode, Term lhs, Term rhs) {
  using Predicate = arith::CmpIPredicate;
  Predicate predicate = opcode == Opcode::Equal  ? Predicate::eq
                        : opcode == Opcode::Less ? Predicate::slt
                                                 : Predicate::ult;
  Type truths = truthsLike(typeOf(lhs));
  Attribute a = uniformConstant(lhs), b = a ? uniformConstant(rhs) : a;
  if (b && typeOf(lhs) == typeOf(rhs) &&
      (opcode == Opcode::Equal || isa<IntegerAttr>(a))) {
    bool holds = opcode == Opcode::Equal
                     ? a == b
                     : arith::applyCmpPredicate(
                           predicate, cast<IntegerAttr>(a).getValue(),
                           cast<IntegerAttr>(b).getValue());
    return literalAs(Term::index(holds ? -1 : 0), truths);
  }
  IntegerAttr &number = predicates[llvm::to_underlying(opcode) -
                                   llvm::to_underlying(Opcode::Equal)];
  if (!number)
    number = arith::CmpIPredicateAttr::get(getContext(), predicate);
  if (!predicateName)
    predicateName = StringAttr::get(getContext(), "predicate");
  return op("arith.cmpi", truths, {lhs, rhs},
            NamedAttribute(predicateName, number));
}

#include "Terms/Ranges.h"

#include "Pipeline/IndexWidth.h"
#include "Terms/Literals.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Interfaces/ShapedOpInterfaces.h"
#include "mlir/Interfaces/ValueBoundsOpInterface.h"

using namespace mlir;
using namespace refold;
using presburger::BoundType;
using Variable = ValueBoundsConstraintSet::Variable;

/// How many values one question may lead `ValueBounds` through.
static constexpr int searchLimit = 24;

/// Whether `value` counts the steps of a loop that compares with a sign.
static bool isCounter(Value value) {
  auto argument = dyn_cast<BlockArgument>(value);
  auto loop = dyn_cast_or_null<LoopLikeOpInterface>(
      argument ? argument.getOwner()->getParentOp() : nullptr);
  if (auto plain = dyn_cast_or_null<scf::ForOp>(loop.getOperation()))
    return value == plain.getInductionVar() && !plain.getUnsignedCmp();
  return loop &&
         llvm::is_contained(
             loop.getLoopInductionVars().value_or(SmallVector<Value>()), value);
}

static bool isSize(Term term) {
  return term.getNode()
             ? term.getNode()->form == Node::Form::Dim
             : isa_and_nonnull<ShapedDimOpInterface>(term.getDefiningOp());
}

bool Ranges::isModelledRightly(Value value) {
  Operation *op = value.getDefiningOp();
  if (!op)
    return isCounter(value);
  if (isa<arith::ArithIntegerOverflowFlagsInterface>(op))
    return value.getType().isIndex() &&
           intervalOfArithmetic(value, /*depth=*/3).has_value();
  return op->getNumRegions() == 0 && !isa<arith::FloorDivSIOp>(op);
}

template <typename Subject>
std::optional<int64_t> Ranges::boundOf(const Subject &subject, bool isUpper) {
  int left = searchLimit;
  return ValueBoundsConstraintSet::computeConstantBound(
      isUpper ? BoundType::UB : BoundType::LB, subject,
      [&](Value value, auto, auto &) {
        return --left < 0 || !isModelledRightly(value);
      },
      /*closedUB=*/true);
}

Ranges::Interval Ranges::everyIndex() {
  Operation *scope = planner.getSite()->getParentOp();
  if (!scope || scope != lastScope.first) {
    unsigned bits = std::clamp(statedIndexWidth(scope).value_or(64), 1U, 64U);
    lastScope = {scope, {llvm::minIntN(bits), llvm::maxIntN(bits)}};
  }
  return lastScope.second;
}

Ranges::Interval Ranges::intervalByValueBounds(Value index) {
  Interval all = everyIndex();
  auto [entry, isNew] = bounded.try_emplace(index, all);
  if (!isNew)
    return entry->second;
  auto bound = [&](bool isUpper, int64_t otherwise) {
    int64_t found = boundOf(index, isUpper).value_or(otherwise);
    return found >= all.low && found <= all.high ? found : otherwise;
  };
  Interval found{bound(/*isUpper=*/false, all.low),
                 bound(/*isUpper=*/true, all.high)};
  // An empty interval means code that never runs, of which nothing is claimed.
  return bounded[index] = found.low <= found.high ? found : all;
}

std::optional<Ranges::Interval> Ranges::intervalOfArithmetic(Term index,
                                                             unsigned depth) {
  std::optional<Opcode> opcode = opcodeNamed(producerName(index));
  if (!opcode || depth == 0)
    return std::nullopt;
  SmallVector<Term, 4> operands = producerOperands(index);
  if (operands.size() != 2)
    return std::nullopt;
  Interval all = everyIndex(), b = intervalOf(operands[1], depth - 1);
  // Long chains grow on the left, and anything added to one may wrap.
  if (*opcode <= Opcode::Sub && b.low == all.low && b.high == all.high)
    return std::nullopt;
  Interval a = intervalOf(operands[0], depth - 1);
  // Each of these ops has its extremes at the corners.
  auto byCorners = [&](auto overflows) -> std::optional<Interval> {
    Interval result{INT64_MAX, INT64_MIN};
    for (int64_t x : {a.low, a.high}) {
      for (int64_t y : {b.low, b.high}) {
        int64_t corner = 0;
        if (overflows(x, y, corner) || corner < all.low || corner > all.high)
          return std::nullopt;
        result = {std::min(result.low, corner), std::max(result.high, corner)};
      }
    }
    return result;
  };
  switch (*opcode) {
  case Opcode::Add:
    return byCorners(llvm::AddOverflow<int64_t>);
  case Opcode::Sub:
    return byCorners(llvm::SubOverflow<int64_t>);
  case Opcode::Mul:
    return byCorners(llvm::MulOverflow<int64_t>);
  case Opcode::Min:
    return Interval{std::min(a.low, b.low), std::min(a.high, b.high)};
  case Opcode::Max:
    return Interval{std::max(a.low, b.low), std::max(a.high, b.high)};
  case Opcode::Div:
    return a.low >= 0 && b.low > 0 ? Interval{a.low / b.high, a.high / b.low}
                                   : all;
  case Opcode::Rem:
    return b.low > 0 ? Interval{0, b.high - 1} : all;
  default:
    return std::nullopt;
  }
}

Ranges::Interval Ranges::intervalOf(Term index, unsigned depth) {
  Interval all = everyIndex();
  if (std::optional<int64_t> number = index.getConstant())
    return *number >= all.low && *number <= all.high
               ? Interval{*number, *number}
               : all;
  if (planner.typeOf(index) != planner.getIndexType())
    return all;
  if (isSize(index))
    return {0, all.high};
  Value value = index.getValue();
  if (!value || producerName(index).starts_with("arith."))
    return intervalOfArithmetic(index, depth).value_or(all);
  return isCounter(value) ||
                 isa_and_nonnull<ValueBoundsOpInterface>(value.getDefiningOp())
             ? intervalByValueBounds(value)
             : all;
}

static std::optional<Variable> variableFor(Term index) {
  if (Value value = index.getValue())
    return Variable(value);
  if (!isSize(index))
    return std::nullopt;
  Value shaped = index.getNode()->operands[0].getValue();
  int64_t position = index.getNode()->operands[1].getConstant().value_or(-1);
  auto type = shaped ? cast<ShapedType>(shaped.getType()) : ShapedType();
  if (!type || !type.hasRank() || position < 0 || position >= type.getRank())
    return std::nullopt;
  return Variable(shaped, position);
}

/// Whether a - b <= `difference`, by how the two depend on each other.
bool Ranges::differsByAtMost(Term a, Term b, int64_t difference) {
  // The search is dear, and pointless unless an op states a bound.
  auto isBounded = [](Term index) {
    Value value = index.getValue();
    return value && !isSize(index) &&
           (isCounter(value) ||
            isa_and_nonnull<ValueBoundsOpInterface>(value.getDefiningOp()));
  };
  if (a.getConstant() || b.getConstant() || !(isBounded(a) || isBounded(b)))
    return false;
  std::optional<Variable> first = variableFor(a), second = variableFor(b);
  if (!first || !second)
    return false;
  AffineExpr x, y;
  bindDims(planner.getContext(), x, y);
  std::optional<int64_t> most =
      boundOf(Variable(AffineMap::get(2, 0, x - y), {*first, *second}),
              /*isUpper=*/true);
  return most && *most <= difference;
}

std::optional<bool> Ranges::isLess(Term a, Term b) {
  Interval x = intervalOf(a), y = intervalOf(b);
  if (x.high < y.low || x.low >= y.high)
    return x.high < y.low;
  if (differsByAtMost(a, b, -1))
    return true;
  return differsByAtMost(b, a, 0) ? std::optional(false) : std::nullopt;
}

static std::optional<arith::CmpIPredicate> predicateOf(Term comparison) {
  Node *node = comparison.getNode();
  if (!node)
    return cast<arith::CmpIOp>(comparison.getDefiningOp()).getPredicate();
  auto number = dyn_cast_or_null<IntegerAttr>(
      node->attributes.size() == 1 ? node->attributes[0].getValue() : nullptr);
  return arith::symbolizeCmpIPredicate(
      number ? number.getValue().getLimitedValue() : UINT64_MAX);
}

std::optional<bool> Ranges::decideComparison(Term condition) {
  using Predicate = arith::CmpIPredicate;
  SmallVector<Term, 4> operands = producerOperands(condition);
  std::optional<Predicate> predicate = predicateOf(condition);
  if (!predicate || operands.size() != 2 ||
      planner.typeOf(operands[0]) != planner.getIndexType() ||
      planner.typeOf(operands[1]) != planner.getIndexType())
    return std::nullopt;
  auto among = [&](std::initializer_list<Predicate> predicates) {
    return llvm::is_contained(predicates, *predicate);
  };
  Term a = operands[0], b = operands[1];
  if (among({Predicate::eq, Predicate::ne})) {
    Interval x = intervalOf(a), y = intervalOf(b);
    if (x.high < y.low || y.high < x.low)
      return *predicate == Predicate::ne;
    return std::nullopt;
  }
  if (among({Predicate::sgt, Predicate::sle, Predicate::ugt, Predicate::ule}))
    std::swap(a, b);
  bool isSigned =
      among({Predicate::slt, Predicate::sle, Predicate::sgt, Predicate::sge});
  if (!isSigned && intervalOf(a).low < 0)
    return std::nullopt;
  std::optional<bool> less = isLess(a, b);
  if (!less || (!isSigned && !*less && intervalOf(b).low < 0))
    return std::nullopt;
  return *less == among({Predicate::slt, Predicate::sgt, Predicate::ult,
                         Predicate::ugt});
}

std::optional<bool> Ranges::decide(Term condition, unsigned depth) {
  if (std::optional<int64_t> number = condition.getConstant())
    return *number != 0;
  if (auto truth = dyn_cast_or_null<BoolAttr>(uniformConstant(condition)))
    return truth.getValue();
  StringRef name = producerName(condition);
  if (name == "arith.cmpi")
    return decideComparison(condition);
  std::optional<Opcode> opcode = opcodeNamed(name);
  if (!opcode || *opcode < Opcode::And || *opcode > Opcode::Xor || depth == 0 ||
      !planner.typeOf(condition).isInteger(1))
    return std::nullopt;
  SmallVector<Term, 4> operands = producerOperands(condition);
  if (operands.size() != 2)
    return std::nullopt;
  std::optional<bool> a = decide(operands[0], depth - 1);
  std::optional<bool> b = decide(operands[1], depth - 1);
  if (a && b)
    return evaluate(*opcode, *a, *b) != 0;
  bool settles = *opcode == Opcode::Or;
  if (*opcode != Opcode::Xor && (a == settles || b == settles))
    return settles;
  return std::nullopt;
}

void Ranges::forget(Operation *op) {
  if (op == lastScope.first)
    lastScope = {};
  if (bounded.empty())
    return;
  for (Value result : op->getResults())
    bounded.erase(result);
  for (Region &region : op->getRegions())
    for (Block &block : region)
      for (Value argument : block.getArguments())
        bounded.erase(argument);
}

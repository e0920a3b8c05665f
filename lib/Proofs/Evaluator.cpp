// Values, scopes, and what is assumed or must be shown.

#include "Proofs/Evaluator.h"

#include "Support/Show.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Shape/IR/Shape.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace refold::proofs;

Evaluator::Evaluator(z3::context &z3, Options options)
    : z3(z3), options(std::move(options)), passes(truth(true)), scopes(1),
      path(truth(true)) {}

SmallVector<int64_t> refold::proofs::laneSizes(Type type) {
  SmallVector<int64_t> sizes;
  if (auto vector = dyn_cast<VectorType>(type))
    for (auto [size, isScalable] :
         llvm::zip(vector.getShape(), vector.getScalableDims()))
      sizes.push_back(isScalable ? size * Evaluator::vscale : size);
  return sizes;
}

Expr refold::proofs::expanded(const Expr &term) {
  z3::params sums(term.ctx());
  sums.set("som", true);
  sums.set("som_blowup", 1000U);
  return term.simplify(sums);
}

z3::check_result refold::proofs::checkInterruptibly(z3::solver &solver) {
  solver.set("ctrl_c", false);
  return solver.check();
}

z3::solver refold::proofs::linearSolver(z3::context &z3) {
  z3::params sums(z3), linear(z3);
  sums.set("som", true);
  sums.set("som_blowup", 1000U);
  linear.set("arith.solver", 2U);
  linear.set("arith.nl", false);
  auto tactic = [&](const char *name) { return z3::tactic(z3, name); };
  return (tactic("propagate-values") & tactic("solve-eqs") &
          with(tactic("simplify"), sums) & with(tactic("smt"), linear))
      .mk_solver();
}

void Evaluator::assume(const Expr &fact) {
  Expr simple = fact.simplify();
  if (!simple.is_true() && assumed.insert(simple.id()).second)
    assumptions.push_back(simple);
}

void Evaluator::require(Operation *op, const Expr &condition, StringRef fault) {
  Expr guarded = implies(path, condition).simplify();
  if (guarded.is_true())
    return;
  if (options.created.contains(op))
    obligations.push_back(
        {implies(passes, guarded),
         "the new `" + show(op->getName()) + "` " + fault.str()});
  else
    assume(guarded);
}

void Evaluator::check(const Expr &condition) {
  passes = passes && implies(path, condition);
}

Expr Evaluator::where(const Expr &condition, function_ref<Expr()> body) {
  llvm::SaveAndRestore narrower(path, path && condition);
  return body();
}

bool Evaluator::isImplied(const Expr &condition) {
  // A count of steps and not a time, so that every run decides alike.
  constexpr unsigned effort = 200000;
  z3::solver solver = linearSolver(z3);
  solver.set("rlimit", effort);
  for (const Expr &assumption : assumptions)
    solver.add(assumption);
  solver.add(!condition);
  return checkInterruptibly(solver) == z3::unsat;
}

Expr Evaluator::choose(const Expr &condition, const Expr &ifTrue,
                       const Expr &ifFalse) {
  Expr simple = condition.simplify();
  if (simple.is_true() ||
      (!simple.is_false() && isImplied(implies(path, simple))))
    return ifTrue;
  if (simple.is_false() || isImplied(implies(path, !simple)))
    return ifFalse;
  return ite(simple, ifTrue, ifFalse);
}

Expr Evaluator::fitsIndex(const Expr &number) {
  return integer(INT64_MIN) <= number && number <= integer(INT64_MAX);
}

Expr Evaluator::inIndexRange(Operation *op, const Expr &exact) {
  Expr fits = fitsIndex(exact).simplify();
  if (fits.is_true())
    return exact.simplify();
  if (options.created.contains(op) && !options.wraps) {
    obligations.push_back({implies(path, fits),
                           "the new `" + show(op->getName()) + "` overflows",
                           /*isOverflow=*/true});
    return exact;
  }
  Expr half = -integer(INT64_MIN);
  Expr wrapped = mod(exact + half, (half * 2).simplify()) - half;
  if (options.hidesBits) {
    wrapped = z3::function("wrap", z3.int_sort(), z3.int_sort())(exact);
    assume(fitsIndex(wrapped));
  }
  return choose(fits, exact, wrapped);
}

int64_t Evaluator::stepsFor(const Expr &count) {
  int64_t known = 0;
  if (count.simplify().is_numeral_i64(known) && known <= 1024)
    return std::max<int64_t>(known, 0);
  assume(count <= integer(rankLimit));
  limits.insert("unknown ranks and trip counts up to " +
                std::to_string(rankLimit));
  return rankLimit;
}

z3::sort Evaluator::sortOf(Type scalar) {
  if (scalar.isIndex())
    return z3.int_sort();
  if (scalar.isInteger(1))
    return z3.bool_sort();
  if (scalar.isIntOrFloat() && scalar.getIntOrFloatBitWidth() != 0)
    return z3.bv_sort(scalar.getIntOrFloatBitWidth());
  return z3.uninterpreted_sort(show(scalar).c_str());
}

Expr Evaluator::fresh(const z3::sort &sort) {
  return z3.constant(z3.int_symbol(static_cast<int>(nextName++)), sort);
}

Symbol Evaluator::unknownShaped(ShapedType type) {
  auto function = [&](const z3::sort &range) {
    z3::func_decl decl = z3::function(
        ("f" + std::to_string(nextName++)).c_str(), z3.int_sort(), range);
    return [this, decl](const Expr &argument) {
      Expr result = decl(argument);
      if (result.is_int())
        assume(fitsIndex(result));
      return result;
    };
  };
  auto orFresh = [&](int64_t number) {
    if (ShapedType::isStatic(number))
      return integer(number);
    Expr value = fresh(z3.int_sort());
    assume(fitsIndex(value));
    return value;
  };
  Exprs sizes;
  for (int64_t size : type.hasRank() ? type.getShape() : ArrayRef<int64_t>())
    sizes.push_back(orFresh(size));
  assume(areSizes(sizes));
  Symbol result = flatTensor(sizes, function(sortOf(type.getElementType())));
  if (!type.hasRank()) {
    result.rank = orFresh(ShapedType::kDynamic);
    assume(0 <= *result.rank && *result.rank <= integer(INT32_MAX));
    result.sizeAt = [this,
                     size = function(z3.int_sort())](const Expr &position) {
      Expr value = size(position);
      assume(value >= 0);
      return value;
    };
  }
  SmallVector<int64_t> strides;
  int64_t offset = 0;
  if (auto memory = dyn_cast<MemRefType>(type);
      memory && succeeded(memory.getStridesAndOffset(strides, offset))) {
    result.layout = {orFresh(ShapedType::kDynamic), orFresh(offset)};
    for (int64_t stride : strides)
      result.layout.push_back(orFresh(stride));
  }
  return result;
}

Symbol Evaluator::unknown(Type type) {
  Type index = IndexType::get(type.getContext());
  Symbol result;
  if (isa<TensorType, BaseMemRefType>(type))
    return unknownShaped(cast<ShapedType>(type));
  if (isa<shape::ShapeType>(type))
    result = unknown(RankedTensorType::get(ShapedType::kDynamic, index));
  else if (isa<shape::ValueShapeType>(type))
    result = unknown(UnrankedTensorType::get(index));
  else if (isa<shape::SizeType>(type))
    result = unknown(index);
  else if (isa<shape::WitnessType>(type))
    return fresh(z3.bool_sort());
  if (isa<shape::ShapeType, shape::ValueShapeType, shape::SizeType>(type)) {
    result.valid = fresh(z3.bool_sort());
    return result;
  }

  auto vector = dyn_cast<VectorType>(type);
  if (vector && vector.isScalable())
    limits.insert("a vscale of " + std::to_string(vscale));
  for (int64_t lane = computeProduct(laneSizes(type)); lane > 0; --lane) {
    result.lanes.push_back(
        fresh(sortOf(vector ? vector.getElementType() : type)));
    if (result.lanes.back().is_int())
      assume(fitsIndex(result.lanes.back()));
  }
  return result;
}

void Evaluator::assumeLoopBounds(BlockArgument counter, const Expr &value) {
  auto loop = dyn_cast<LoopLikeOpInterface>(counter.getOwner()->getParentOp());
  auto plain = dyn_cast_or_null<scf::ForOp>(loop.getOperation());
  if (!loop || (plain && plain.getUnsignedCmp()))
    return;
  SmallVector<Value> counters =
      loop.getLoopInductionVars().value_or(SmallVector<Value>());
  size_t number = llvm::find(counters, counter) - counters.begin();
  auto lows = loop.getLoopLowerBounds(), highs = loop.getLoopUpperBounds();
  auto steps = loop.getLoopSteps();
  if (number == counters.size())
    return;
  if (!lows || !highs || !steps)
    approximated = show(loop->getName());
  if (highs)
    assume(value < scalars(ArrayRef((*highs)[number]))[0]);
  if (!lows || !steps)
    return;
  Exprs bounds = scalars(ArrayRef{(*lows)[number], (*steps)[number]});
  Expr taken = fresh(z3.int_sort());
  assume(taken >= 0 && value >= bounds[0] &&
         value == bounds[0] + taken * bounds[1]);
}

Evaluator::Scope &Evaluator::scopeOf(Block *block) {
  for (Scope &scope : llvm::reverse(scopes))
    if (scope.block == block)
      return scope;
  return scopes.front();
}

const Symbol &Evaluator::get(Value value) {
  Scope &scope = scopeOf(value.getParentBlock());
  const void *key = value.getAsOpaquePointer();
  if (auto found = scope.values.find(key); found != scope.values.end())
    return found->second;

  // A value from outside does not depend on the branch that asks for it.
  llvm::SaveAndRestore always(path,
                              &scope == &scopes.front() ? truth(true) : path);
  llvm::SaveAndRestore unmasked(mask, std::optional<Exprs>());
  Operation *op = value.getDefiningOp();
  if (op && (scope.ops.count(op) || options.looksInto(op))) {
    llvm::SaveAndRestore ownChecks(passes, truth(true));
    llvm::SaveAndRestore ownFailure(unsupported);
    if (const Symbols *results = run(op)) {
      assume(passes);
      return (*results)[cast<OpResult>(value).getResultNumber()];
    }
    approximated = show(op->getName());
  }
  Symbol &input = scope.values[key] = unknown(value.getType());
  inputs.emplace_back(value, input);
  if (auto counter = dyn_cast<BlockArgument>(value);
      counter && value.getType().isIndex())
    assumeLoopBounds(counter, input.scalar());
  return input;
}

Exprs Evaluator::scalars(ValueRange values) {
  Exprs result;
  for (Value value : values)
    result.push_back(scalar(value));
  return result;
}

Exprs Evaluator::scalars(ArrayRef<OpFoldResult> values) {
  Exprs result;
  for (OpFoldResult value : values)
    result.push_back(
        isa<Value>(value)
            ? scalar(cast<Value>(value))
            : integer(cast<IntegerAttr>(cast<Attribute>(value)).getInt()));
  return result;
}

const Symbols *Evaluator::run(Operation *op) {
  Scope &scope = scopeOf(op->getBlock());
  auto [entry, isNew] = scope.ops.try_emplace(op);
  if (isNew)
    entry->second = interpret(op);
  if (!entry->second && unsupported.empty())
    unsupported = show(op->getName());
  return entry->second ? &*entry->second : nullptr;
}

Symbols Evaluator::call(Block &block, const Symbols &arguments,
                        const Expr &condition) {
  llvm::SaveAndRestore narrower(path, path && condition);
  scopes.push_back({&block, {}, {}});
  for (auto [parameter, argument] : llvm::zip(block.getArguments(), arguments))
    scopes.back().values[parameter.getAsOpaquePointer()] = argument;
  for (Operation &op : block.without_terminator())
    run(&op);
  Symbols results;
  for (Value yielded : block.getTerminator()->getOperands())
    results.push_back(get(yielded));
  scopes.pop_back();
  return results;
}

std::optional<Symbols> Evaluator::interpretControl(Operation *op) {
  if (auto assertion = dyn_cast<cf::AssertOp>(op)) {
    check(scalar(assertion.getArg()));
    return Symbols();
  }
  if (auto branch = dyn_cast<scf::IfOp>(op); branch && branch.elseBlock()) {
    Expr condition = scalar(branch.getCondition());
    Symbols taken = call(*branch.thenBlock(), {}, condition);
    return merge(*this, condition, taken,
                 call(*branch.elseBlock(), {}, !condition));
  }
  auto loop = dyn_cast<scf::ForOp>(op);
  if (!loop || getConstantIntValue(loop.getLowerBound()) != 0 ||
      getConstantIntValue(loop.getStep()) != 1 ||
      !loop.getStep().getType().isIndex())
    return std::nullopt;
  Symbols state;
  for (Value initial : loop.getInitArgs())
    state.push_back(get(initial));
  return repeat(scalar(loop.getUpperBound()), state,
                [&](const Expr &step, Symbols carried, const Expr &runs) {
                  carried.insert(carried.begin(), step);
                  return call(*loop.getBody(), carried, runs);
                });
}

Symbols Evaluator::repeat(const Expr &count, Symbols state, Step step) {
  for (int64_t i = 0, steps = stepsFor(count); i < steps; ++i) {
    Expr runs = (integer(i) < count).simplify();
    state = merge(*this, runs, step(integer(i), state, runs), state);
  }
  return state;
}

std::optional<Symbols> Evaluator::interpret(Operation *op) {
  auto isTooLarge = [](Type type) {
    return computeProduct(laneSizes(type)) > (1 << 17);
  };
  if (llvm::any_of(op->getOperandTypes(), isTooLarge) ||
      llvm::any_of(op->getResultTypes(), isTooLarge))
    return std::nullopt;
  for (auto *meaning : {interpretScalar, interpretTensor, interpretShape,
                        interpretVector, interpretTransfer})
    if (std::optional<Symbols> results = meaning(*this, op))
      return results;
  return interpretControl(op);
}

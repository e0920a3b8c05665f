#include "Proofs/Prover.h"

#include "Pipeline/IndexWidth.h"
#include "Proofs/Counterexample.h"
#include "Proofs/Reductions.h"
#include "Proofs/Solver.h"

#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace mlir;
using namespace refold;
using namespace refold::proofs;

StringRef proofs::spell(Outcome outcome) {
  static constexpr StringLiteral names[] = {"proved", "vacuous", "unsupported",
                                            "unknown", "refuted"};
  return names[llvm::to_underlying(outcome)];
}

struct Prover::State {
  State(unsigned seconds, bool buildsReproducers)
      : seconds(seconds), buildsReproducers(buildsReproducers) {
    z3.set_enable_exceptions(false);
  }
  unsigned seconds;
  bool buildsReproducers;
  z3::context z3;
  /// Facts about one element type, which many firings share.
  std::map<std::string, bool> lemmas = {};
};

Prover::Prover(unsigned secondsForEachGoal, bool buildsReproducers)
    : state(std::make_unique<State>(secondsForEachGoal, buildsReproducers)) {}
Prover::~Prover() = default;

/// One try at a proof, with one choice of what to look into.
class Prover::Attempt {
public:
  Attempt(State &state, const Firing &firing, Evaluator::Options options)
      : state(state), firing(firing), z3(state.z3), e(z3, std::move(options)),
        solver(e, state.seconds) {}

  Verdict run(Solver::Effort effort);
  bool mayOverflow = false;

private:
  void compare(const Symbol &before, Value result);
  void compareLane(const Expr &when, const Expr &before, const Expr &after,
                   Type type, const Exprs &index, Value result);
  bool proveLemma(const Expr &lemma);

  State &state;
  const Firing &firing;
  z3::context &z3;
  Evaluator e;
  Solver solver;
  std::vector<Goal> goals;
};

static vector::MultiDimReductionOp reductionOf(Operation *op) {
  auto masking = dyn_cast<vector::MaskOp>(op);
  return dyn_cast_or_null<vector::MultiDimReductionOp>(
      masking ? masking.getMaskableOp() : op);
}

bool Prover::Attempt::proveLemma(const Expr &lemma) {
  auto [entry, isNew] = state.lemmas.try_emplace(lemma.to_string());
  if (isNew)
    entry->second = solver.holdsAlways(lemma);
  return entry->second;
}

void Prover::Attempt::compareLane(const Expr &when, const Expr &before,
                                  const Expr &after, Type type,
                                  const Exprs &index, Value result) {
  vector::MultiDimReductionOp reduction = reductionOf(firing.replaced);
  Expr same = areAlike(before, after, type,
                       reduction && ignoresZeroSign(reduction.getKind()));
  if (e.options.abstracted) {
    bool isOrdered =
        isa<FloatType>(type) && (reduction.getKind() == CombiningKind::ADD ||
                                 reduction.getKind() == CombiningKind::MUL);
    same =
        ReductionComparer(e, !isOrdered || firing.reassociates,
                          [&](const Expr &lemma) { return proveLemma(lemma); })
            .sufficientCondition(before, after);
  }
  goals.push_back({implies(when, same),
                   "the results differ",
                   {before, after},
                   type,
                   index,
                   false,
                   result});
}

void Prover::Attempt::compare(const Symbol &before, Value result) {
  const Symbol &after = e.get(result);
  Type type = result.getType(), index = IndexType::get(type.getContext());
  auto sameSize = [&](const Expr &when, const Expr &dim) {
    Exprs sizes = {before.sizeAt(dim), after.sizeAt(dim)};
    goals.push_back({implies(when, sizes[0] == sizes[1]),
                     "the sizes differ",
                     sizes,
                     index,
                     {dim},
                     false,
                     result,
                     Goal::Aspect::Size});
  };
  Expr when = e.passes;
  if (before.valid) {
    goals.push_back({implies(when, *before.valid == *after.valid),
                     "only one result is valid",
                     {*before.valid, *after.valid},
                     IntegerType::get(type.getContext(), 1),
                     {},
                     false,
                     result,
                     Goal::Aspect::Validity});
    when = when && *before.valid;
  }
  Type element = isa<ShapedType>(type) ? getElementTypeOrSelf(type)
                 : before.valid        ? index
                                       : type;
  std::vector<SmallVector<int64_t>> indices = laneIndices(type);
  for (auto [lane, a, b] : llvm::zip(indices, before.lanes, after.lanes)) {
    Exprs position;
    for (int64_t number : lane)
      position.push_back(e.integer(number));
    compareLane(when, a, b, element, position, result);
  }
  if (!before.atFlat)
    return;

  goals.push_back(
      {implies(when, *before.rank == *after.rank), "the ranks differ"});
  if (before.sizes.size() != after.sizes.size() ||
      !before.rank->simplify().is_numeral()) {
    Expr dim = e.fresh(z3.int_sort());
    sameSize(when && e.inBounds({dim}, {*before.rank}), dim);
    Expr flat = e.fresh(z3.int_sort());
    compareLane(when, before.atFlat(flat), after.atFlat(flat), element, {flat},
                result);
    return;
  }
  Exprs position;
  for (int64_t dim : llvm::seq(llvm::size(before.sizes))) {
    sameSize(when, e.integer(dim));
    position.push_back(e.fresh(z3.int_sort()));
  }
  when = when && e.inBounds(position, before.sizes);
  compareLane(when, e.where(when, [&] { return before.at(position); }),
              e.where(when, [&] { return after.at(position); }), element,
              position, result);
}

Verdict Prover::Attempt::run(Solver::Effort effort) {
  const Symbols *before = e.run(firing.replaced);
  Expr passedBefore = std::exchange(e.passes, e.truth(true));
  for (Operation *op : firing.created)
    if (before && !e.options.created.contains(op->getParentOp()))
      e.run(op);
  if (!e.unsupported.empty())
    return {Outcome::Unsupported, e.unsupported};
  goals.push_back({passedBefore == e.passes,
                   "the two differ in whether their checks pass",
                   {passedBefore, e.passes},
                   IntegerType::get(firing.replaced->getContext(), 1)});
  for (auto [old, value] : llvm::zip(*before, firing.replacement))
    compare(old, value);
  // What is out of bounds has no value to compare, so such faults come first.
  for (const Obligation &obligation : e.obligations)
    goals.insert(goals.begin(), {obligation.condition,
                                 obligation.fault,
                                 {},
                                 {},
                                 {},
                                 obligation.isOverflow});
  // The terms of the new code are right only if it does not overflow.
  std::stable_partition(goals.begin(), goals.end(),
                        [](const Goal &goal) { return goal.isOverflow; });

  if (e.isImplied(e.truth(false)))
    return {Outcome::Vacuous, "the original is never defined"};
  Verdict verdict{Outcome::Proved, "", e.limits};
  z3::expr_vector conditions(z3);
  for (const Goal &goal : goals)
    conditions.push_back(goal.condition);
  if (solver.prove(mk_and(conditions), Solver::Effort::Linear).holds)
    return verdict;
  for (const Goal &goal : goals) {
    Solver::Answer answer = solver.prove(
        goal.condition, goal.isOverflow ? Solver::Effort::Linear : effort);
    if (answer.holds)
      continue;
    mayOverflow = goal.isOverflow;
    if (answer.model && !e.approximated.empty())
      return {Outcome::Unsupported, e.approximated};
    // Another goal may still have a counterexample with smaller numbers.
    if (answer.model && (answer.isSmall || verdict.outcome != Outcome::Refuted))
      verdict = {Outcome::Refuted,
                 describe(e, *answer.model, goal),
                 {},
                 state.buildsReproducers
                     ? buildReproducer(e, *answer.model, goal, firing)
                     : nullptr};
    else if (verdict.outcome != Outcome::Refuted)
      verdict = {Outcome::Unknown,
                 "could not rule out in time that " + goal.fault};
    if (effort != Solver::Effort::Refuting || goal.isOverflow || answer.isSmall)
      break;
  }
  return verdict;
}

static SmallVector<Value> indexOperandsOf(Operation *op) {
  return llvm::filter_to_vector(
      op->getOperands(), [](Value value) { return value.getType().isIndex(); });
}

/// How many ops, other than index arithmetic, lie between each op and a firing.
static DenseMap<Operation *, unsigned> distancesFrom(const Firing &firing) {
  constexpr size_t opLimit = 2000;
  DenseMap<Operation *, unsigned> distances;
  std::deque<std::pair<Operation *, unsigned>> pending = {{firing.replaced, 0}};
  for (Operation *op : firing.created)
    pending.emplace_back(op, 0);
  for (Value value : firing.replacement)
    if (value.getDefiningOp())
      pending.emplace_back(value.getDefiningOp(), 0);
  while (!pending.empty() &&
         distances.size() < opLimit + firing.created.size()) {
    auto [op, distance] = pending.front();
    pending.pop_front();
    if (!distances.try_emplace(op, distance).second)
      continue;
    op->walk([&](Operation *user) {
      SmallVector<Value> operands = user->getOperands();
      // A loop's bounds tell something about its counter.
      for (Value operand : user->getOperands())
        if (auto counter = dyn_cast<BlockArgument>(operand);
            counter && operand.getType().isIndex() &&
            isa<LoopLikeOpInterface>(counter.getOwner()->getParentOp()))
          llvm::append_range(
              operands, indexOperandsOf(counter.getOwner()->getParentOp()));
      for (Value operand : operands) {
        Operation *producer = operand.getDefiningOp();
        // Memory may have changed since an earlier op read it.
        if (!producer || (isa<MemoryEffectOpInterface>(producer) &&
                          !isMemoryEffectFree(producer)))
          continue;
        if (producer->hasTrait<OpTrait::ConstantLike>())
          pending.emplace_front(producer, 0);
        else if (operand.getType().isIndex())
          pending.emplace_front(producer, distance);
        else
          pending.emplace_back(producer, distance + 1);
      }
    });
  }
  return distances;
}

Verdict Prover::prove(const Firing &firing) {
  if (unsigned bits = statedIndexWidth(firing.replaced).value_or(64);
      bits != 64)
    return {Outcome::Unsupported,
            "an index of " + std::to_string(bits) + " bits"};
  DenseMap<Operation *, unsigned> distances = distancesFrom(firing);
  unsigned farthest = *llvm::max_element(llvm::make_second_range(distances));
  vector::MultiDimReductionOp reduction = reductionOf(firing.replaced);

  auto attempt = [&](unsigned depth, bool isAbstract, Solver::Effort effort) {
    Evaluator::Options options;
    options.created.insert_range(firing.created);
    options.looksInto = [&, depth](Operation *op) {
      return distances.lookup_or(op, UINT_MAX) <= depth;
    };
    options.hidesBits = effort == Solver::Effort::Linear;
    if (isAbstract)
      options.abstracted = {reduction.getKind(),
                            getElementTypeOrSelf(reduction.getType())};
    Attempt strict(*state, firing, options);
    Verdict verdict = strict.run(effort);
    if (!strict.mayOverflow)
      return verdict;
    options.wraps = true;
    verdict = Attempt(*state, firing, options).run(effort);
    if (verdict.outcome == Outcome::Proved)
      verdict.limits.insert("index arithmetic that may wrap, harmlessly");
    return verdict;
  };

  // The less that is known about the operands, the simpler the proof. So look
  // further only where it fails, and trust a counterexample only at the end.
  for (unsigned depth = 1; depth < 2 * std::max(farthest, 1U); depth *= 2) {
    Verdict verdict = attempt(depth, bool(reduction), Solver::Effort::Linear);
    if (verdict.outcome <= Outcome::Vacuous)
      return verdict;
  }
  return attempt(farthest, /*isAbstract=*/false, Solver::Effort::Refuting);
}

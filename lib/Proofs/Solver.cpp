#include "Proofs/Solver.h"

#include "Proofs/Numbers.h"

#include "mlir/IR/TypeUtilities.h"

#include <condition_variable>
#include <random>

using namespace mlir;
using namespace refold;
using namespace refold::proofs;
using Answer = Solver::Answer;

static constexpr unsigned methodCount = 4;
/// For a query that only might find a counterexample, or a nicer one.
static constexpr Milliseconds quick(500);

Alarm::Alarm(Clock::time_point deadline, std::function<void()> ring)
    : thread([deadline, ring = std::move(ring)](const std::stop_token &stop) {
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any stopped;
        for (Clock::time_point next = deadline; !stopped.wait_until(
                 lock, stop, next, [&] { return stop.stop_requested(); });
             next = Clock::now() + Milliseconds(10))
          ring();
      }) {}

/// For goals with no numbers in them, only bits and floats.
static z3::solver bitSolver(z3::context &z3) {
  auto tactic = [&](const char *name) { return z3::tactic(z3, name); };
  return (tactic("simplify") & tactic("propagate-values") &
          tactic("solve-eqs") & tactic("fpa2bv") & tactic("simplify") &
          tactic("ackermannize_bv") &
          cond(z3::probe(z3, "is-qfbv"), tactic("qfbv"), tactic("smt")))
      .mk_solver();
}

static z3::solver multiplyingOut(z3::context &z3, const z3::params &settings) {
  z3::params sums(z3);
  sums.set("som", true);
  sums.set("som_blowup", 1000U);
  auto tactic = [&](const char *name) { return z3::tactic(z3, name); };
  return (tactic("propagate-values") & tactic("solve-eqs") &
          with(tactic("simplify"), sums) & with(tactic("smt"), settings))
      .mk_solver();
}

static z3::params linearSettings(z3::context &z3) {
  z3::params linear(z3);
  linear.set("arith.solver", 2U);
  linear.set("arith.nl", false);
  return linear;
}

static z3::solver linearSolver(z3::context &z3) {
  return multiplyingOut(z3, linearSettings(z3));
}

/// Z3's methods for products of unknowns each stall on goals that another
/// settles at once.
static z3::solver solverFor(z3::context &z3, unsigned round) {
  z3::params settings(z3);
  settings.set("arith.solver", round % 2 ? 2U : 6U);
  settings.set("random_seed", round);
  if (round % methodCount < 2)
    return multiplyingOut(z3, settings);
  return (z3::tactic(z3, "simplify") & with(z3::tactic(z3, "smt"), settings))
      .mk_solver();
}

/// Leaves Ctrl-C to end the process. Z3 would take it to end just this query,
/// with a handler that is not safe across threads.
static z3::check_result run(z3::solver &solver, const Exprs &facts) {
  for (const Expr &fact : facts)
    solver.add(fact);
  solver.set("ctrl_c", false);
  return solver.check();
}

static z3::check_result runUntil(z3::solver &solver, const Exprs &facts,
                                 Clock::time_point deadline) {
  if (Clock::now() >= deadline)
    return z3::unknown;
  Alarm alarm(deadline, [&] { Z3_solver_interrupt(solver.ctx(), solver); });
  return run(solver, facts);
}

z3::solver proofs::incrementalSolver(z3::context &z3) {
  z3::solver solver(z3, z3::solver::simple());
  z3::params settings = linearSettings(z3);
  settings.set("rlimit", 20000U);
  settings.set("ctrl_c", false);
  solver.set(settings);
  return solver;
}

bool proofs::areContradictory(z3::context &z3, const Exprs &facts) {
  z3::solver solver = linearSolver(z3);
  solver.set("rlimit", 50000U);
  return run(solver, facts) == z3::unsat;
}

bool proofs::holdsAlways(const Expr &lemma, Clock::time_point deadline) {
  z3::solver solver = bitSolver(lemma.ctx());
  return runUntil(solver, {!lemma}, deadline) == z3::unsat;
}

std::optional<z3::model> proofs::modelOf(z3::context &z3, const Exprs &facts) {
  z3::solver solver(z3);
  if (run(solver, facts) != z3::sat)
    return std::nullopt;
  return solver.get_model();
}

Solver::Solver(Evaluator &e) : e(e), goals(e.goals) {
  // The terms of the new code are right only if it does not overflow, and what
  // is undefined has no value to compare. So such faults come first.
  llvm::stable_sort(goals, [](const Goal &a, const Goal &b) {
    auto rank = [](const Goal &goal) {
      return goal.aspect == Goal::Aspect::Overflow ? 0
             : goal.values.empty()                 ? 1
                                                   : 2;
    };
    return rank(a) < rank(b);
  });
  llvm::erase_if(goals,
                 [](const Goal &goal) { return goal.condition.is_true(); });
}

z3::check_result Solver::check(const Exprs &facts, z3::solver solver,
                               Milliseconds limit) {
  z3::check_result result = runUntil(
      solver, facts, std::min(Clock::now() + limit, e.options.deadline));
  if (result != z3::sat)
    return result;
  Z3_model found = Z3_solver_get_model(e.z3, solver);
  if (!found)
    return z3::unknown;
  z3::model candidate(e.z3, found);
  if (!valueOf(candidate, allOf(e.z3, facts)).is_true())
    return z3::unknown;
  model.emplace(candidate);
  return result;
}

Exprs Solver::failure() const {
  Exprs conditions, facts = e.assumptions;
  for (const Goal &goal : goals)
    conditions.push_back(goal.condition);
  facts.emplace_back(!allOf(e.z3, conditions));
  return facts;
}

const Goal &Solver::getGoal() const {
  auto failed = llvm::find_if(goals, [&](const Goal &goal) {
    return !model || valueOf(*model, goal.condition).is_false();
  });
  return failed == goals.end() ? goals.front() : *failed;
}

Answer Solver::solveLinearly(Milliseconds limit) {
  Exprs facts = goals.empty() ? Exprs() : failure();
  z3::solver solver = linearSolver(e.z3);
  if (!goals.empty() && !simplified(facts.back()).is_false() &&
      runUntil(solver, facts,
               std::min(Clock::now() + limit, e.options.deadline)) != z3::unsat)
    return Answer::Open;
  goals.clear();
  return Answer::Holds;
}

Answer Solver::solve(unsigned round) {
  Milliseconds limit(50U << std::min(round / methodCount, 16U));
  if (round == 0)
    forEachPart(allOf(e.z3, failure()),
                [&](const Expr &part) { hasNumbers |= part.is_int(); });
  // Bits have two methods, and the second is mostly the better by far.
  if (!hasNumbers && round % methodCount > 1)
    return Answer::Open;
  bool usesBitSolver = !hasNumbers && round % methodCount == 1;
  limit *= usesBitSolver ? 6 : 1;
  // A long list of goals that all stall must not use up the time.
  Clock::time_point end = Clock::now() + 4 * limit;
  size_t open = 0;
  while (open < goals.size() && (open == 0 || Clock::now() < end)) {
    Exprs facts = e.assumptions;
    facts.emplace_back(!goals[open].condition);
    z3::solver linear = linearSolver(e.z3);
    z3::check_result result =
        hasNumbers && round % methodCount == 0 &&
                runUntil(linear, facts,
                         std::min(Clock::now() + limit, e.options.deadline)) ==
                    z3::unsat
            ? z3::unsat
            : check(facts,
                    usesBitSolver ? bitSolver(e.z3) : solverFor(e.z3, round),
                    limit);
    if (result == z3::sat)
      return Answer::Fails;
    if (result == z3::unsat)
      goals.erase(goals.begin() + static_cast<ptrdiff_t>(open));
    else
      ++open;
  }
  return goals.empty() ? Answer::Holds : Answer::Open;
}

/// That no input is poison, and no number further from 0 than `limit`.
Exprs Solver::plainness(int64_t limit) const {
  Exprs facts, numbers;
  for (const auto &[value, symbol] : e.inputs) {
    llvm::append_range(numbers, symbol.sizes);
    if (symbol.rank)
      numbers.push_back(*symbol.rank);
  }
  for (const auto &[lane, type] : e.inputLanes()) {
    facts.push_back(negated(lane.poison));
    numbers.push_back(lane.value);
  }
  for (const Expr &number : numbers)
    if (number.is_int() && !number.is_numeral())
      facts.emplace_back(e.integer(-limit) <= number &&
                         number <= e.integer(limit));
  return facts;
}

/// Ordinary values at first, and later those at the edges as well.
static APInt guessBits(Type type, unsigned width, bool mayBeEdge, bool isExact,
                       std::mt19937_64 &random) {
  if (isExact && isa<FloatType>(type))
    return FloatAttr::get(type, exactFloats[random() % std::size(exactFloats)])
        .getValue()
        .bitcastToAPInt();
  auto real = dyn_cast<FloatType>(type);
  bool isEdge = mayBeEdge && random() % 4 == 0;
  if (!real) {
    std::array edges = {
        APInt(width, 0), APInt(width, 1), APInt::getAllOnes(width),
        APInt::getSignedMinValue(width), APInt::getSignedMaxValue(width)};
    // An even number in each lane would make a long product 0.
    return isEdge ? edges[random() % edges.size()]
                  : APInt(64, random() | !mayBeEdge).zextOrTrunc(width);
  }
  using Limits = std::numeric_limits<double>;
  std::array edges = {0.0, 0.0, Limits::infinity(), Limits::quiet_NaN()};
  double number =
      isEdge ? edges[random() % edges.size()]
             : std::exp2(std::uniform_real_distribution(-1.0, 1.0)(random));
  APFloat value(random() % 2 ? number : -number);
  bool isInexact = false;
  value.convert(real.getFloatSemantics(), APFloat::rmNearestTiesToEven,
                &isInexact);
  return value.bitcastToAPInt();
}

Answer Solver::guess(unsigned first, unsigned count) {
  for (unsigned number : llvm::seq(first, first + count)) {
    std::mt19937_64 random(number);
    Exprs facts = failure();
    llvm::append_range(facts, plainness(number % 2 ? 64 : 8));
    size_t unguessed = facts.size();
    DenseSet<unsigned> seen;
    for (const auto &[lane, type] : e.inputLanes()) {
      bool isRead = lane.value.num_args() != 0;
      if (!seen.insert(lane.value.id()).second ||
          (isRead && !isa<FloatType>(type)))
        continue;
      if (lane.value.is_bv())
        facts.emplace_back(
            lane.value ==
            bitsConstant(e.z3, guessBits(type, e.widthOf(type), number >= 2,
                                         e.isRestricted, random)));
      else if (lane.value.is_bool())
        facts.emplace_back(lane.value == e.truth(random() % 4 != 0));
      else if (number % 2)
        facts.emplace_back(lane.value ==
                           e.integer(static_cast<int64_t>(random() % 9)));
    }
    if (check(facts, solverFor(e.z3, 0), quick) == z3::sat)
      return Answer::Fails;
    if (facts.size() == unguessed)
      break;
  }
  return Answer::Open;
}

void Solver::countElementsUp(Exprs facts) {
  constexpr int64_t elementLimit = 64;
  int64_t next = 1;
  for (const auto &[value, symbol] : std::vector(e.inputs)) {
    Type type = getElementTypeOrSelf(value.getType());
    int64_t count = 0;
    if (!symbol.atFlat || !type.isIntOrFloat() || type.isInteger(1) ||
        !valueOf(*model, *symbol.count).is_numeral_i64(count))
      continue;
    for (const Expr &size : symbol.sizes)
      facts.emplace_back(size == valueOf(*model, size));
    for (int64_t i : llvm::seq(std::clamp<int64_t>(count, 0, elementLimit))) {
      Attribute number =
          isa<FloatType>(type)
              ? Attribute(FloatAttr::get(type, static_cast<double>(next)))
              : IntegerAttr::get(type,
                                 APInt(64, next).zextOrTrunc(e.widthOf(type)));
      Lane element = symbol.atFlat(e.integer(i));
      facts.emplace_back(element.value == constantOf(e, number, type) &&
                         !element.poison);
      ++next;
    }
  }
  if (next > 1)
    check(facts, solverFor(e.z3, 0), quick);
}

void Solver::shrink() {
  // Solving for many bits again would take long, so they stay as they are.
  constexpr size_t freeLaneLimit = 16;
  Exprs known = failure();
  std::vector<std::pair<Lane, Type>> lanes = e.inputLanes();
  for (const auto &[lane, type] : lanes)
    if (lanes.size() > freeLaneLimit && lane.value.num_args() == 0 &&
        !lane.value.is_int())
      known.emplace_back(lane.value == valueOf(*model, lane.value));
  for (int64_t limit : {3, 8, 64, 1 << 12, 1 << 21}) {
    Exprs facts = known;
    llvm::append_range(facts, plainness(limit));
    if (check(facts, solverFor(e.z3, 0), quick) == z3::sat)
      return countElementsUp(facts);
  }
}

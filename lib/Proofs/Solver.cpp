#include "Proofs/Solver.h"

#include "mlir/IR/TypeUtilities.h"

#include <future>
#include <random>

using namespace mlir;
using namespace refold::proofs;

static constexpr unsigned strategyCount = 4;
/// Milliseconds for a query that only makes a counterexample nicer.
static constexpr unsigned quick = 1000;

/// Z3's methods for products of unknowns each stall on goals that another
/// settles at once.
static z3::solver solverFor(z3::context &z3, unsigned strategy) {
  auto tactic = [&](const char *name) { return z3::tactic(z3, name); };
  z3::params expand(z3), smt(z3);
  expand.set("som", true);
  smt.set("arith.solver", strategy % 2 ? 2U : 6U);
  smt.set("random_seed", strategy);
  z3::tactic prepare = tactic("simplify") & tactic("propagate-values") &
                       tactic("solve-eqs") & with(tactic("simplify"), expand);
  if (strategy % strategyCount >= 2)
    prepare = tactic("simplify");
  return (prepare & with(tactic("smt"), smt)).mk_solver();
}

z3::check_result Solver::check(const Exprs &facts, z3::solver solver,
                               unsigned timeLimit,
                               std::optional<z3::model> *model) {
  for (const Expr &fact : facts)
    solver.add(fact);
  // Z3's own timers can deadlock when several threads use them.
  std::promise<void> finished;
  std::thread watchdog([&, done = finished.get_future()] {
    for (std::chrono::milliseconds wait(timeLimit);
         done.wait_for(wait) == std::future_status::timeout;
         wait = std::chrono::milliseconds(10))
      Z3_solver_interrupt(e.z3, solver);
  });
  z3::check_result result = checkInterruptibly(solver);
  finished.set_value();
  watchdog.join();
  if (result == z3::sat && model)
    *model = solver.get_model();
  return result;
}

std::optional<z3::model> Solver::findSmallModel(const Exprs &facts) {
  Exprs numbers, lanes;
  for (const auto &[value, symbol] : e.inputs) {
    llvm::append_range(numbers, symbol.sizes);
    for (const Expr &lane : symbol.lanes)
      (lane.is_int() ? numbers : lanes).push_back(lane);
  }
  llvm::erase_if(numbers,
                 [](const Expr &number) { return number.is_numeral(); });
  llvm::erase_if(lanes, [](const Expr &lane) {
    return !lane.is_bv() || lane.get_sort().bv_size() > 64;
  });

  std::optional<z3::model> model;
  // Guessing beats solving for the bits of floats. These are moderate in each
  // format.
  std::mt19937_64 random(1);
  for (int guess = 0; guess < 16 && !lanes.empty(); ++guess) {
    Exprs guessed = facts;
    for (const Expr &lane : lanes) {
      unsigned width = lane.get_sort().bv_size();
      uint64_t bits = ((random() & 0x87FFFFFFFFFFFFFF) | 0x4000000000000000) >>
                      (64 - width);
      guessed.push_back(lane == e.z3.bv_val(bits, width));
    }
    for (const Expr &number : numbers)
      guessed.push_back(-8 <= number && number <= 8);
    if (check(guessed, solverFor(e.z3, 0), quick, &model) == z3::sat)
      return model;
  }
  for (int limit : {3, 8, 64, 1 << 12, 1 << 21}) {
    Exprs bounded = facts;
    for (const Expr &number : numbers)
      bounded.push_back(-limit <= number && number <= limit);
    if (check(bounded, solverFor(e.z3, 0), quick, &model) == z3::sat ||
        numbers.empty())
      return model ? std::optional(withPlainElements(bounded, *model)) : model;
  }
  return model;
}

z3::model Solver::withPlainElements(Exprs facts, const z3::model &model) {
  constexpr int64_t elementLimit = 64;
  int64_t next = 1;
  for (const auto &[value, symbol] : std::vector(e.inputs)) {
    Type type = getElementTypeOrSelf(value.getType());
    int64_t count = 0;
    if (!symbol.atFlat || !type.isIntOrFloat() || type.isInteger(1) ||
        !model.eval(e.product(symbol.sizes), true).is_numeral_i64(count))
      continue;
    for (const Expr &size : symbol.sizes)
      facts.push_back(size == model.eval(size, true));
    for (int64_t i : llvm::seq(std::min(count, elementLimit))) {
      Attribute number =
          isa<FloatType>(type)
              ? Attribute(FloatAttr::get(type, static_cast<double>(next)))
              : IntegerAttr::get(type, APInt(64, next).zextOrTrunc(
                                           type.getIntOrFloatBitWidth()));
      facts.push_back(symbol.atFlat(e.integer(i)) ==
                      constantOf(e, number, type));
      ++next;
    }
  }
  std::optional<z3::model> plain;
  if (next > 1)
    check(facts, solverFor(e.z3, 0), quick, &plain);
  return plain.value_or(model);
}

Solver::Answer Solver::prove(const Expr &goal, Effort effort) {
  z3::params sorted(e.z3);
  sorted.set("bv_sort_ac", true);
  if (goal.simplify().simplify(sorted).simplify(sorted).is_true())
    return {true};
  Exprs facts = e.assumptions;
  facts.push_back(!goal);
  if (milliseconds != 0 &&
      check(facts, linearSolver(e.z3), milliseconds / 2) == z3::unsat)
    return {true};
  if (effort == Effort::Linear)
    return {false};
  std::optional<z3::model> model, small;
  // Rounds of doubling length, which together take the time that is allowed.
  unsigned spent = 0;
  for (unsigned round = 0; spent < milliseconds && !model; ++round) {
    unsigned slice = std::min(50U << std::min(round / strategyCount, 16U),
                              milliseconds - spent);
    spent += slice;
    if (check(facts, solverFor(e.z3, round), slice, &model) == z3::unsat)
      return {true};
    if (round == strategyCount && !model)
      small = findSmallModel(facts);
    if (small)
      return {false, small, true};
  }
  if (!model)
    return {false};
  small = findSmallModel(facts);
  return {false, small ? small : model, small.has_value()};
}

bool Solver::holdsAlways(const Expr &lemma) {
  z3::tactic toBits = z3::tactic(e.z3, "simplify");
  for (const char *name : {"fpa2bv", "simplify", "bit-blast", "smt"})
    toBits = toBits & z3::tactic(e.z3, name);
  return check({!lemma}, toBits.mk_solver(), milliseconds) == z3::unsat;
}

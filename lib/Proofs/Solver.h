// Asks Z3 whether goals follow from an evaluator's assumptions.

#ifndef REFOLD_PROOFS_SOLVER_H
#define REFOLD_PROOFS_SOLVER_H

#include "Proofs/Evaluator.h"

#include <thread>

namespace refold::proofs {

using Milliseconds = std::chrono::milliseconds;

/// From a deadline on, keeps calling `ring` until it is destroyed. Z3's own
/// timers can deadlock when several threads use them.
class Alarm {
public:
  Alarm(Clock::time_point deadline, std::function<void()> ring);

private:
  std::jthread thread;
};

// These two use only linear arithmetic, and stop after a fixed number of steps,
// so that every run decides alike.
z3::solver incrementalSolver(z3::context &z3);
bool areContradictory(z3::context &z3, const Exprs &facts);
/// Whether `lemma`, about bits and floats, holds for all values.
bool holdsAlways(const Expr &lemma, Clock::time_point deadline);
/// A model of `facts`, however long that takes.
std::optional<z3::model> modelOf(z3::context &z3, const Exprs &facts);

class Solver {
public:
  enum class Answer : uint8_t { Holds, Fails, Open };
  explicit Solver(Evaluator &e);

  /// Takes each product of unknowns as one more unknown. Never `Fails`.
  Answer solveLinearly(Milliseconds limit);
  /// Tries each goal that is left with another method, and for longer in later
  /// rounds.
  Answer solve(unsigned round);
  /// Looks for a counterexample with small numbers and guessed bits.
  Answer guess(unsigned first, unsigned count);

  /// Once a goal fails: makes the counterexample easier to read.
  void shrink();
  const z3::model &getModel() const { return *model; }
  /// The first goal that is open, or that fails in the model.
  const Goal &getGoal() const;

private:
  z3::check_result check(const Exprs &facts, z3::solver solver,
                         Milliseconds limit);
  /// That the assumptions hold and some goal does not.
  Exprs failure() const;
  Exprs plainness(int64_t limit) const;
  void countElementsUp(Exprs facts);

  Evaluator &e;
  std::vector<Goal> goals;
  bool hasNumbers = false;
  std::optional<z3::model> model;
};

} // namespace refold::proofs

#endif // REFOLD_PROOFS_SOLVER_H

// Asks Z3 whether a goal follows from an evaluator's assumptions.

#ifndef REFOLD_PROOFS_SOLVER_H
#define REFOLD_PROOFS_SOLVER_H

#include "Proofs/Evaluator.h"

namespace refold::proofs {

class Solver {
public:
  struct Answer {
    bool holds;
    /// A counterexample, as small as one could be found.
    std::optional<z3::model> model = {};
    bool isSmall = false;
  };

  Solver(Evaluator &e, unsigned seconds) : e(e), milliseconds(seconds * 1000) {}

  enum class Effort : uint8_t { Linear, Refuting };
  Answer prove(const Expr &goal, Effort effort);
  /// Without the assumptions.
  bool holdsAlways(const Expr &lemma);

private:
  z3::check_result check(const Exprs &facts, z3::solver solver,
                         unsigned timeLimit,
                         std::optional<z3::model> *model = nullptr);
  std::optional<z3::model> findSmallModel(const Exprs &facts);
  /// `model` with the elements of its tensors counting up, if that is one too.
  z3::model withPlainElements(Exprs facts, const z3::model &model);

  Evaluator &e;
  unsigned milliseconds;
};

} // namespace refold::proofs

#endif // REFOLD_PROOFS_SOLVER_H

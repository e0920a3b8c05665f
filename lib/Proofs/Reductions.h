// Shows that two reductions agree by comparing which lanes reach the result,
// and in what order, instead of by reasoning about the bits of each step.

#ifndef REFOLD_PROOFS_REDUCTIONS_H
#define REFOLD_PROOFS_REDUCTIONS_H

#include "Proofs/Evaluator.h"

namespace refold::proofs {

class ReductionComparer {
public:
  /// `proveLemma` shows that a closed statement holds for all values.
  ReductionComparer(Evaluator &e, bool mayReorder,
                    std::function<bool(const Expr &)> proveLemma);

  /// A condition under which the two are equal: false if none is found.
  Expr sufficientCondition(const Expr &before, const Expr &after);

private:
  /// A value that is combined in where its guard holds.
  struct Leaf {
    Expr value, guard;
  };
  using Leaves = std::vector<Leaf>;

  void flatten(Expr term, const Expr &guard, Leaves &leaves);
  bool flattenChoice(const Expr &choice, const Expr &guard, Leaves &leaves);
  Expr asCombination(const Expr &term);
  static void dropRepeats(Leaves &leaves);
  bool isTotal(const Expr &term) const;
  Expr narrowed(const Expr &wide);
  bool isNeutral(const Expr &term);
  bool agreeOnKeys(const Leaves &before, const Expr &after);
  Expr alike(const Expr &a, const Expr &b) const;

  Evaluator &e;
  CombiningKind kind;
  mlir::Type type;
  z3::func_decl combine;
  /// The accumulator of the original.
  std::optional<Expr> start;
  bool mayReorder;
  std::function<bool(const Expr &)> proveLemma;
};

/// Whether a kind may give either zero where its operands hold both.
inline bool ignoresZeroSign(CombiningKind kind) {
  return kind == CombiningKind::MINNUMF || kind == CombiningKind::MAXNUMF;
}

} // namespace refold::proofs

#endif // REFOLD_PROOFS_REDUCTIONS_H

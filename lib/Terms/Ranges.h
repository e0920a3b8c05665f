// What is true of indices on every run, beyond what folds to a constant.
//
// MLIR's `ValueBounds` knows loops, affine ops and any op with its interface.
// It also takes arithmetic never to wrap, and lets what holds inside a region
// leak out of it, so it is led only through the ops for which it is right.

#ifndef REFOLD_TERMS_RANGES_H
#define REFOLD_TERMS_RANGES_H

#include "refold/Term.h"

namespace refold {

class Ranges {
public:
  explicit Ranges(const Planner &planner) : planner(planner) {}

  /// The truth value that `condition` has on every run, if that is known.
  std::optional<bool> decide(Term condition) {
    if (condition.isLiteral())
      return !condition.is(0);
    return decide(condition, /*depth=*/6);
  }

  /// To be called before `op` is erased.
  void forget(mlir::Operation *op);
  void clear() {
    bounded.clear();
    lastScope = {};
  }

private:
  /// From `low` to `high`, both included.
  struct Interval {
    int64_t low, high;
  };

  std::optional<bool> decide(Term condition, unsigned depth);
  std::optional<bool> decideComparison(Term condition);
  std::optional<bool> isLess(Term a, Term b);
  bool differsByAtMost(Term a, Term b, int64_t difference);

  Interval everyIndex();
  Interval intervalOf(Term index, unsigned depth = 5);
  /// Unset unless `index` is arithmetic that does not wrap.
  std::optional<Interval> intervalOfArithmetic(Term index, unsigned depth);
  Interval intervalByValueBounds(mlir::Value index);
  /// What `ValueBounds` finds for a value or one of its variables.
  template <typename Subject>
  std::optional<int64_t> boundOf(const Subject &subject, bool isUpper);
  bool isModelledRightly(mlir::Value value);

  const Planner &planner;
  llvm::DenseMap<mlir::Value, Interval> bounded;
  /// The op around the last site, and `everyIndex` within it.
  std::pair<mlir::Operation *, Interval> lastScope = {};
};

} // namespace refold

#endif // REFOLD_TERMS_RANGES_H

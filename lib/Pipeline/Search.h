// Searches along the uses and definitions of values. Each has a bound, so that
// an op of a long chain costs a constant. Past it, a caller assumes the worst.

#ifndef REFOLD_PIPELINE_SEARCH_H
#define REFOLD_PIPELINE_SEARCH_H

#include "mlir/IR/Operation.h"
#include "llvm/ADT/SetVector.h"

namespace refold {

/// The longer bound only ends a circle, which a graph region may hold.
constexpr unsigned shortWalk = 256, longWalk = 1 << 16;

/// The value at which `step` first gives null; null if that lies too far.
template <typename Step>
mlir::Value followBack(mlir::Value value, Step step,
                       unsigned limit = shortWalk) {
  for (; limit != 0; --limit) {
    mlir::Value earlier = step(value);
    if (!earlier)
      return value;
    value = earlier;
  }
  return {};
}

/// The same, through the first operand of each op that `isSkipped`.
template <typename Test>
mlir::Value skipBack(mlir::Value value, Test isSkipped,
                     unsigned limit = shortWalk) {
  auto step = [&](mlir::Value result) {
    mlir::Operation *op = result.getDefiningOp();
    return op && isSkipped(op) ? op->getOperand(0) : mlir::Value();
  };
  return followBack(value, step, limit);
}

/// The values that a search has reached.
using Reached = llvm::SmallSetVector<mlir::Value, 8>;

/// Whether `test(use, reached)` holds for a use of `start`, or of a value that
/// it adds to `reached`. No answer if there are too many.
template <typename Test>
std::optional<bool> findUse(mlir::Value start, Test test) {
  unsigned usesLeft = 128;
  Reached reached;
  reached.insert(start);
  for (size_t i = 0; i < reached.size(); ++i) {
    for (mlir::OpOperand &use : reached[i].getUses()) {
      // A rewrite has to visit the uses of what it replaces anyway.
      if (i != 0 && usesLeft-- == 0)
        return std::nullopt;
      if (test(use, reached))
        return true;
    }
  }
  return false;
}

} // namespace refold

#endif // REFOLD_PIPELINE_SEARCH_H

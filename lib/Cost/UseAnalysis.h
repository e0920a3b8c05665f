// Estimates of what views cost and how much of them is read.
//
// Results are cached, so that a view with many readers is measured once. They
// may go stale, which can change whether a rule pays but never what it
// computes.

#ifndef REFOLD_COST_USEANALYSIS_H
#define REFOLD_COST_USEANALYSIS_H

#include "mlir/IR/Operation.h"

namespace refold {

class UseAnalysis {
public:
  /// Stands for "unknown, or too many to count".
  static constexpr int64_t unbounded = int64_t(1) << 40;

  /// The nearest view at or behind `tensor` that bufferization copies, or null.
  static mlir::Value copyBehind(mlir::Value tensor);
  /// How many elements are read each time `tensor` is computed.
  int64_t reads(mlir::Value tensor);
  /// Whether a 1-D tensor has one reader, which reads no element twice.
  static bool isSweptOnce(mlir::Value tensor);
  /// How many branches a read of `tensor` has once it skips every view.
  int64_t branches(mlir::Value tensor);
  /// How many of those branches lie within each other, at most.
  int64_t tests(mlir::Value tensor);
  /// Whether over `limit` uses come after `view`, and over `limit` before it.
  static bool isCrowded(mlir::Value view, size_t limit);
  /// As `isInVectorizableBody`.
  bool isVectorizable(mlir::Operation *op);

  void forget(mlir::Operation *op);
  void clear();

private:
  llvm::DenseMap<mlir::Value, int64_t> readCounts, branchCounts, testCounts;
  llvm::DenseMap<mlir::Operation *, bool> vectorizable;
};

/// How many elements materialising a view writes, with a modest guess for each
/// dynamic size.
int64_t copiedElements(mlir::Value view);

} // namespace refold

#endif // REFOLD_COST_USEANALYSIS_H

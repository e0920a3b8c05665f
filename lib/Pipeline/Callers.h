// What a function cannot see of itself: what other functions hand it, what they
// do to what it hands them, and where it may be inlined.

#ifndef REFOLD_PIPELINE_CALLERS_H
#define REFOLD_PIPELINE_CALLERS_H

#include "Pipeline/CallGraph.h"

#include <map>

namespace refold {

/// The nearest isolated op around `op`, or else the outermost.
mlir::Operation *functionAround(mlir::Operation *op);

/// What a value may be, or come from, in the function that hands it over.
enum class Origin : uint8_t {
  Memref,
  StridedWindow,
  Expand,
  /// A cast of a tensor of rank 0.
  RankZero,
  VectorWrite,
  VectorRead,
  TruncatingCast,
  /// An index that is 0, or any constant tensor.
  Constant,

  // Assumed out of sight, the rest would leave nearly every read of an
  // argument.
  Permutation,
  /// A tensor that `movesIntoReads`, and whose input may change.
  LateInput,
  /// A tensor that one call passes twice, or with a view of it.
  Twin,
  /// A tensor that its own function writes in place.
  Updated,
};

/// What a value may be used as in the function that it is handed to.
enum class Fate : uint8_t {
  Gathered,
  ReadAsScalar,
  ReadAsVector,
  /// It is an input of an op that fusion may merge with its producer.
  Fused,
  Misfolded,
  Masked,
  /// It is an index of a transfer that `onlySeemsToCoverAll`.
  DoubtfulIndex,
  CastOrWritten,
  /// It is the tensor of a write that `onlySeemsToWriteAll`.
  FaultyWrite,
};

class Callers {
public:
  /// With no `target`, no caller is in sight. Other functions may be changing
  /// on other threads by the time of a question, so all is looked up here.
  explicit Callers(mlir::Operation *target = nullptr);

  /// False for any value but a function's argument or a call's result.
  bool mayComeFrom(Origin origin, mlir::Value value) const;
  /// False for any use but a call's operand or a returned value.
  bool mayLeadTo(Fate fate, mlir::OpOperand &use) const;
  bool mayRunInLinalgBody(mlir::Operation *function) const;
  /// Whether `op` is in a function that hands a `!shape` value to or from
  /// another.
  bool isAmidShapeCalls(mlir::Operation *op) const;

private:
  bool isInSight(mlir::Operation *op) const {
    return module && module->isProperAncestor(op);
  }

  mlir::Operation *module = nullptr;
  std::map<Origin, llvm::DenseSet<mlir::Value>> origins;
  std::map<Fate, llvm::DenseSet<Port>> fates;
  llvm::DenseSet<mlir::Operation *> calledInBodies, handingOnShapes;
};

} // namespace refold

#endif // REFOLD_PIPELINE_CALLERS_H

#ifndef REFOLD_PIPELINE_BUILTREWRITE_H
#define REFOLD_PIPELINE_BUILTREWRITE_H

#include "Pipeline/TensorUses.h"

namespace refold {

/// A tensor that a rewrite uses, and that its root did not use alike.
struct UsedTensor {
  mlir::Value tensor;
  /// The result of the matched op that used it, or else the tensor itself: up
  /// to there, the program kept its elements.
  mlir::Value view;
  /// The use by that op, if any.
  mlir::OpOperand *skipped;
  /// The most that the replacement does to it.
  TensorUse use;
  /// The rewrite skips a write, to this tensor or another.
  bool outlastsWrite = false;

  /// A read moves past one point. The others last for the rest of the function:
  /// the replacement has uses, and a write goes only with its last reader.
  bool isBrief() const { return !isHandedOn() && !outlastsWrite; }
  bool isHandedOn() const { return use > TensorUse::Read; }
  bool skipsWrite() const {
    return skipped && classify(*skipped) == TensorUse::Write;
  }
};

/// A rewrite that is built, and has yet to take the place of its root.
struct BuiltRewrite {
  mlir::Operation *root;
  /// The root, or the `vector.mask` around it.
  mlir::Operation *anchor;
  /// The producers that the rule matched, from the root outwards.
  llvm::ArrayRef<mlir::Operation *> matched;
  llvm::ArrayRef<mlir::Operation *> created;
  llvm::ArrayRef<mlir::Value> replacement;

  llvm::SmallVector<UsedTensor, 2> sources() const;
  /// Whether it gives no tensor but a list of scalars, and builds no transfer
  /// and no slice.
  bool onlyReadsScalars() const;
  /// Stock MLIR may have no way to compile such a root if it stays.
  bool lowersShapeOp() const;
  /// Whether all matched ops that give a tensor are of a kind.
  bool skipsOnly(llvm::function_ref<bool(mlir::Operation *)> isOfKind) const;
};

} // namespace refold

#endif // REFOLD_PIPELINE_BUILTREWRITE_H

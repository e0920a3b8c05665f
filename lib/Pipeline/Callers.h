// What a function cannot see of itself: what its callers pass in, and where it
// may be inlined.

#ifndef REFOLD_PIPELINE_CALLERS_H
#define REFOLD_PIPELINE_CALLERS_H

#include "mlir/IR/Operation.h"

namespace refold {

/// The nearest isolated op around `op`, or else the outermost.
mlir::Operation *functionAround(mlir::Operation *op);

class Callers {
public:
  /// With no `target`, no caller is in sight. Other functions may be changing
  /// on other threads by the time of a question, so all is looked up here.
  explicit Callers(mlir::Operation *target = nullptr);

  /// Whether an argument or a call's result may be a memref's content.
  bool mayBeLent(mlir::Value tensor) const;
  /// Whether an argument or a call's result may be strided once inlined.
  bool mayBeStrided(mlir::Value tensor) const;
  bool mayRunInLinalgBody(mlir::Operation *function) const;

private:
  bool isInSight(mlir::Operation *op) const {
    return module && module->isProperAncestor(op);
  }

  mlir::Operation *module = nullptr;
  llvm::DenseSet<mlir::Value> lent, strided;
  llvm::DenseSet<mlir::Operation *> calledInBodies;
};

} // namespace refold

#endif // REFOLD_PIPELINE_CALLERS_H

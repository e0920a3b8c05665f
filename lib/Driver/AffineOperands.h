// Affine ops take an index only if it is computed in certain ways, so an equal
// value cannot always stand in for another.

#ifndef REFOLD_DRIVER_AFFINEOPERANDS_H
#define REFOLD_DRIVER_AFFINEOPERANDS_H

#include "mlir/IR/Operation.h"

namespace refold {

class AffineOperands {
public:
  /// Whether the affine ops that depend on `from` are sure to accept `to`.
  bool stayValid(mlir::Value from, mlir::Value to);

private:
  bool hasAffineOps(mlir::Operation *around);

  llvm::SmallDenseMap<mlir::Operation *, bool> functions;
};

/// Whether `op` is no affine op, or one that is sure to accept its operands.
bool isValidIfAffine(mlir::Operation *op);

} // namespace refold

#endif // REFOLD_DRIVER_AFFINEOPERANDS_H

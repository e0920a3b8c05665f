#ifndef REFOLD_SUPPORT_DEFINITIONS_H
#define REFOLD_SUPPORT_DEFINITIONS_H

#include "mlir/IR/ExtensibleDialect.h"

namespace refold {

/// Whether `op` is unregistered or comes from IRDL, so that it has no traits,
/// interfaces or list of attributes to ask.
inline bool hasNoDefinition(mlir::OperationName op) {
  return !op.isRegistered() || llvm::isa<mlir::DynamicDialect>(op.getDialect());
}

} // namespace refold

#endif // REFOLD_SUPPORT_DEFINITIONS_H

#ifndef REFOLD_SUPPORT_DEFINITIONS_H
#define REFOLD_SUPPORT_DEFINITIONS_H

#include "mlir/IR/ExtensibleDialect.h"

namespace refold {

/// Whether `op` is unregistered or comes from IRDL, so that it has no traits,
/// interfaces or list of attributes to ask.
inline bool hasNoDefinition(mlir::OperationName op) {
  return !op.isRegistered() || llvm::isa<mlir::DynamicDialect>(op.getDialect());
}

/// Whether `op` is registered, or is allowed without that.
inline bool mayStandInProgram(mlir::OperationName op) {
  if (op.isRegistered())
    return true;
  mlir::Dialect *dialect = op.getDialect();
  return dialect ? dialect->allowsUnknownOperations()
                 : op.getContext()->allowsUnregisteredDialects();
}

} // namespace refold

#endif // REFOLD_SUPPORT_DEFINITIONS_H

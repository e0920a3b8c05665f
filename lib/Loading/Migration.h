#ifndef REFOLD_LOADING_MIGRATION_H
#define REFOLD_LOADING_MIGRATION_H

#include "Loading/Link.h"

namespace refold {

/// Brings a module of an earlier format version to the present one.
mlir::LogicalResult migrate(mlir::ModuleOp module, unsigned version,
                            const NativeTable &natives, StandIns standIns);

} // namespace refold

#endif // REFOLD_LOADING_MIGRATION_H

// The programs that `refold verify --all` starts from.

#ifndef REFOLD_PROOFS_VARIANTS_EXAMPLES_H
#define REFOLD_PROOFS_VARIANTS_EXAMPLES_H

#include "mlir/IR/BuiltinOps.h"

namespace refold::proofs {

/// The tests of the shipped rules, a module for each file; null after an error.
std::vector<mlir::OwningOpRef<mlir::ModuleOp>>
parseShippedExamples(mlir::MLIRContext *context);
/// Those that have a body.
std::vector<mlir::Operation *> functionsIn(mlir::ModuleOp module);

} // namespace refold::proofs

#endif // REFOLD_PROOFS_VARIANTS_EXAMPLES_H

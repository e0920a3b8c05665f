// Pairs of ops that stock MLIR combines wrongly. The builder keeps such a pair
// apart by disguising the value between them.

#ifndef REFOLD_PIPELINE_FAULTYFOLDS_H
#define REFOLD_PIPELINE_FAULTYFOLDS_H

#include "Pipeline/Callers.h"

namespace refold {

/// The operand that stock MLIR would misread in such a new op of `block`,
/// which is to replace `root`.
std::optional<unsigned>
misreadOperand(mlir::OperationName name, llvm::ArrayRef<mlir::Value> operands,
               llvm::ArrayRef<mlir::Type> types, mlir::Operation *root,
               mlir::Block *block, const Callers &callers);

/// Whether stock MLIR would misread `to` in some user of `from`.
bool isMisreadInPlaceOf(mlir::Value from, mlir::Value to,
                        const Callers &callers);

} // namespace refold

#endif // REFOLD_PIPELINE_FAULTYFOLDS_H

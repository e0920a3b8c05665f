// What PDLL lets through and refold refuses when it loads a rule. Each check
// reports through `error`, which names the rule.

#ifndef REFOLD_LOADING_CHECKS_H
#define REFOLD_LOADING_CHECKS_H

#include "refold/Native.h"

namespace refold {

class NativeTable;
using ErrorFn = llvm::function_ref<mlir::InFlightDiagnostic()>;

Kind kindOf(mlir::Value pdlValue);

/// The op called `name`, with its dialect loaded.
llvm::FailureOr<mlir::OperationName>
resolveOp(llvm::StringRef name, mlir::MLIRContext *context, ErrorFn error);

mlir::LogicalResult checkAttributeNames(mlir::OperationName op,
                                        mlir::ArrayAttr names, ErrorFn error);

/// The native that a PDL call names, if the call fits its signature.
const Native *resolveCall(mlir::Operation *call, llvm::StringRef name,
                          const NativeTable &natives, ErrorFn error);

/// The number of operand groups of an op with segment sizes, else 0.
unsigned countSegments(mlir::OperationName op, mlir::MLIRContext *context);

/// Whether result types can be inferred without trusting the operands, which
/// most ops' own inference does.
bool infersTypesSafely(mlir::OperationName op);

} // namespace refold

#endif // REFOLD_LOADING_CHECKS_H

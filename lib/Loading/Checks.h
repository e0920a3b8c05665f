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

mlir::LogicalResult checkAttributeName(mlir::OperationName op,
                                       mlir::StringAttr name, ErrorFn error);

/// The native that a PDL call names, if the call fits its signature.
const Native *resolveCall(mlir::Operation *call, llvm::StringRef name,
                          const NativeTable &natives, ErrorFn error);

inline constexpr llvm::StringLiteral operandSegments = "operandSegmentSizes";
inline constexpr llvm::StringLiteral resultSegments = "resultSegmentSizes";

/// The number of groups in one of these two attributes; 0 if `op` lacks it.
unsigned countSegments(mlir::OperationName op, llvm::StringRef attribute);

} // namespace refold

#endif // REFOLD_LOADING_CHECKS_H

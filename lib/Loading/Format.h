// The compiled rule file: MLIR bytecode of a module of `pdl.pattern` ops.

#ifndef REFOLD_LOADING_FORMAT_H
#define REFOLD_LOADING_FORMAT_H

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace refold {

inline constexpr unsigned formatVersion = 1;

/// On a pattern: the first paragraph of its `///` comment.
inline constexpr llvm::StringLiteral equationAttrName = "refold.equation";
/// On a `pdl.attribute` or `pdl.type`: the text of a constant that belongs to a
/// dialect, to be parsed where that dialect is known.
inline constexpr llvm::StringLiteral literalAttrName = "refold.literal";

std::string writeRuleFile(mlir::ModuleOp module);

/// Refuses a file that is foreign, newer or damaged before MLIR reads it.
mlir::OwningOpRef<mlir::ModuleOp> readRuleFile(llvm::MemoryBufferRef file,
                                               mlir::MLIRContext *context);

/// Gives each op under `root` that has a `refold.literal` its constant.
mlir::LogicalResult parseDeferredLiterals(
    mlir::Operation *root,
    llvm::function_ref<mlir::InFlightDiagnostic(mlir::Location)> error,
    llvm::function_ref<bool(llvm::StringRef)> isDue = nullptr);

} // namespace refold

#endif // REFOLD_LOADING_FORMAT_H

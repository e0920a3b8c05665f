// The compiled rule file: MLIR bytecode of a module of `pdl.pattern` ops.

#ifndef REFOLD_LOADING_FORMAT_H
#define REFOLD_LOADING_FORMAT_H

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace refold {

inline constexpr unsigned formatVersion = 2;

/// On a pattern: the first paragraph of its `///` comment.
inline constexpr llvm::StringLiteral equationAttrName = "refold.equation";
/// On a `pdl.attribute` or `pdl.type`: the text of a constant that belongs to a
/// dialect, to be parsed where that dialect is known.
inline constexpr llvm::StringLiteral literalAttrName = "refold.literal";
/// On a `pdl.operation`: its operands are the groups of its ODS definition.
inline constexpr llvm::StringLiteral byGroupsAttrName = "refold.by_groups";
/// On a `pdl.operation`: whether each result group of that definition may have
/// a length other than 1.
inline constexpr llvm::StringLiteral resultGroupsAttrName = "refold.results";
/// A call that computes its arguments in order, and gives the last. One with no
/// result always runs, and in a rewrite it builds what has an effect.
inline constexpr llvm::StringLiteral afterCallName = "refold.after";

/// The name that a PDL op calls, or empty.
llvm::StringRef calleeOf(mlir::Operation *op);
/// Whether a PDL op is a call with `not`.
bool isNegatedCall(mlir::Operation *op);
/// The constant of a `pdl.attribute` or `pdl.type`, or null.
mlir::Attribute constantOf(mlir::Operation *op);

std::string writeRuleFile(mlir::ModuleOp module);

struct StoredRules {
  /// Null after an error.
  mlir::OwningOpRef<mlir::ModuleOp> module;
  unsigned version = formatVersion;
};

/// Refuses a file that is foreign, newer or damaged before MLIR reads it.
StoredRules readRuleFile(llvm::MemoryBufferRef file,
                         mlir::MLIRContext *context);

/// Gives each op under `root` that has a `refold.literal` its constant.
mlir::LogicalResult parseDeferredLiterals(
    mlir::Operation *root,
    llvm::function_ref<mlir::InFlightDiagnostic(mlir::Location)> error,
    llvm::function_ref<bool(llvm::StringRef)> isDue = nullptr);

} // namespace refold

#endif // REFOLD_LOADING_FORMAT_H

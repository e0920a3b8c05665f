// Puts the body of each helper in the place of its calls, and shares equal
// work.

#ifndef REFOLD_LOADING_LINK_H
#define REFOLD_LOADING_LINK_H

#include "mlir/IR/BuiltinOps.h"

namespace refold {

class NativeTable;

/// On the pattern of a helper: its steps count as being where it is called.
inline constexpr llvm::StringLiteral preludeAttrName = "refold.prelude";

/// Gives the helpers that stand in for natives that do not exist. It is called
/// only if one is missing.
using StandIns = llvm::function_ref<mlir::ModuleOp()>;

/// Afterwards `module` holds rules alone, which call only natives.
mlir::LogicalResult link(mlir::ModuleOp module, const NativeTable &natives,
                         StandIns standIns = nullptr);

} // namespace refold

#endif // REFOLD_LOADING_LINK_H

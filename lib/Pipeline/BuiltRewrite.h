#ifndef REFOLD_PIPELINE_BUILTREWRITE_H
#define REFOLD_PIPELINE_BUILTREWRITE_H

#include "mlir/IR/Operation.h"

namespace refold {

/// A rewrite that is built, and has yet to take the place of its root.
struct BuiltRewrite {
  mlir::Operation *root;
  /// The root, or the `vector.mask` around it.
  mlir::Operation *anchor;
  /// The producers that the rule matched, from the root outwards.
  llvm::ArrayRef<mlir::Operation *> matched;
  llvm::ArrayRef<mlir::Operation *> created;
  llvm::ArrayRef<mlir::Value> replacement;
};

} // namespace refold

#endif // REFOLD_PIPELINE_BUILTREWRITE_H

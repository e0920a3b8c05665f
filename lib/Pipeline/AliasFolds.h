// Uses of a view that stock MLIR gets wrong once the view is one of a memref,
// mostly in `--fold-memref-alias-ops`.

#ifndef REFOLD_PIPELINE_ALIASFOLDS_H
#define REFOLD_PIPELINE_ALIASFOLDS_H

#include "Pipeline/Survey.h"

namespace refold {

/// Whether `op` is one, unless bufferization happens to put a copy next to it.
/// `mayHideExpand` answers for a tensor whose origin is not found.
bool isRightOnlyOnCopy(mlir::Operation *op, bool mayHideExpand);

/// Why `rewrite` would bring about such a use; empty if it would not.
llvm::StringRef aliasFoldObjectionTo(const BuiltRewrite &rewrite,
                                     Survey &survey);

} // namespace refold

#endif // REFOLD_PIPELINE_ALIASFOLDS_H

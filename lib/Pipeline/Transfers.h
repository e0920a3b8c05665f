// Transfers and slices of tensors that stock MLIR gets wrong on buffers.

#ifndef REFOLD_PIPELINE_TRANSFERS_H
#define REFOLD_PIPELINE_TRANSFERS_H

#include "Pipeline/BuiltRewrite.h"

namespace refold {

/// Whether `op` writes part of a tensor, and bufferization takes it for all.
/// The rest then survives only if some other op happens to read it.
bool onlySeemsToWriteAll(mlir::Operation *op);

/// Whether the lowering of memrefs may get `op` wrong, unless bufferization
/// happens to put a copy next to it.
bool isRightOnlyOnCopy(mlir::Operation *op);

/// Why stock MLIR would get one of them wrong after `rewrite`; empty if none.
llvm::StringRef transferObjectionTo(const BuiltRewrite &rewrite);

} // namespace refold

#endif // REFOLD_PIPELINE_TRANSFERS_H

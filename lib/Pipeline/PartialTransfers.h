// Vector transfers on tensors that stock MLIR takes for whole, or for unmasked.

#ifndef REFOLD_PIPELINE_PARTIALTRANSFERS_H
#define REFOLD_PIPELINE_PARTIALTRANSFERS_H

#include "Pipeline/Survey.h"

namespace refold {

/// Whether `op` is a transfer that at 0 would seem to cover its tensor, and may
/// not.
bool onlySeemsToCoverAll(mlir::Operation *op);
/// Whether `op` writes part of a tensor, and bufferization may take it for all.
/// The rest then survives only if some other op happens to read it.
bool onlySeemsToWriteAll(mlir::Operation *op, const Callers &callers);

/// Why `rewrite` would bring about such a mistake; empty if it would not.
llvm::StringRef partialTransferObjectionTo(const BuiltRewrite &rewrite,
                                           Survey &survey);

} // namespace refold

#endif // REFOLD_PIPELINE_PARTIALTRANSFERS_H

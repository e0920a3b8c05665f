// A gather takes its buffer for contiguous, whatever the strides. Behind a copy
// it is right, and so is a read that the vectorizer makes a load.

#ifndef REFOLD_PIPELINE_GATHERS_H
#define REFOLD_PIPELINE_GATHERS_H

#include "Pipeline/Buffers.h"
#include "Pipeline/BuiltRewrite.h"

namespace refold {

/// Whether a new read of `tensor` may become a gather from a strided buffer.
/// `survey` is called only if it takes one to tell.
bool mayGatherFromStrides(const BuiltRewrite &rewrite, mlir::Value tensor,
                          const Callers &callers,
                          llvm::function_ref<Buffers &()> survey);

/// Whether `rewrite` hands the source on to a gather, past a reshape that may
/// have taken a copy.
bool uncoversStridesToGather(const BuiltRewrite &rewrite, const Source &source,
                             const Callers &callers,
                             llvm::function_ref<Buffers &()> survey);

} // namespace refold

#endif // REFOLD_PIPELINE_GATHERS_H

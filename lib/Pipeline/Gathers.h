// A gather takes its buffer for contiguous, whatever the strides. Behind a copy
// it is right, and so is a read that the vectorizer makes a load.

#ifndef REFOLD_PIPELINE_GATHERS_H
#define REFOLD_PIPELINE_GATHERS_H

#include "Pipeline/Survey.h"

namespace refold {

/// Whether inlining or the vectorizer may make a gather of `use`.
bool mayBecomeGather(mlir::OpOperand &use, const Callers &callers);

/// Whether a new read of `tensor` may become a gather from a strided buffer.
bool mayGatherFromStrides(const BuiltRewrite &rewrite, mlir::Value tensor,
                          Survey &survey);

/// Whether `rewrite` hands a gather a strided tensor, where it may have had a
/// copy.
bool uncoversStridesToGather(const BuiltRewrite &rewrite, Survey &survey);

} // namespace refold

#endif // REFOLD_PIPELINE_GATHERS_H

// Stock MLIR merges some pairs of tensor ops, and so saves a copy. A rewrite
// that moves a use to the op in the middle keeps that op alive.

#ifndef REFOLD_PIPELINE_USEFULFOLDS_H
#define REFOLD_PIPELINE_USEFULFOLDS_H

#include "Pipeline/Survey.h"

namespace refold {

bool spoilsUsefulFold(const BuiltRewrite &rewrite, const UsedTensor &source,
                      Survey &survey);

/// Whether the view is an expand that stays, and can no longer fuse with its
/// source.
bool keepsExpandFromFusing(const BuiltRewrite &rewrite,
                           const UsedTensor &source, Survey &survey);

/// Whether fusion may merge the op that gives `tensor` with its only user.
bool mayFuseWithUser(mlir::Value tensor);

} // namespace refold

#endif // REFOLD_PIPELINE_USEFULFOLDS_H

// Stock MLIR merges some pairs of tensor ops, and so saves a copy. A rewrite
// that moves a use to the op in the middle keeps that op alive.

#ifndef REFOLD_PIPELINE_USEFULFOLDS_H
#define REFOLD_PIPELINE_USEFULFOLDS_H

#include "Pipeline/BuiltRewrite.h"

namespace refold {

/// Whether `--canonicalize` would fill one buffer twice: it gives each reshape
/// of a `linalg.fill` a fill of its own.
bool splitsFill(const BuiltRewrite &rewrite, const Source &source);

/// Whether the source is a `collapse_shape` that takes a copy, and that
/// `--canonicalize` would cancel against the view.
bool keepsCollapseAlive(const Source &source);

/// Whether the source is computed in place, and fusion with the view would give
/// it a buffer of its own.
bool keepsProducerInPlace(const Source &source);

/// Whether fusion may merge the op that gives `tensor` with its only user.
bool mayFuseWithUser(mlir::Value tensor);
/// Whether that or some fold may, so that a second user has a price.
bool mayMergeWithUser(mlir::Value tensor);

} // namespace refold

#endif // REFOLD_PIPELINE_USEFULFOLDS_H

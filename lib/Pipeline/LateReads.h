// Stock MLIR may compute a tensor only where it is used: `--canonicalize` moves
// a `tensor.generate` or an `index_cast` into each scalar read of it, and
// fusion moves a linalg body into its consumer. What they read is then read
// later too.

#ifndef REFOLD_PIPELINE_LATEREADS_H
#define REFOLD_PIPELINE_LATEREADS_H

#include "Pipeline/Survey.h"

namespace refold {

/// Whether `op` may move into the scalar reads of its result.
bool movesIntoReads(mlir::Operation *op);
/// Whether `test` holds for a tensor that such an `op` reads, directly or
/// through others like it. No answer if there are too many.
std::optional<bool> findLateInput(mlir::Operation *op,
                                  llvm::function_ref<bool(mlir::Value)> test);

/// Whether `generate` is a `tensor.generate` that a vectorizable body may take
/// in.
bool mayMoveIntoLinalgBody(mlir::Operation *generate, const Callers &callers);

/// Where the body that holds an op may end up.
struct Host {
  /// The last op that may take it in; null if that may be any later one.
  mlir::Operation *op;
  bool mayLeaveFunction = false;
};
Host lastHost(mlir::Operation *reader, const Callers &callers);

/// Why stock MLIR must not get to move a tensor of `rewrite` into its reads;
/// empty if it may.
llvm::StringRef lateReadObjectionTo(const BuiltRewrite &rewrite,
                                    Survey &survey);

} // namespace refold

#endif // REFOLD_PIPELINE_LATEREADS_H

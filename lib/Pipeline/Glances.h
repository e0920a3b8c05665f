// Most rewrites are plainly harmless to bufferization. A glance at the ops
// nearby shows that, and spares a survey of the whole function.

#ifndef REFOLD_PIPELINE_GLANCES_H
#define REFOLD_PIPELINE_GLANCES_H

#include "Pipeline/BuiltRewrite.h"
#include "Pipeline/Callers.h"

namespace refold {

/// Whether `reader` alone uses the view, and nothing is written between them.
bool followsItsViewClosely(mlir::Operation *reader, const Source &source);
/// Whether the view has only scalar reads, with nothing written before the
/// last.
bool isOnlyReadNearby(const Source &source);
/// Whether `reader` is no different from a later read of the source that the
/// program has anyway, and the view keeps a reader.
bool hasLaterTwin(mlir::Operation *reader, const Source &source);

/// Tensors whose uses, and those of their views, show that they never change.
class UnchangingTensors {
public:
  explicit UnchangingTensors(const Callers &callers) : callers(callers) {}

  bool contains(mlir::Value tensor);
  /// As `contains`, whatever happened to the buffer before it became `tensor`.
  bool isOnlyRead(mlir::Value tensor);

  void forget(mlir::Value tensor);
  void clear();

private:
  const Callers &callers;
  llvm::DenseSet<mlir::Value> unchanging, onlyRead;
};

} // namespace refold

#endif // REFOLD_PIPELINE_GLANCES_H

// A rewrite that skips a view uses the view's source later than the program
// did. If the source's buffer changes in between, bufferization has to copy it,
// cannot, or does not notice.

#ifndef REFOLD_PIPELINE_LIFETIMES_H
#define REFOLD_PIPELINE_LIFETIMES_H

#include "Pipeline/Buffers.h"
#include "Pipeline/Glances.h"

namespace refold {

class Lifetimes {
public:
  explicit Lifetimes(const Callers &callers)
      : callers(callers), unchanging(callers) {}

  /// Why `rewrite` must not take place; empty if it may.
  llvm::StringRef objectionTo(const BuiltRewrite &rewrite);

  /// To be called before `rewrite` takes place.
  void noteRewrite(const BuiltRewrite &rewrite);
  /// To be called before `op` is erased.
  void forget(mlir::Operation *op);
  /// To be called after any other change to the IR.
  void clear();

  /// `clear` comes after each root, so a survey of the function is dear.
  bool isShortLived = false;
  /// A copy that is there already must not even move or change in size.
  bool weighsCost = false;

private:
  llvm::StringRef objectionTo(const BuiltRewrite &rewrite, const Source &source,
                              bool skipsWrite);
  bool keepsUpdatesInPlace(const BuiltRewrite &rewrite, const Source &source,
                           const Buffers::Spans &stretch);
  bool getsPastStrides(const BuiltRewrite &rewrite, mlir::Value tensor);
  bool endsNeededConflict(const BuiltRewrite &rewrite);
  bool mayMoveDueCopy(const BuiltRewrite &rewrite, const Source &source);
  bool isPlainlyHarmless(const BuiltRewrite &rewrite, const Source &source);
  bool isHandedOnOnce(const BuiltRewrite &rewrite, mlir::Value tensor);
  bool losesAllReaders(mlir::Value view, mlir::Operation *root);
  bool spoilsUsefulFold(const BuiltRewrite &rewrite, const Source &source);
  Buffers &buffersAround(const BuiltRewrite &rewrite);

  const Callers &callers;
  UnchangingTensors unchanging;
  std::optional<Buffers> buffers;
  using Reader = std::pair<mlir::OperationName, mlir::Block *>;
  llvm::DenseMap<mlir::Value, llvm::SmallDenseMap<Reader, bool, 2>>
      readersLeave;
};

} // namespace refold

#endif // REFOLD_PIPELINE_LIFETIMES_H

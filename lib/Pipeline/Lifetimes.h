// A rewrite that skips a view uses the view's source later than the program
// did. If the source's buffer changes in between, bufferization has to copy it,
// cannot, or does not notice.

#ifndef REFOLD_PIPELINE_LIFETIMES_H
#define REFOLD_PIPELINE_LIFETIMES_H

#include "Pipeline/Buffers.h"
#include "Pipeline/BuiltRewrite.h"
#include "Pipeline/TensorUses.h"

namespace refold {

class Lifetimes {
public:
  explicit Lifetimes(const Callers &callers) : callers(callers) {}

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
  /// A tensor that a rewrite uses, and the matched op that used it, if any.
  struct Source {
    mlir::Value tensor;
    mlir::OpOperand *skipped;
    /// The most that the replacement does to it.
    TensorUse use;

    bool isHandedOn() const { return use > TensorUse::Read; }
  };

  static llvm::SmallVector<Source, 2> sourcesOf(const BuiltRewrite &rewrite);
  llvm::StringRef objectionTo(const BuiltRewrite &rewrite, const Source &source,
                              bool skipsWrite);
  bool keepsUpdatesInPlace(const BuiltRewrite &rewrite, const Source &source,
                           mlir::Value view, const Buffers::Spans &stretch);
  llvm::StringRef objectionToGather(const BuiltRewrite &rewrite,
                                    const Source &source);
  bool isNeverWritten(mlir::Value tensor);
  bool isHandedOnOnce(const BuiltRewrite &rewrite, mlir::Value tensor);
  bool losesAllReaders(mlir::Operation *write, mlir::Operation *root);
  Buffers &buffersAround(const BuiltRewrite &rewrite);

  const Callers &callers;
  /// Most sources are only read, and then the function needs no survey.
  llvm::DenseSet<mlir::Value> neverWritten;
  std::optional<Buffers> buffers;
  llvm::DenseSet<std::pair<mlir::Operation *, mlir::Block *>> onlyRead;
};

} // namespace refold

#endif // REFOLD_PIPELINE_LIFETIMES_H

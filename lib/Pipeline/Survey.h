// What is known of the tensors of one function. Each fact is found when it is
// first asked for, and kept up to date from one rewrite to the next.

#ifndef REFOLD_PIPELINE_SURVEY_H
#define REFOLD_PIPELINE_SURVEY_H

#include "Pipeline/Buffers.h"
#include "Pipeline/BuiltRewrite.h"
#include "Pipeline/Search.h"

namespace refold {

class Survey {
public:
  explicit Survey(const Callers &callers) : callers(callers) {}

  /// Takes a walk over the function, unless `hasBuffers`.
  Buffers &buffersAround(const BuiltRewrite &rewrite);
  bool hasBuffers() const { return buffers.has_value(); }

  /// Whether a survey that was made anyway shows `flag` clear for all versions
  /// of `tensor`.
  bool rulesOut(bool Buffers::Group::*flag, mlir::Value tensor) {
    return buffers && !(buffers->versionsOf(tensor).*flag);
  }

  /// As `findUse`. Where that gives no answer, `flag` for all versions of
  /// `tensor` does.
  template <typename Test>
  bool findsUse(const BuiltRewrite &rewrite, mlir::Value tensor,
                bool Buffers::Group::*flag, Test test) {
    std::optional<bool> found = findUse(tensor, test);
    return found ? *found : buffersAround(rewrite).versionsOf(tensor).*flag;
  }

  /// Whether the uses of `tensor` and of its views show that it never changes.
  bool isUnchanging(mlir::Value tensor);
  /// The same, whatever happened to the buffer before it became `tensor`.
  bool isOnlyRead(mlir::Value tensor);
  /// Whether all readers of `view` can skip it if `root` can, so that it goes.
  bool losesAllReaders(mlir::Value view, mlir::Operation *root);

  /// To be called before `rewrite` takes place.
  void noteRewrite(const BuiltRewrite &rewrite);
  /// To be called before `op` is erased.
  void forget(mlir::Operation *op);
  /// To be called after any other change to the IR.
  void clear();

  const Callers &callers;
  /// `clear` comes after each root, so a walk over the function is dear.
  bool isShortLived = false;
  /// A copy that is there already must not even move or change in size.
  bool weighsCost = false;
  /// Views behind which no tensor `movesIntoReads`.
  llvm::DenseSet<mlir::Value> eager;

private:
  using Reader = std::pair<mlir::OperationName, mlir::Block *>;

  std::optional<Buffers> buffers;
  llvm::DenseSet<mlir::Value> unchanging, onlyRead;
  llvm::DenseMap<mlir::Value, llvm::SmallDenseMap<Reader, bool, 2>>
      readersLeave;
};

} // namespace refold

#endif // REFOLD_PIPELINE_SURVEY_H

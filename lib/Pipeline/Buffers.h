// Which tensors of a function may share a buffer, and where that is written.
//
// Ops are numbered in program order, so that a question about a stretch of the
// function is a search in a sorted set. A new op takes the number of the op
// that it replaces, which can only make answers more cautious.

#ifndef REFOLD_PIPELINE_BUFFERS_H
#define REFOLD_PIPELINE_BUFFERS_H

#include "Pipeline/Callers.h"
#include "Pipeline/Memrefs.h"

#include "llvm/ADT/SetVector.h"

#include <deque>
#include <set>

namespace refold {

class Buffers {
public:
  /// The numbers from `begin` up to, but not including, `end`.
  struct Span {
    unsigned begin, end;

    void include(Span other) {
      *this = {std::min(begin, other.begin), std::max(end, other.end)};
    }
  };
  using Spans = llvm::SmallVector<Span, 2>;
  using Writes = std::multiset<unsigned>;

  /// Tensors that may share a buffer.
  struct Group {
    Writes writes;
    /// The memrefs that may be that buffer.
    llvm::SmallSetVector<Memory, 1> memories;
    /// Where one is first put back into the tensor that it is a slice of.
    unsigned firstReturn = UINT_MAX;
    /// How many of the writes `onlySeemsToWriteAll`.
    unsigned faultyWrites = 0;
    /// How many ops insert a computed one into another tensor.
    unsigned insertions = 0;
    /// From the first to the last op that reads one, and that copies one.
    Span reads = {UINT_MAX, 0}, copies = {UINT_MAX, 0};
    /// One is a copy of another that stock MLIR may drop.
    bool hasIdleCopy = false;
    /// Some user `isRightOnlyOnCopy`.
    bool hasFragileUser = false;
    /// One may be the result of an `expand_shape`.
    bool hasExpand = false;
    /// One may be read as a vector, here or in another function.
    bool mayBeReadAsVector = false;
    /// Some use `mayBecomeGather`.
    bool mayBeGathered = false;
    /// Some write has to be in place, as in a loop that carries the buffer.
    bool isPinned = false;
    /// One is read after it was overwritten, so something must be copied.
    bool hasConflict = false;
    Group *mergedInto = nullptr;

    /// The uses that `--cse` may merge, and a rewrite of only one keeps apart.
    Span mergeableUses(unsigned newRead) const {
      return hasIdleCopy ? Span{reads.begin, std::max(reads.end, newRead)}
                         : copies;
    }
  };

  /// Leaves out the ops `pending`, which a rewrite may yet take back.
  Buffers(mlir::Operation *function, const Callers &callers,
          llvm::ArrayRef<mlir::Operation *> pending);

  /// `tensor` and its views.
  const Group &viewsOf(mlir::Value tensor) { return views.of(tensor); }
  /// Those, and all that they are updated from or to.
  const Group &versionsOf(mlir::Value tensor) { return versions.of(tensor); }

  /// All that runs once `tensor` is computed.
  Span after(mlir::Value tensor) const;
  /// All that may run once `tensor` is computed, and before a run of `op` ends.
  Spans between(mlir::Value tensor, mlir::Operation *op) const;
  /// All that may run once `tensor` is computed, and before the last use of it
  /// or of its views ends.
  Span lifeOf(mlir::Value tensor);
  unsigned positionOf(mlir::Operation *op) const { return spanOf(op).begin; }
  bool knows(mlir::Operation *op) const { return spans.contains(op); }

  /// How many of `writes` lie in `spans`, where 2 stands for more as well.
  static unsigned count(const Writes &writes, llvm::ArrayRef<Span> spans);
  /// Whether a memref behind `tensor` may be written or freed in `spans`.
  bool memoryChanges(mlir::Value tensor, llvm::ArrayRef<Span> spans);

  /// To be called before `replacement` takes the place of `op`.
  void replace(mlir::Operation *op, llvm::ArrayRef<mlir::Operation *> created,
               mlir::ValueRange replacement);
  /// To be called before `op` is erased. Only its writes are taken back; the
  /// rest can only make answers more cautious, until the next survey.
  void forget(mlir::Operation *op);

  /// Some op `onlySeemsToCoverAll`, here or where an index is handed to.
  bool hasDoubtfulTransfer = false;
  /// Some tensor is written in place, or shares a buffer with a memref.
  bool hasUpdates = false;

private:
  class Partition {
  public:
    Group &of(mlir::Value tensor);
    void join(mlir::Value a, mlir::Value b);
    void forget(mlir::Value tensor) { members.erase(tensor); }

  private:
    llvm::DenseMap<mlir::Value, Group *> members;
    std::deque<Group> groups;
  };

  void number(mlir::Operation *parent, unsigned &next,
              const llvm::SmallPtrSetImpl<mlir::Operation *> &pending);
  void add(mlir::Operation *op, unsigned position);
  void noteMemory(mlir::Value tensor, Memory memory);
  void noteReceived(mlir::ValueRange values, Memory memory);
  void addRead(mlir::OpOperand &use, unsigned position);
  void addUse(mlir::OpOperand &use, unsigned position);

  Span spanOf(mlir::Operation *op) const;

  const Callers &callers;
  /// Of each block, and of each op with all that it holds, but for arithmetic.
  llvm::DenseMap<const void *, Span> spans;
  llvm::DenseMap<mlir::Value, unsigned> lastUses;
  Partition views, versions;
  llvm::DenseMap<Memory, Writes> memoryWrites;
  Writes allMemoryWrites;
};

} // namespace refold

#endif // REFOLD_PIPELINE_BUFFERS_H

#include "Pipeline/Updates.h"

#include "Pipeline/LateReads.h"
#include "Pipeline/UsefulFolds.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace refold;

static bool isReadOnly(Value tensor) {
  if (Operation *op = tensor.getDefiningOp())
    return op->hasTrait<OpTrait::ConstantLike>();
  Block *block = tensor.getParentBlock();
  auto function = dyn_cast<FunctionOpInterface>(block->getParentOp());
  return function && block->isEntryBlock() &&
         function.getArgAttr(cast<BlockArgument>(tensor).getArgNumber(),
                             "bufferization.writable") ==
             BoolAttr::get(tensor.getContext(), false);
}

/// Whether the buffer goes from `tensor` through the matched views to the root
/// and nowhere else, so that no other use can tell which op hands it on.
static bool isHandedOnOnce(const BuiltRewrite &rewrite, Value tensor,
                           const Buffers &known) {
  auto needsBuffer = [&](OpOperand &use) {
    TensorUse kind = classify(use);
    return known.knows(use.getOwner()) &&
           (kind > TensorUse::Read ||
            (kind == TensorUse::Read && known.positionOf(use.getOwner()) >=
                                            known.positionOf(rewrite.anchor)));
  };
  auto hasOneHeir = [&](Value value) {
    return !isTensor(value) ||
           (value.getParentBlock() == rewrite.anchor->getBlock() &&
            llvm::hasNItemsOrLess(value.use_begin(), value.use_end(), 1,
                                  needsBuffer));
  };
  // For a read-only source, a view is where bufferization makes its copy.
  return !isReadOnly(tensor) && hasOneHeir(tensor) &&
         llvm::all_of(rewrite.matched, [&](Operation *view) {
           return llvm::all_of(view->getResults(), hasOneHeir);
         });
}

/// Where uses are in conflict already, any change may get another one copied.
static bool mayMoveDueCopy(const BuiltRewrite &rewrite,
                           const UsedTensor &source, Buffers &known) {
  const Buffers::Group &views = known.viewsOf(source.tensor);
  // What is written before the only view is in conflict with any later use.
  bool startsAtView =
      source.skipped && !isAliasingView(source.tensor.getDefiningOp());
  unsigned begin =
      startsAtView ? known.positionOf(source.view.getDefiningOp()) : 0;
  if (!source.skipsWrite() &&
      Buffers::count(views.writes,
                     Buffers::Span{begin, known.positionOf(rewrite.anchor)}))
    return true;
  // Skipping an alias saves no copy.
  return rewrite.skipsOnly(isAliasingView) &&
         Buffers::count(views.writes, Buffers::Span{begin, views.reads.end}) !=
             0;
}

/// Whether two ops that permute become one. The survey takes both for writes to
/// the source, since they might have undone each other.
static bool mergesPermutations(const BuiltRewrite &rewrite,
                               const UsedTensor &source) {
  Value view = source.view;
  return permutes(rewrite.anchor) && source.skipped && source.isBrief() &&
         rewrite.skipsOnly(permutes) && view.hasOneUse() &&
         view.getParentBlock() == rewrite.anchor->getBlock() &&
         stripAliasingViews(rewrite.anchor->getOperand(1)) !=
             stripAliasingViews(source.tensor);
}

bool refold::keepsUpdatesInPlace(const BuiltRewrite &rewrite,
                                 const UsedTensor &source,
                                 const Buffers::Spans &stretch,
                                 Survey &survey) {
  Value tensor = source.tensor, view = source.view;
  Buffers &known = survey.buffersAround(rewrite);
  // Bufferization lets a slice be read after it was put back, but only as that
  // very value.
  Operation *firstUser = source.outlastsWrite && source.skipped
                             ? view.getDefiningOp()
                             : rewrite.anchor;
  if (known.viewsOf(tensor).firstReturn < known.positionOf(firstUser) ||
      (survey.weighsCost && mayMoveDueCopy(rewrite, source, known)))
    return false;
  const Buffers::Group &versions = known.versionsOf(tensor);
  if (source.skipsWrite()) {
    // In a loop, any later write may come before the next trip's read.
    Buffers::Span needed = known.after(tensor);
    Operation *host = lastHost(rewrite.anchor, survey.callers).op;
    if (host && tensor.getParentBlock() == view.getParentBlock())
      needed.end = std::max(known.lifeOf(view).end, known.positionOf(host));
    return Buffers::count(versions.writes, needed) <= 1 &&
           survey.losesAllReaders(view, rewrite.root);
  }
  if (!source.skipped || !rewrite.skipsOnly(isAliasingView)) {
    // Without the copy, what is written to the result is written to the source.
    auto staysAsItIs = [&](Value result) {
      return !source.isHandedOn() || !isTensor(result) ||
             Buffers::count(known.versionsOf(result).writes,
                            known.after(result)) == 0;
    };
    if (mergesPermutations(rewrite, source))
      return Buffers::count(
                 versions.writes,
                 Buffers::Span{known.positionOf(view.getDefiningOp()) + 1,
                               known.positionOf(rewrite.anchor)}) == 0;
    return Buffers::count(versions.writes, stretch) == 0 &&
           llvm::all_of(rewrite.anchor->getResults(), staysAsItIs);
  }

  // A view may be the only place where the copy can go.
  if (source.isHandedOn() && versions.isPinned && versions.hasConflict &&
      Buffers::count(versions.writes, stretch) != 0)
    return false;
  // Behind an aliasing view, other versions were in conflict with it already.
  const Buffers::Writes &writes = known.viewsOf(tensor).writes;
  if (Buffers::count(writes, stretch) == 0)
    return true;
  if (!versions.memories.empty())
    return false;
  // The copy that one write costs may move to it from a view that is as large.
  bool movesOneCopy = !survey.weighsCost && !versions.isPinned &&
                      Buffers::count(writes, known.after(view)) <= 1 &&
                      rewrite.skipsOnly([](Operation *op) {
                        return !isa<tensor::ExtractSliceOp>(op);
                      });
  // Fusing a reshape into its producer gives the later write a buffer of its
  // own.
  if (survey.weighsCost && mayFuseWithUser(stripAliasingViews(tensor)))
    return false;
  return movesOneCopy ||
         (source.isHandedOn() && isHandedOnOnce(rewrite, tensor, known));
}

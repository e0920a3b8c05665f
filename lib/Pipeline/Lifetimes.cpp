#include "Pipeline/Lifetimes.h"

#include "Pipeline/Gathers.h"
#include "Pipeline/Transfers.h"
#include "Pipeline/UsefulFolds.h"
#include "Pipeline/Vectorizer.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Shape/IR/Shape.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace refold;

static constexpr StringRef memoryChanges =
    "the memref behind the source may be written or freed first";
static constexpr StringRef needsItsCopy =
    "another user of the source may be right only behind a copy";
static constexpr StringRef updatedInPlace =
    "the source is updated in place, and would have to be copied";

/// Bounds each search, so that an op of a long chain costs a constant.
static constexpr int searchLimit = 32;

/// The last op into which fusion may move the body that holds `reader`; null if
/// it lies too far to tell.
static Operation *lastHost(Operation *reader) {
  Operation *host = reader;
  for (Operation *op = reader;
       !op->hasTrait<OpTrait::IsIsolatedFromAbove>() && op->getParentOp();
       op = op->getParentOp())
    if (isa<linalg::LinalgOp, tensor::GenerateOp>(op))
      host = op;
  if (host == reader)
    return reader;
  for (int step = 0; step < searchLimit; ++step) {
    // Reshapes fuse with their producers too.
    Operation *next = nullptr;
    for (OpOperand &use : host->getUses()) {
      if (!isTensor(use.get()) || classify(use) == TensorUse::Size)
        continue;
      if (next && next != use.getOwner())
        return host;
      next = use.getOwner();
    }
    if (!next ||
        !(isa<linalg::GenericOp, linalg::MapOp>(next) || isAliasingView(next) ||
          next->hasTrait<OpTrait::Elementwise>() ||
          (isa<tensor::ExtractOp>(next) && isa<tensor::GenerateOp>(host))))
      return host;
    host = next;
  }
  return nullptr;
}

/// Whether bufferization is sure not to copy `tensor` for the view `op`, unless
/// something writes to it.
static bool sharesBuffer(Operation *op, Value tensor) {
  if (!isa<tensor::CollapseShapeOp, tensor::ReshapeOp>(op))
    return isAliasingView(op);
  auto wrapper = tensor.getDefiningOp<bufferization::ToTensorOp>();
  auto type = dyn_cast_or_null<MemRefType>(
      wrapper ? wrapper.getBuffer().getType() : Type());
  return type && type.getLayout().isIdentity();
}

Buffers &Lifetimes::buffersAround(const BuiltRewrite &rewrite) {
  if (buffers)
    return *buffers;
  return buffers.emplace(functionAround(rewrite.anchor), callers,
                         rewrite.created);
}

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
bool Lifetimes::isHandedOnOnce(const BuiltRewrite &rewrite, Value tensor) {
  auto needsBuffer = [&](OpOperand &use) {
    TensorUse kind = classify(use);
    return buffers->knows(use.getOwner()) &&
           (kind > TensorUse::Read ||
            (kind == TensorUse::Read &&
             buffers->positionOf(use.getOwner()) >=
                 buffers->positionOf(rewrite.anchor)));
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

/// Whether all readers of `view` can skip it if `root` can, so that it goes.
bool Lifetimes::losesAllReaders(Value view, Operation *root) {
  Block *block = root->getBlock();
  auto [answer, isNew] =
      readersLeave[view].try_emplace({root->getName(), block});
  if (isNew) {
    answer->second = llvm::all_of(view.getUses(), [&](OpOperand &use) {
      Operation *user = use.getOwner();
      return classify(use) == TensorUse::Size ||
             (user->getName() == root->getName() &&
              (user->getBlock() == block || !isInVectorizableBody(user)));
    });
  }
  return answer->second;
}

bool Lifetimes::spoilsUsefulFold(const BuiltRewrite &rewrite,
                                 const Source &source) {
  if (!source.skipped)
    return false;
  if (splitsFill(rewrite, source))
    return true;
  return weighsCost &&
         (keepsCollapseAlive(source) || keepsProducerInPlace(source) ||
          (mayMergeWithUser(source.tensor) &&
           !losesAllReaders(source.view, rewrite.root)));
}

/// Whether a user of `tensor` may be right only since a conflict gets it
/// copied.
static bool mayNeedItsCopy(Buffers &known, Value tensor) {
  const Buffers::Group &versions = known.versionsOf(tensor);
  return versions.hasFragileUser &&
         (versions.hasConflict || known.viewsOf(tensor).writes.size() > 1);
}

/// Whether a read that needs no source at all may end such a conflict.
bool Lifetimes::endsNeededConflict(const BuiltRewrite &rewrite) {
  if (!isa<tensor::ExtractOp>(rewrite.root))
    return false;
  return llvm::any_of(rewrite.matched, [&](Operation *view) {
    return llvm::any_of(view->getOperands(), [&](Value tensor) {
      return isTensor(tensor) && (buffers || !unchanging.contains(tensor)) &&
             mayNeedItsCopy(buffersAround(rewrite), tensor);
    });
  });
}

/// Where uses are in conflict already, any change may get another one copied.
bool Lifetimes::mayMoveDueCopy(const BuiltRewrite &rewrite,
                               const Source &source) {
  const Buffers::Group &views = buffers->viewsOf(source.tensor);
  // What is written before the only view is in conflict with any later use.
  bool startsAtView =
      source.skipped && !isAliasingView(source.tensor.getDefiningOp());
  unsigned begin =
      startsAtView ? buffers->positionOf(source.view.getDefiningOp()) : 0;
  if (!source.skipsWrite() &&
      Buffers::count(views.writes,
                     Buffers::Span{begin, buffers->positionOf(rewrite.anchor)}))
    return true;
  // Skipping an alias saves no copy.
  return rewrite.skipsOnly(isAliasingView) &&
         Buffers::count(views.writes, Buffers::Span{begin, views.reads.end}) !=
             0;
}

/// More glances at a read, for when a survey would serve this root alone.
bool Lifetimes::isPlainlyHarmless(const BuiltRewrite &rewrite,
                                  const Source &source) {
  if (!source.skipped)
    return false;
  // A view that is no copy has always seen what happens to the buffer.
  bool isNoCopy = sharesBuffer(source.skipped->getOwner(), source.tensor);
  if (hasLaterTwin(rewrite.anchor, source) &&
      (isNoCopy || !callers.mayBeLent(source.tensor)))
    return true;
  return !weighsCost && rewrite.skipsOnly(isAliasingView) &&
         (isOnlyReadNearby(source) ||
          (isNoCopy &&
           unchanging.isOnlyRead(stripAliasingViews(source.tensor))));
}

StringRef Lifetimes::objectionTo(const BuiltRewrite &rewrite,
                                 const Source &source, bool skipsWrite) {
  Operation *anchor = rewrite.anchor;
  Value tensor = source.tensor;
  Value view = source.view;
  // A read moves past one point. The others last for the rest of the function:
  // the replacement has uses, and a write goes only with its last reader.
  bool isBrief = !source.isHandedOn() && !skipsWrite;
  bool addsNoWrite = !source.isHandedOn() ||
                     (source.use == TensorUse::Alias && source.skipped &&
                      rewrite.skipsOnly(isAliasingView));
  if ((isBrief && !weighsCost && followsItsViewClosely(anchor, source)) ||
      (isBrief && isShortLived && isPlainlyHarmless(rewrite, source)) ||
      (!buffers && addsNoWrite && unchanging.contains(tensor) &&
       (isAliasingView(view.getDefiningOp()) || unchanging.isOnlyRead(view))))
    return "";

  Buffers &known = buffersAround(rewrite);
  Buffers::Spans stretch = known.between(view, anchor);
  Operation *host = lastHost(anchor);
  if (host && host != anchor &&
      view.getParentRegion()->isAncestor(host->getParentRegion()))
    stretch.append(known.between(view, host));
  if (!isBrief || !host)
    stretch.push_back(known.after(view));
  // A copy that only some of its readers skip saves nothing. It may also be
  // left with one user, into which stock MLIR then moves it.
  else if (source.skipped && !isAliasingView(view.getDefiningOp()) &&
           (weighsCost || isa<linalg::LinalgOp>(view.getDefiningOp())))
    stretch.push_back(known.lifeOf(view));
  // A view that is no copy has always seen what happens to the memref. Whether
  // a reshape is one depends on the layout of its source.
  bool seesChanges = source.skipped && known.viewsOf(tensor).writes.empty() &&
                     !isa<tensor::CollapseShapeOp, tensor::ReshapeOp>(anchor) &&
                     rewrite.skipsOnly([&](Operation *op) {
                       return sharesBuffer(op, tensor);
                     });
  if (!seesChanges && known.memoryChanges(tensor, stretch))
    return memoryChanges;
  if (known.memoryChanges(tensor, known.viewsOf(tensor).mergeableUses(
                                      known.positionOf(anchor))))
    return "a use of the source after its memref changed may be right only if "
           "merged with an earlier one";
  // Stock MLIR may have no way to compile a shape op that stays.
  if (isa_and_nonnull<shape::ShapeDialect>(anchor->getDialect()))
    return "";

  const Buffers::Group &versions = known.versionsOf(tensor);
  if (versions.faultyWrites > unsigned(onlySeemsToWriteAll(rewrite.root)))
    return "bufferization would lose what a partial write leaves of the source";
  if (!isRightOnlyOnCopy(rewrite.root) &&
      (mayNeedItsCopy(known, tensor) || mayNeedItsCopy(known, view)))
    return needsItsCopy;
  if (!isRightOnlyOnCopy(rewrite.root) && versions.hasFragileUser &&
      view.getDefiningOp<tensor::ExpandShapeOp>() && mayFuseWithUser(tensor) &&
      !losesAllReaders(view, rewrite.root))
    return "another user of the view may be right only once it is fused";
  // Bufferization lets a slice be read after it was put back, but only as that
  // very value.
  const Buffers::Group &views = known.viewsOf(tensor);
  Buffers::Span earlier{
      0, known.positionOf(skipsWrite ? view.getDefiningOp() : anchor)};
  if (views.firstReturn < earlier.end)
    return updatedInPlace;
  if (weighsCost && mayMoveDueCopy(rewrite, source))
    return updatedInPlace;
  return keepsUpdatesInPlace(rewrite, source, stretch) ? StringRef()
                                                       : updatedInPlace;
}

bool Lifetimes::keepsUpdatesInPlace(const BuiltRewrite &rewrite,
                                    const Source &source,
                                    const Buffers::Spans &stretch) {
  Value tensor = source.tensor, view = source.view;
  const Buffers::Group &versions = buffers->versionsOf(tensor);
  if (source.skipsWrite())
    return Buffers::count(versions.writes, buffers->after(tensor)) <= 1 &&
           losesAllReaders(view, rewrite.root);
  if (!source.skipped || !rewrite.skipsOnly(isAliasingView)) {
    // Without the copy, what is written to the result is written to the source.
    auto staysAsItIs = [&](Value result) {
      return !source.isHandedOn() || !isTensor(result) ||
             Buffers::count(buffers->versionsOf(result).writes,
                            buffers->after(result)) == 0;
    };
    return Buffers::count(versions.writes, stretch) == 0 &&
           llvm::all_of(rewrite.anchor->getResults(), staysAsItIs);
  }

  // A view may be the only place where the copy can go.
  if (source.isHandedOn() && versions.isPinned && versions.hasConflict &&
      Buffers::count(versions.writes, stretch) != 0)
    return false;
  // Behind an aliasing view, other versions were in conflict with it already.
  const Buffers::Writes &writes = buffers->viewsOf(tensor).writes;
  if (Buffers::count(writes, stretch) == 0)
    return true;
  if (!versions.memories.empty())
    return false;
  // The copy that one write costs may move to it from a view that is as large.
  bool movesOneCopy = !weighsCost && !versions.isPinned &&
                      Buffers::count(writes, buffers->after(view)) <= 1 &&
                      rewrite.skipsOnly([](Operation *op) {
                        return !isa<tensor::ExtractSliceOp>(op);
                      });
  // Fusing a reshape into its producer gives the later write a buffer of its
  // own.
  if (weighsCost && mayFuseWithUser(stripAliasingViews(tensor)))
    return false;
  return movesOneCopy ||
         (source.isHandedOn() && isHandedOnOnce(rewrite, tensor));
}

/// Whether a new read of `tensor` is sure to skip the slices in front of it
/// next, until it is rid of their strides.
bool Lifetimes::getsPastStrides(const BuiltRewrite &rewrite, Value tensor) {
  auto survey = [&]() -> Buffers & { return buffersAround(rewrite); };
  for (int step = 0; step < searchLimit; ++step) {
    if (!mayGatherFromStrides(rewrite, tensor, callers, survey))
      return true;
    Operation *view = tensor.getDefiningOp();
    if (!isa_and_nonnull<tensor::ExtractSliceOp, tensor::CastOp>(view) &&
        (weighsCost || !isAliasingView(view)))
      return false;
    Source next{view->getOperand(0), tensor, &view->getOpOperand(0),
                TensorUse::Read};
    BuiltRewrite nextRewrite = rewrite;
    nextRewrite.matched = view;
    if (spoilsUsefulFold(nextRewrite, next) ||
        !objectionTo(nextRewrite, next, /*skipsWrite=*/false).empty())
      return false;
    tensor = next.tensor;
  }
  return false;
}

StringRef Lifetimes::objectionTo(const BuiltRewrite &rewrite) {
  SmallVector<Source, 2> sources = rewrite.sources();
  if (sources.empty())
    return endsNeededConflict(rewrite) ? needsItsCopy : "";
  bool skipsWrite = llvm::any_of(sources, std::mem_fn(&Source::skipsWrite));
  auto survey = [&]() -> Buffers & { return buffersAround(rewrite); };
  for (const Source &source : sources) {
    if (spoilsUsefulFold(rewrite, source))
      return "stock MLIR merges the view with its source, and saves a copy";
    StringRef objection = objectionTo(rewrite, source, skipsWrite);
    if (!objection.empty())
      return objection;
    if (source.skipped &&
        (uncoversStridesToGather(rewrite, source, callers, survey) ||
         !getsPastStrides(rewrite, source.tensor)))
      return "a gather would ignore the strides of the source";
  }
  return "";
}

void Lifetimes::noteRewrite(const BuiltRewrite &rewrite) {
  if (buffers)
    buffers->replace(rewrite.anchor, rewrite.created, rewrite.replacement);
}

void Lifetimes::forget(Operation *op) {
  if (buffers)
    buffers->forget(op);
  for (Value result : llvm::make_filter_range(op->getResults(), isTensor)) {
    unchanging.forget(result);
    readersLeave.erase(result);
  }
}

void Lifetimes::clear() {
  buffers.reset();
  unchanging.clear();
  readersLeave.clear();
}

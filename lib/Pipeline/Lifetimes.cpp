#include "Pipeline/Lifetimes.h"

#include "Pipeline/Transfers.h"
#include "Pipeline/Vectorizer.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Shape/IR/Shape.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace mlir;
using namespace refold;

static constexpr StringRef memoryChanges =
    "the memref behind the source may be written or freed first";
static constexpr StringRef updatedInPlace =
    "the source is updated in place, and would have to be copied";

/// Calls `visit` on each use of a tensor's elements in `op` or its regions.
template <typename Visit>
static void forEachElementUse(Operation *op, Visit visit) {
  auto visitOwn = [&](Operation *user) {
    for (OpOperand &use : user->getOpOperands())
      if (isTensor(use.get()) && classify(use) != TensorUse::Size)
        visit(use);
  };
  if (op->getNumRegions() == 0)
    visitOwn(op);
  else
    op->walk(visitOwn);
}

SmallVector<Lifetimes::Source, 2>
Lifetimes::sourcesOf(const BuiltRewrite &rewrite) {
  llvm::SmallMapVector<Value, Source, 2> used;
  auto note = [&](Value tensor, TensorUse use) {
    Source &source =
        used.try_emplace(tensor, Source{tensor, nullptr, use}).first->second;
    source.use = std::max(source.use, use);
  };
  auto created =
      llvm::filter_to_vector<4>(rewrite.created, std::not_fn(isArithmetic));
  for (Operation *op : created)
    for (OpOperand &use : op->getOpOperands())
      if (isTensor(use.get()))
        if (TensorUse kind = classify(use); kind != TensorUse::Size)
          note(use.get(), kind);
  for (Value result : llvm::make_filter_range(rewrite.replacement, isTensor))
    note(result, TensorUse::Alias);
  if (used.empty())
    return {};

  // Neither a new tensor nor one that the root used alike lives any longer.
  auto drop = [&](Value tensor) {
    if (auto *found = used.find(tensor); found != used.end())
      found->second.tensor = nullptr;
  };
  for (Operation *op : created) {
    for (Value result : llvm::make_filter_range(op->getResults(), isTensor))
      drop(result);
    for (Region &region : op->getRegions())
      llvm::for_each(region.getArguments(), drop);
  }
  forEachElementUse(rewrite.anchor, [&](OpOperand &use) {
    if (classify(use) >= used.lookup(use.get()).use)
      drop(use.get());
  });
  for (Operation *op : rewrite.matched) {
    forEachElementUse(op, [&](OpOperand &use) {
      if (auto *found = used.find(use.get()); found != used.end())
        found->second.skipped = &use;
    });
  }
  SmallVector<Source, 2> sources;
  for (auto &[tensor, source] : used)
    if (source.tensor)
      sources.push_back(source);
  return sources;
}

/// The result of the view that used `tensor`, or else `tensor` itself: up to
/// there, the program kept its elements.
static Value lastSeenAt(const BuiltRewrite &rewrite, Value tensor,
                        OpOperand *skipped) {
  for (Operation *op : llvm::reverse(rewrite.matched))
    if (skipped && op->isAncestor(skipped->getOwner()))
      return op->getResult(0);
  return tensor;
}

/// How many ops a glance takes in.
static constexpr int searchLimit = 32;

/// Whether a glance shows that nothing is written between the two.
static bool isQuietBetween(Operation *view, Operation *reader) {
  Operation *op = view;
  for (int step = 0; op && op != reader && step < searchLimit; ++step) {
    if (op != view && !isArithmetic(op) && !isa<tensor::ExtractOp>(op) &&
        (op->getNumRegions() != 0 || !memoryChangedBy(op).empty() ||
         llvm::any_of(op->getOpOperands(), [](OpOperand &use) {
           return isTensor(use.get()) && classify(use) == TensorUse::Write;
         })))
      return false;
    op = op->getNextNode();
  }
  return op == reader;
}

/// Whether a glance shows that `tensor` is no version of a slice.
static bool isNoSlice(Value tensor) {
  for (int step = 0; tensor && step < searchLimit; ++step) {
    if (tensor.getDefiningOp<tensor::ExtractSliceOp>())
      return false;
    tensor = predecessorOf(tensor);
  }
  return !tensor;
}

/// Whether a glance shows that `reader` is no different from a later read of
/// `tensor` that the program has anyway, and that `view` keeps a reader.
static bool hasLaterTwin(Operation *reader, Value tensor, Value view) {
  auto isScalarRead = [&](Operation *op) {
    return op != reader && isa<tensor::ExtractOp>(op) && !op->use_empty();
  };
  auto first = view.user_begin();
  if (view.hasOneUse() ||
      !isScalarRead(*first == reader ? *std::next(first) : *first))
    return false;
  Operation *op = reader;
  for (int step = 0; op && step < searchLimit; ++step, op = op->getNextNode())
    if (isScalarRead(op) && op->getOperand(0) == tensor)
      return true;
  return false;
}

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

/// Whether no tensor but its own views can share the buffer of `origin`.
static bool ownsBuffer(Value origin) {
  Operation *op = origin.getDefiningOp();
  if (!op)
    return origin.getParentBlock()->isEntryBlock() &&
           isa<FunctionOpInterface>(origin.getParentBlock()->getParentOp());
  return (isCopyingView(op) || op->hasTrait<OpTrait::ConstantLike>()) &&
         llvm::none_of(op->getOpOperands(), [](OpOperand &use) {
           return isTensor(use.get()) &&
                  (classify(use) > TensorUse::Read || mayBeIdleCopy(use));
         });
}

/// Whether the uses of `tensor` and its views show that it never changes.
bool Lifetimes::isNeverWritten(Value tensor) {
  Operation *view = tensor.getDefiningOp();
  if (neverWritten.contains(tensor) ||
      (isAliasingView(view) && neverWritten.contains(view->getOperand(0)))) {
    neverWritten.insert(tensor);
    return true;
  }
  SmallVector<Value> views = {stripAliasingViews(tensor)};
  if (!ownsBuffer(views.front()) || callers.mayBeLent(views.front()))
    return false;
  for (size_t i = 0; i < views.size(); ++i) {
    for (OpOperand &use : views[i].getUses()) {
      Operation *user = use.getOwner();
      if (isa<tensor::ExtractOp>(user))
        continue;
      TensorUse kind = classify(use);
      if (kind == TensorUse::Alias && isAliasingView(user))
        views.push_back(user->getResult(0));
      else if (kind == TensorUse::Write || !memorySharedBy(user).empty() ||
               (kind == TensorUse::Alias ? !heirsOf(use).empty()
                                         : mayBeIdleCopy(use)))
        return false;
    }
  }
  neverWritten.insert_range(views);
  return true;
}

/// Whether all views that `rewrite` skips are of a kind.
static bool skipsOnly(const BuiltRewrite &rewrite,
                      function_ref<bool(Operation *)> isOfKind) {
  return llvm::all_of(rewrite.matched, [&](Operation *op) {
    return llvm::none_of(op->getResults(), isTensor) || isOfKind(op);
  });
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
  Operation *op = rewrite.anchor;
  do
    op = op->getParentOp();
  while (op->getParentOp() && !op->hasTrait<OpTrait::IsIsolatedFromAbove>());
  return buffers.emplace(op, callers, rewrite.created);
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

/// Whether all readers of `write` can skip it if `root` can, so that it goes.
bool Lifetimes::losesAllReaders(Operation *write, Operation *root) {
  Block *block = root->getBlock();
  if (onlyRead.contains({write, block}))
    return true;
  for (OpOperand &use : write->getUses()) {
    Operation *user = use.getOwner();
    if (user != root &&
        !(isTensor(use.get()) && classify(use) == TensorUse::Size) &&
        (user->getName() != root->getName() ||
         (user->getBlock() != block && isInVectorizableBody(user))))
      return false;
  }
  onlyRead.insert({write, block});
  return true;
}

StringRef Lifetimes::objectionTo(const BuiltRewrite &rewrite,
                                 const Source &source, bool skipsWrite) {
  Operation *anchor = rewrite.anchor;
  Value tensor = source.tensor;
  Value view = lastSeenAt(rewrite, tensor, source.skipped);
  // A read moves past one point. The others last for the rest of the function:
  // the replacement has uses, and a write goes only with its last reader.
  bool isBrief = !source.isHandedOn() && !skipsWrite;
  bool addsNoWrite = !source.isHandedOn() ||
                     (source.use == TensorUse::Alias && source.skipped &&
                      skipsOnly(rewrite, isAliasingView));
  if ((isBrief && !weighsCost && view.hasOneUse() &&
       isQuietBetween(view.getDefiningOp(), anchor) && isNoSlice(tensor)) ||
      (isBrief && isShortLived && source.skipped && ownsBuffer(tensor) &&
       hasLaterTwin(anchor, tensor, view)) ||
      (!buffers && addsNoWrite && isNeverWritten(tensor)))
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
                     skipsOnly(rewrite, [&](Operation *op) {
                       return sharesBuffer(op, tensor);
                     });
  if (!seesChanges && known.memoryChanges(tensor, stretch))
    return memoryChanges;
  // Stock MLIR may have no way to compile a shape op that stays.
  if (isa_and_nonnull<shape::ShapeDialect>(anchor->getDialect()))
    return "";

  const Buffers::Group &versions = known.versionsOf(tensor);
  if (versions.faultyWrites > unsigned(onlySeemsToWriteAll(rewrite.root)))
    return "bufferization would lose what a partial write leaves of the source";
  auto mayNeedItsCopy = [&](Value member) {
    const Buffers::Group &group = known.versionsOf(member);
    return group.fragileUsers != 0 &&
           (group.hasConflict || known.viewsOf(member).writes.size() > 1);
  };
  if (!isRightOnlyOnCopy(rewrite.root) &&
      (mayNeedItsCopy(tensor) || mayNeedItsCopy(view)))
    return "another user of the source may be right only behind a copy";
  // Bufferization lets a slice be read after it was put back, but only as that
  // very value. And where uses are in conflict already, any change may get
  // another one copied.
  const Buffers::Group &views = known.viewsOf(tensor);
  Buffers::Span earlier{
      0, known.positionOf(skipsWrite ? view.getDefiningOp() : anchor)};
  if (views.firstReturn < earlier.end ||
      (weighsCost && Buffers::count(views.writes, earlier) != 0))
    return updatedInPlace;
  return keepsUpdatesInPlace(rewrite, source, view, stretch) ? StringRef()
                                                             : updatedInPlace;
}

bool Lifetimes::keepsUpdatesInPlace(const BuiltRewrite &rewrite,
                                    const Source &source, Value view,
                                    const Buffers::Spans &stretch) {
  Value tensor = source.tensor;
  const Buffers::Group &versions = buffers->versionsOf(tensor);
  if (source.skipped && classify(*source.skipped) == TensorUse::Write)
    return Buffers::count(versions.writes, buffers->after(tensor)) <= 1 &&
           losesAllReaders(source.skipped->getOwner(), rewrite.anchor);
  if (!source.skipped || !skipsOnly(rewrite, isAliasingView)) {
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
                      skipsOnly(rewrite, [](Operation *op) {
                        return !isa<tensor::ExtractSliceOp>(op);
                      });
  // Fusing a reshape into its producer gives the later write a buffer of its
  // own.
  Operation *producer = stripAliasingViews(tensor).getDefiningOp();
  if (weighsCost && producer &&
      (isa<linalg::LinalgOp>(producer) ||
       producer->hasTrait<OpTrait::Elementwise>()))
    return false;
  return movesOneCopy ||
         (source.isHandedOn() && isHandedOnOnce(rewrite, tensor));
}

/// The vectorizer gathers as if from contiguous memory, which a copy is.
StringRef Lifetimes::objectionToGather(const BuiltRewrite &rewrite,
                                       const Source &source) {
  auto mayBeStrided = [&](Value tensor) {
    return isStridedWindow(
        tensor, [&](Value origin) { return callers.mayBeStrided(origin); });
  };
  if (!source.skipped ||
      isa<tensor::ExtractSliceOp, tensor::ExpandShapeOp, tensor::CastOp>(
          source.skipped->getOwner()) ||
      !mayEndInLinalgBody(rewrite.anchor->getBlock(), callers) ||
      !mayBeStrided(source.tensor))
    return "";
  // No harm is done if the read can go on to skip the slices as well.
  Value origin = stripAliasingViews(source.tensor);
  Buffers &known = buffersAround(rewrite);
  Buffers::Spans stretch = known.between(origin, rewrite.anchor);
  if (!mayBeStrided(origin) && !known.memoryChanges(origin, stretch) &&
      Buffers::count(known.viewsOf(origin).writes, stretch) == 0)
    return "";
  return "the vectorizer would gather from a strided source";
}

StringRef Lifetimes::objectionTo(const BuiltRewrite &rewrite) {
  SmallVector<Source, 2> sources = sourcesOf(rewrite);
  bool skipsWrite = llvm::any_of(sources, [](const Source &source) {
    return source.skipped && classify(*source.skipped) == TensorUse::Write;
  });
  for (const Source &source : sources) {
    StringRef objection = objectionTo(rewrite, source, skipsWrite);
    if (objection.empty())
      objection = objectionToGather(rewrite, source);
    if (!objection.empty())
      return objection;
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
  else
    for (Value result : llvm::make_filter_range(op->getResults(), isTensor))
      neverWritten.erase(result);
}

void Lifetimes::clear() {
  buffers.reset();
  neverWritten.clear();
  onlyRead.clear();
}

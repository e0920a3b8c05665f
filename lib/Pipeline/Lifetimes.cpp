#include "Pipeline/Lifetimes.h"

#include "Pipeline/AliasFolds.h"
#include "Pipeline/Gathers.h"
#include "Pipeline/Glances.h"
#include "Pipeline/LateReads.h"
#include "Pipeline/PartialTransfers.h"
#include "Pipeline/Updates.h"
#include "Pipeline/UsefulFolds.h"
#include "Support/Definitions.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace refold;

static constexpr StringRef needsItsCopy =
    "another user of the source may be right only behind a copy";

/// Bounds each search, so that an op of a long chain costs a constant.
static constexpr int searchLimit = 32;

/// The part of the function through which the source now has to last.
static Buffers::Spans stretchOf(const BuiltRewrite &rewrite,
                                const UsedTensor &source, Survey &survey) {
  Operation *anchor = rewrite.anchor;
  Value view = source.view;
  Buffers &known = survey.buffersAround(rewrite);
  Buffers::Spans stretch = known.between(view, anchor);
  Operation *host = lastHost(anchor, survey.callers).op;
  if (host && host != anchor &&
      view.getParentRegion()->isAncestor(host->getParentRegion()))
    stretch.append(known.between(view, host));
  if (!source.isBrief() || !host)
    stretch.push_back(known.after(view));
  // A copy that only some of its readers skip saves nothing. It may also be
  // left with one user, into which stock MLIR then moves it.
  else if (source.skipped && !isAliasingView(view.getDefiningOp()) &&
           (survey.weighsCost || isa<linalg::LinalgOp>(view.getDefiningOp())))
    stretch.push_back(known.lifeOf(view));
  return stretch;
}

static StringRef memoryObjectionTo(const BuiltRewrite &rewrite,
                                   const UsedTensor &source,
                                   const Buffers::Spans &stretch,
                                   Buffers &known) {
  Operation *anchor = rewrite.anchor;
  Value tensor = source.tensor;
  // A view that is no copy has always seen what happens to the memref. Whether
  // a reshape is one depends on the layout of its source.
  bool seesChanges = source.skipped && known.viewsOf(tensor).writes.empty() &&
                     !isa<tensor::CollapseShapeOp, tensor::ReshapeOp>(anchor) &&
                     rewrite.skipsOnly([&](Operation *op) {
                       return sharesBuffer(op, tensor);
                     });
  if (!seesChanges && known.memoryChanges(tensor, stretch))
    return "the memref behind the source may be written or freed first";
  if (source.skipsWrite() && known.memoryChanges(tensor, known.after(tensor)))
    return "the skipped write may be what gets the source copied before its "
           "memref changes";
  if (known.memoryChanges(tensor, known.viewsOf(tensor).mergeableUses(
                                      known.positionOf(anchor))))
    return "a use of the source after its memref changed may be right only if "
           "merged with an earlier one";
  return "";
}

/// Whether a user of `tensor` may be right only since a conflict gets it
/// copied.
static bool mayNeedItsCopy(Buffers &known, Value tensor) {
  const Buffers::Group &versions = known.versionsOf(tensor);
  return versions.hasFragileUser &&
         (versions.hasConflict || known.viewsOf(tensor).writes.size() > 1);
}

/// Whether a read that needs no source at all may end such a conflict.
static bool endsNeededConflict(const BuiltRewrite &rewrite, Survey &survey) {
  if (!isa<tensor::ExtractOp>(rewrite.root))
    return false;
  auto needsConflict = [&](Value tensor) {
    if (!isTensor(tensor) ||
        (!survey.hasBuffers() && survey.isUnchanging(tensor)))
      return false;
    Buffers &known = survey.buffersAround(rewrite);
    return mayNeedItsCopy(known, tensor) ||
           known.versionsOf(tensor).faultyWrites != 0;
  };
  return llvm::any_of(rewrite.matched, [&](Operation *view) {
    return llvm::any_of(view->getOperands(), needsConflict);
  });
}

/// Stock MLIR gets some ops right only by chance, which a rewrite nearby may
/// end.
static StringRef neighbourObjectionTo(const BuiltRewrite &rewrite,
                                      const UsedTensor &source,
                                      Survey &survey) {
  Value tensor = source.tensor, view = source.view;
  Buffers &known = survey.buffersAround(rewrite);
  const Buffers::Group &versions = known.versionsOf(tensor);
  if (versions.faultyWrites >
      unsigned(onlySeemsToWriteAll(rewrite.root, survey.callers)))
    return "bufferization would lose what a partial write leaves of the source";
  if (isRightOnlyOnCopy(rewrite.root, /*mayHideExpand=*/false))
    return "";
  // Skipping a write may start such a conflict, or let stock MLIR find the
  // sizes.
  if (mayNeedItsCopy(known, tensor) || mayNeedItsCopy(known, view) ||
      (versions.hasFragileUser && source.skipsWrite()))
    return needsItsCopy;
  if (versions.hasFragileUser && keepsExpandFromFusing(rewrite, source, survey))
    return "another user of the view may be right only once it is fused";
  return "";
}

/// Whether the body that holds a new read may move to another function, which
/// changes the source.
static bool mayChangeElsewhere(const BuiltRewrite &rewrite,
                               const UsedTensor &source, Survey &survey) {
  if (!lastHost(rewrite.anchor, survey.callers).mayLeaveFunction)
    return false;
  Value origin = stripAliasingViews(source.tensor);
  return survey.callers.mayComeFrom(Origin::Updated, origin) ||
         !survey.buffersAround(rewrite).versionsOf(origin).memories.empty();
}

static StringRef objectionTo(const BuiltRewrite &rewrite,
                             const UsedTensor &source, Survey &survey) {
  if (spoilsUsefulFold(rewrite, source, survey))
    return "stock MLIR merges the view with its source, and saves a copy";
  if (!rewrite.skipsOnly(
          llvm::IsaPred<tensor::ExtractSliceOp, tensor::ExpandShapeOp,
                        tensor::CastOp>) &&
      mayChangeElsewhere(rewrite, source, survey))
    return "stock MLIR may move the read to another function, where the source "
           "changes";
  if (isPlainlyHarmless(rewrite, source, survey))
    return "";
  Buffers::Spans stretch = stretchOf(rewrite, source, survey);
  StringRef objection = memoryObjectionTo(rewrite, source, stretch,
                                          survey.buffersAround(rewrite));
  if (rewrite.lowersShapeOp())
    return objection;
  if (objection.empty())
    objection = neighbourObjectionTo(rewrite, source, survey);
  // Stock MLIR updates nothing in place for an op that it does not know.
  if (objection.empty() && !hasNoDefinition(rewrite.root->getName()) &&
      !keepsUpdatesInPlace(rewrite, source, stretch, survey))
    objection = "the source is updated in place, and would have to be copied";
  return objection;
}

/// Whether a new read of `tensor` is sure to skip the slices in front of it
/// next, until it is rid of their strides.
static bool getsPastStrides(const BuiltRewrite &rewrite, Value tensor,
                            Survey &survey) {
  for (int step = 0; step < searchLimit; ++step) {
    if (!mayGatherFromStrides(rewrite, tensor, survey))
      return true;
    Operation *view = tensor.getDefiningOp();
    if (!isa_and_nonnull<tensor::ExtractSliceOp, tensor::CastOp>(view) &&
        (survey.weighsCost || !isAliasingView(view)))
      return false;
    UsedTensor source{view->getOperand(0), tensor, &view->getOpOperand(0),
                      TensorUse::Read};
    BuiltRewrite next = rewrite;
    next.matched = view;
    if (!objectionTo(next, source, survey).empty())
      return false;
    tensor = source.tensor;
  }
  return false;
}

StringRef refold::lifetimeObjectionTo(const BuiltRewrite &rewrite,
                                      Survey &survey) {
  SmallVector<UsedTensor, 2> sources = rewrite.sources();
  if (sources.empty())
    return endsNeededConflict(rewrite, survey) ? needsItsCopy : "";
  for (const UsedTensor &source : sources) {
    StringRef objection = objectionTo(rewrite, source, survey);
    if (!objection.empty())
      return objection;
    if (source.skipped &&
        ((source.isHandedOn() && uncoversStridesToGather(rewrite, survey)) ||
         !getsPastStrides(rewrite, source.tensor, survey)))
      return "a gather would ignore the strides of the source";
  }
  return "";
}

#include "Pipeline/Glances.h"

#include "Pipeline/Search.h"
#include "Pipeline/UsefulFolds.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace refold;

/// How many ops a glance takes in.
static constexpr int searchLimit = 32;

/// Whether nothing is written between the two.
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

/// Whether `tensor` is no version of a slice.
static bool isNoSlice(Value tensor) {
  auto isSlice = [](Value version) {
    return version.getDefiningOp<tensor::ExtractSliceOp>();
  };
  auto step = [&](Value later) {
    return isSlice(later) ? Value() : predecessorOf(later);
  };
  Value origin = followBack(tensor, step, searchLimit);
  return origin && !isSlice(origin);
}

/// Whether no `insert_slice` may have put the source back where it came from.
static bool isNotPutBack(const UsedTensor &source) {
  auto mayPutBack = [&](OpOperand &use) {
    return &use != source.skipped && (isa<tensor::InsertSliceOp>(use.getOwner())
                                          ? use.getOperandNumber() == 0
                                          : classify(use) == TensorUse::Alias);
  };
  Value tensor = source.tensor;
  return isNoSlice(tensor) || (!isAliasingView(tensor.getDefiningOp()) &&
                               !tensor.hasNUsesOrMore(searchLimit) &&
                               llvm::none_of(tensor.getUses(), mayPutBack));
}

/// Whether `--cse` may merge the copy `view` with another one of `tensor`.
static bool mayHaveEqualCopy(Operation *view, Value tensor) {
  int step = 0;
  return llvm::any_of(tensor.getUsers(), [&](Operation *user) {
    return ++step > searchLimit ||
           (user != view && user->getName() == view->getName());
  });
}

/// Whether `reader` alone uses the view, and nothing is written between them.
static bool followsItsViewClosely(Operation *reader, const UsedTensor &source) {
  Operation *view = source.view.getDefiningOp();
  return source.view.hasOneUse() && isQuietBetween(view, reader) &&
         isNotPutBack(source) &&
         (isAliasingView(view) || !mayHaveEqualCopy(view, source.tensor));
}

/// Whether the view has only scalar reads, and nothing is written before them.
static bool isOnlyReadNearby(const UsedTensor &source) {
  Operation *view = source.view.getDefiningOp();
  auto isNearbyRead = [&](Operation *user) {
    return isa<tensor::ExtractOp>(user) && isQuietBetween(view, user);
  };
  return llvm::all_of(view->getUsers(), isNearbyRead) && isNotPutBack(source);
}

/// Whether `reader` is no different from a later read of the source that the
/// program has anyway, and the view keeps a reader.
static bool hasLaterTwin(Operation *reader, const UsedTensor &source) {
  auto isScalarRead = [&](Operation *op) {
    return op != reader && isa<tensor::ExtractOp>(op) && !op->use_empty();
  };
  auto first = source.view.user_begin();
  if (!source.skipped || source.view.hasOneUse() ||
      !ownsBuffer(source.tensor) ||
      !isScalarRead(*first == reader ? *std::next(first) : *first))
    return false;
  Operation *op = reader;
  for (int step = 0; op && step < searchLimit; ++step, op = op->getNextNode())
    if (isScalarRead(op) && op->getOperand(0) == source.tensor)
      return true;
  return false;
}

/// Whether the first version of `tensor` is no memref's content.
static bool startsInOwnBuffer(Value tensor, const Callers &callers) {
  Value origin = followBack(tensor, predecessorOf);
  return origin &&
         (origin.getDefiningOp<tensor::EmptyOp>() || ownsBuffer(origin)) &&
         !callers.mayComeFrom(Origin::Memref, origin);
}

/// For a read, where a walk over the function would serve this root alone.
static bool isHarmlessAtSecondGlance(const BuiltRewrite &rewrite,
                                     const UsedTensor &source, Survey &survey) {
  if (!source.skipped)
    return false;
  // A view that is no copy has always seen what happens to the buffer.
  bool isNoCopy = sharesBuffer(source.skipped->getOwner(), source.tensor);
  if (hasLaterTwin(rewrite.anchor, source) &&
      (isNoCopy || !survey.callers.mayComeFrom(Origin::Memref, source.tensor)))
    return true;
  return rewrite.skipsOnly(isAliasingView) &&
         ((!survey.weighsCost && isOnlyReadNearby(source)) ||
          ((isNoCopy || startsInOwnBuffer(source.tensor, survey.callers)) &&
           survey.isOnlyRead(stripAliasingViews(source.tensor))));
}

bool refold::isPlainlyHarmless(const BuiltRewrite &rewrite,
                               const UsedTensor &source, Survey &survey) {
  if (source.isBrief() &&
      ((!survey.weighsCost && followsItsViewClosely(rewrite.anchor, source)) ||
       (survey.isShortLived &&
        isHarmlessAtSecondGlance(rewrite, source, survey))))
    return true;
  bool addsNoWrite = !source.isHandedOn() ||
                     (source.use == TensorUse::Alias && source.skipped &&
                      rewrite.skipsOnly(isAliasingView));
  return !survey.hasBuffers() && addsNoWrite &&
         !keepsExpandFromFusing(rewrite, source, survey) &&
         survey.isUnchanging(source.tensor) &&
         (isAliasingView(source.view.getDefiningOp()) ||
          survey.isOnlyRead(source.view));
}

#include "Pipeline/AliasFolds.h"

#include "Pipeline/Vectorizer.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace refold;

/// Bounds each search, so that an op of a long chain costs a constant.
static constexpr unsigned searchLimit = 16;

/// The `expand_shape` whose memref will be that of `tensor`, or hold it.
static tensor::ExpandShapeOp expandBehind(Value tensor, bool &isSliced) {
  for (unsigned step = 0; tensor && step < searchLimit; ++step) {
    Operation *op = tensor.getDefiningOp();
    if (auto expand = dyn_cast_or_null<tensor::ExpandShapeOp>(op))
      return expand;
    if (isa_and_nonnull<tensor::CollapseShapeOp, tensor::ReshapeOp>(op))
      break;
    isSliced |= isa_and_nonnull<tensor::ExtractSliceOp>(op);
    tensor = predecessorOf(tensor);
  }
  return {};
}

/// Whether `read` would go wrong on the buffer of `tensor`.
static bool isMisfolded(vector::TransferReadOp read, Value tensor,
                        bool isSliced = false) {
  tensor::ExpandShapeOp expand = expandBehind(tensor, isSliced);
  ArrayRef<int64_t> lanes = read.getVectorType().getShape();
  if (!expand)
    return false;
  // Lowering turns other maps into minor identities, of another rank.
  if (isSliced || !read.getPermutationMap().isMinorIdentity())
    return true;
  // From the inside, up to the first dim of the source that was split. An n-D
  // read may have been cut into rows by then, so its rank is no protection.
  SmallVector<ReassociationIndices> groups = expand.getReassociationIndices();
  for (size_t inner = 0; inner < lanes.size() && inner < groups.size();
       ++inner) {
    const ReassociationIndices &group = groups[groups.size() - 1 - inner];
    if (group.size() == 1)
      continue;
    size_t dim = lanes.size() - 1 - inner;
    return !read.isDimInBounds(dim) ||
           llvm::any_of(lanes.take_front(dim),
                        [](int64_t n) { return n != 1; });
  }
  return false;
}

/// Whether `--canonicalize` may turn the views up to `tensor` into one expand.
static bool mayBecomeExpand(Value tensor) {
  if (auto cast = tensor.getDefiningOp<tensor::CastOp>())
    tensor = cast.getSource();
  auto collapse = tensor.getDefiningOp<tensor::CollapseShapeOp>();
  auto expand = collapse
                    ? collapse.getSrc().getDefiningOp<tensor::ExpandShapeOp>()
                    : nullptr;
  return expand &&
         collapse.getResultType().getRank() > expand.getSrcType().getRank();
}

/// Whether `op` is a slice that keeps one unit dim and drops another. Stock
/// MLIR tells which by their strides, unless they lie side by side with the
/// stride 1.
static bool leavesUnitDimsInDoubt(Operation *op) {
  auto slice = dyn_cast<tensor::ExtractSliceOp>(op);
  if (!slice || slice.getType().getRank() == slice.getSourceType().getRank() ||
      !llvm::is_contained(slice.getType().getShape(), 1))
    return false;
  ArrayRef<int64_t> sizes = slice.getStaticSizes();
  size_t first = llvm::find(sizes, 1) - sizes.begin();
  size_t count = llvm::count(sizes, 1);
  auto isOne = [](int64_t number) { return number == 1; };
  return !llvm::all_of(sizes.slice(first, count), isOne) ||
         !llvm::all_of(slice.getStaticStrides().slice(first, count), isOne);
}

bool refold::isRightOnlyOnCopy(Operation *op) {
  if (auto read = dyn_cast<vector::TransferReadOp>(op))
    return isMisfolded(read, read.getBase()) || mayBecomeExpand(read.getBase());
  if (isa<vector::GatherOp, vector::ScatterOp>(op))
    return isStridedWindow(op->getOperand(0), llvm::IsaPred<BlockArgument>);
  if (isa<tensor::ExtractOp>(op))
    return isInLinalgBody(op) && isStridedWindow(op->getOperand(0));
  return leavesUnitDimsInDoubt(op);
}

/// A misfolded read may be right by chance, but only on the same reshape.
static bool isExpandedAlike(Value a, Value b) {
  auto formOf = [](Value tensor) {
    bool isSliced = false;
    tensor::ExpandShapeOp expand = expandBehind(tensor, isSliced);
    return expand ? std::tuple(expand.getReassociation(), expand.getType(),
                               isSliced)
                  : std::tuple(ArrayAttr(), TensorType(), false);
  };
  return formOf(a) == formOf(b);
}

/// Whether some read of `tensor` or of its heirs goes wrong only on `to`.
static bool exposesUser(Value tensor, Value from, Value to, bool isSliced,
                        unsigned &stepsLeft) {
  if (stepsLeft == 0)
    return true;
  --stepsLeft;
  for (OpOperand &use : tensor.getUses()) {
    Operation *user = use.getOwner();
    if (auto read = dyn_cast<vector::TransferReadOp>(user)) {
      if (isMisfolded(read, to, isSliced) && !isExpandedAlike(from, to))
        return true;
      continue;
    }
    if (classify(use) < TensorUse::Alias ||
        isa<tensor::ExpandShapeOp, tensor::CollapseShapeOp, tensor::ReshapeOp>(
            user))
      continue;
    for (Value heir : heirsOf(use))
      if (exposesUser(heir, from, to,
                      isSliced || isa<tensor::ExtractSliceOp>(user), stepsLeft))
        return true;
  }
  return false;
}

/// Whether `to` and a `collapse_shape` of `from` would fold into one
/// `expand_shape` that a vector is read from.
static bool mergesIntoReadExpand(Value from, Value to) {
  auto expand = to.getDefiningOp<tensor::ExpandShapeOp>();
  if (!expand || isAliasingView(from.getDefiningOp()))
    return false;
  return llvm::any_of(from.getUsers(), [&](Operation *user) {
    auto collapse = dyn_cast<tensor::CollapseShapeOp>(user);
    return collapse &&
           collapse.getResultType().getRank() > expand.getSrcType().getRank() &&
           llvm::any_of(user->getUsers(),
                        llvm::IsaPred<vector::TransferReadOp>);
  });
}

/// Whether a misfolded read lies behind `tensor`. Its indices go on through
/// each `collapse_shape`, so it may be right by chance only with these very
/// ones.
static bool leadsToMisfoldedRead(Value tensor, unsigned &stepsLeft) {
  for (OpOperand &use : tensor.getUses()) {
    if (stepsLeft == 0)
      break;
    --stepsLeft;
    if (auto read = dyn_cast<vector::TransferReadOp>(use.getOwner())) {
      if (isMisfolded(read, read.getBase()))
        return true;
    } else if (classify(use) >= TensorUse::Alias) {
      for (Value heir : heirsOf(use))
        if (leadsToMisfoldedRead(heir, stepsLeft))
          return true;
    }
  }
  return false;
}

/// `--fold-memref-alias-ops` moves a read through an `expand_shape` as if each
/// of its dims were one of the source.
static bool exposesReadOfExpand(const BuiltRewrite &rewrite) {
  if (unsigned stepsLeft = 4 * searchLimit;
      isa<tensor::CollapseShapeOp>(rewrite.anchor) &&
      leadsToMisfoldedRead(rewrite.anchor->getResult(0), stepsLeft))
    return true;
  auto readsAlready = [&](Value tensor) {
    return llvm::is_contained(rewrite.anchor->getOperands(), tensor);
  };
  for (Operation *op : rewrite.created)
    if (auto read = dyn_cast<vector::TransferReadOp>(op))
      if (isTensor(read.getBase()) && !readsAlready(read.getBase()) &&
          isMisfolded(read, read.getBase()))
        return true;
  for (auto [from, to] :
       llvm::zip(rewrite.anchor->getResults(), rewrite.replacement)) {
    bool isSliced = false;
    unsigned stepsLeft = 4 * searchLimit;
    if (isTensor(to) && expandBehind(to, isSliced) &&
        (mergesIntoReadExpand(from, to) ||
         exposesUser(from, from, to, /*isSliced=*/false, stepsLeft)))
      return true;
  }
  return false;
}

StringRef refold::aliasFoldObjectionTo(const BuiltRewrite &rewrite) {
  if (rewrite.onlyReadsScalars())
    return "";
  if (llvm::any_of(rewrite.created, leavesUnitDimsInDoubt))
    return "stock MLIR could mistake which unit dims are dropped";
  if (exposesReadOfExpand(rewrite))
    return "stock MLIR would fold a vector read of an expand_shape wrongly";
  return "";
}

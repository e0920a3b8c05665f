#include "Pipeline/Transfers.h"

#include "Pipeline/TensorUses.h"
#include "Pipeline/Vectorizer.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace refold;

/// Bounds each search, so that an op of a long chain costs a constant.
static constexpr unsigned searchLimit = 16;

bool refold::onlySeemsToWriteAll(Operation *op) {
  auto write = dyn_cast<vector::TransferWriteOp>(op);
  if (!write || !isTensor(write.getBase()) ||
      !llvm::all_of(write.getIndices(),
                    [](Value index) { return isZeroInteger(index); }))
    return false;
  ArrayRef<int64_t> lanes = write.getVectorType().getShape();
  // Canonicalization may yet find a size, which then counts as small enough.
  for (auto [size, count] : llvm::zip(write.getShapedType().getShape(), lanes))
    if (size > count)
      return false;
  if (write.getMask() || write.isMasked())
    return true;
  return llvm::any_of(llvm::zip(write.getShapedType().getShape(),
                                write.getTransferChunkAccessed()),
                      [](auto dim) {
                        return std::get<0>(dim) != 1 &&
                               std::get<0>(dim) > std::get<1>(dim);
                      });
}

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

/// `--fold-memref-alias-ops` moves a read through an `expand_shape` as if each
/// of its dims were one of the source.
static bool exposesReadOfExpand(const BuiltRewrite &rewrite) {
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

/// Two of these may cancel, and leave the ops around them side by side.
static bool onlyChangesType(Operation *op) {
  return isa_and_nonnull<tensor::CastOp, tensor::ExpandShapeOp,
                         tensor::CollapseShapeOp, tensor::ReshapeOp>(op);
}

static bool isWritten(Value tensor) {
  for (unsigned step = 0;
       step < searchLimit && onlyChangesType(tensor.getDefiningOp()); ++step)
    tensor = tensor.getDefiningOp()->getOperand(0);
  return tensor.getDefiningOp<vector::TransferWriteOp>();
}

static bool isInMask(Operation *op) {
  return isa<vector::TransferReadOp, vector::TransferWriteOp>(op) &&
         isa<vector::MaskOp>(op->getParentOp());
}

/// Whether a transfer in a `vector.mask` follows `tensor`, past any others.
static bool reachesMask(Value tensor, unsigned depth = 0) {
  return llvm::any_of(tensor.getUsers(), [&](Operation *user) {
    return isInMask(user) ||
           ((isa<vector::TransferWriteOp>(user) || onlyChangesType(user)) &&
            (depth == searchLimit ||
             reachesMask(user->getResult(0), depth + 1)));
  });
}

/// Stock MLIR combines a transfer with the write before it, and overlooks a
/// `vector.mask` around the later one.
static bool joinsWriteToMask(const BuiltRewrite &rewrite) {
  for (Operation *op : rewrite.created)
    if (isInMask(op) &&
        isWritten(cast<VectorTransferOpInterface>(op).getBase()))
      return true;
  for (auto [from, to] :
       llvm::zip(rewrite.anchor->getResults(), rewrite.replacement))
    if (isTensor(to) && isWritten(to) && reachesMask(from))
      return true;
  return false;
}

StringRef refold::transferObjectionTo(const BuiltRewrite &rewrite) {
  auto isTransfer =
      llvm::IsaPred<vector::TransferReadOp, vector::TransferWriteOp>;
  if (llvm::none_of(rewrite.replacement, isTensor) &&
      llvm::none_of(rewrite.created, isTransfer))
    return "";
  if (llvm::any_of(rewrite.created, leavesUnitDimsInDoubt))
    return "stock MLIR could mistake which unit dims are dropped";
  if (exposesReadOfExpand(rewrite))
    return "stock MLIR would fold a vector read of an expand_shape wrongly";
  if (joinsWriteToMask(rewrite))
    return "stock MLIR would overlook the mask of a transfer that follows a "
           "write";
  if (llvm::any_of(rewrite.created, onlySeemsToWriteAll) &&
      !onlySeemsToWriteAll(rewrite.root))
    return "bufferization would take a partial write for a whole one";
  return "";
}

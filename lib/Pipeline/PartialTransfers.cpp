#include "Pipeline/PartialTransfers.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace refold;

/// Bounds each search, so that an op of a long chain costs a constant.
static constexpr unsigned searchLimit = 16;

/// Whether a transfer at 0 would seem to cover its tensor, and may not.
static bool onlySeemsToCoverAll(VectorTransferOpInterface transfer) {
  if (!isTensor(transfer.getBase()))
    return false;
  ArrayRef<int64_t> lanes = transfer.getVectorType().getShape();
  // Canonicalization may yet find a size, which then counts as small enough.
  for (auto [size, count] :
       llvm::zip(transfer.getShapedType().getShape(), lanes))
    if (size > count)
      return false;
  if (transfer.getMask() || isa<vector::MaskOp>(transfer->getParentOp()))
    return true;
  return llvm::any_of(llvm::zip(transfer.getShapedType().getShape(),
                                transfer.getTransferChunkAccessed()),
                      [](auto dim) {
                        return std::get<0>(dim) != 1 &&
                               std::get<0>(dim) > std::get<1>(dim);
                      });
}

bool refold::onlySeemsToWriteAll(Operation *op) {
  auto write = dyn_cast<vector::TransferWriteOp>(op);
  return write &&
         llvm::all_of(write.getIndices(),
                      [](Value index) { return isZeroInteger(index); }) &&
         onlySeemsToCoverAll(write);
}

/// Whether stock MLIR may fold `number` to a constant.
static bool mayBeConstant(Value number, unsigned &stepsLeft) {
  Operation *op = number.getDefiningOp();
  if (auto read = dyn_cast_or_null<tensor::ExtractOp>(op)) {
    Operation *origin = read.getTensor().getDefiningOp();
    for (unsigned step = 0; step < searchLimit && isAliasingView(origin);
         ++step)
      origin = origin->getOperand(0).getDefiningOp();
    return origin && (origin->hasTrait<OpTrait::ConstantLike>() ||
                      isa<tensor::FromElementsOp, tensor::GenerateOp,
                          tensor::SplatOp, linalg::FillOp>(origin));
  }
  if (!op || !isArithmetic(op))
    return false;
  if (stepsLeft == 0)
    return true;
  --stepsLeft;
  return llvm::all_of(op->getOperands(), [&](Value operand) {
    return mayBeConstant(operand, stepsLeft);
  });
}

/// Whether `number` leads to an index of a transfer that goes wrong at 0.
static bool placesDoubtfulTransfer(Value number, unsigned &stepsLeft) {
  for (Operation *user : number.getUsers()) {
    if (stepsLeft == 0)
      break;
    --stepsLeft;
    if (isArithmetic(user) || isa<affine::AffineApplyOp>(user)) {
      if (placesDoubtfulTransfer(user->getResult(0), stepsLeft))
        return true;
    } else if (auto transfer = dyn_cast<VectorTransferOpInterface>(user)) {
      if (llvm::is_contained(transfer.getIndices(), number) &&
          onlySeemsToCoverAll(transfer))
        return true;
    }
  }
  return false;
}

/// A constant cannot be disguised.
static bool fixesPlaceOfTransfer(const BuiltRewrite &rewrite) {
  for (auto [from, to] :
       llvm::zip(rewrite.anchor->getResults(), rewrite.replacement)) {
    unsigned stepsBack = searchLimit, stepsOn = 2 * searchLimit;
    if (to.getType().isIntOrIndex() && mayBeConstant(to, stepsBack) &&
        placesDoubtfulTransfer(from, stepsOn))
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

StringRef refold::partialTransferObjectionTo(const BuiltRewrite &rewrite) {
  if (fixesPlaceOfTransfer(rewrite))
    return "at a constant 0, stock MLIR would take a partial transfer for a "
           "whole one";
  if (rewrite.onlyReadsScalars())
    return "";
  if (joinsWriteToMask(rewrite))
    return "stock MLIR would overlook the mask of a transfer that follows a "
           "write";
  if (llvm::any_of(rewrite.created, onlySeemsToWriteAll) &&
      !onlySeemsToWriteAll(rewrite.root))
    return "bufferization would take a partial write for a whole one";
  return "";
}

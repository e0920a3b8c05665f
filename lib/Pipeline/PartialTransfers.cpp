#include "Pipeline/PartialTransfers.h"

#include "Pipeline/Search.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Interfaces/CallInterfaces.h"

using namespace mlir;
using namespace refold;

bool refold::onlySeemsToCoverAll(Operation *op) {
  if (!isa<vector::TransferReadOp, vector::TransferWriteOp>(op))
    return false;
  auto transfer = cast<VectorTransferOpInterface>(op);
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
  if (isa<vector::TransferReadOp>(op))
    return false;
  for (const auto &[dim, size, accessed] :
       llvm::enumerate(transfer.getShapedType().getShape(),
                       transfer.getTransferChunkAccessed())) {
    int64_t largest = ShapedType::isStatic(size) ? size
                      : dim < lanes.size()       ? lanes[dim]
                                                 : INT64_MAX;
    if (largest > std::max<int64_t>(accessed, 1))
      return true;
  }
  return false;
}

/// Whether stock MLIR may fold `number` to a constant. `ifUnknown` answers for
/// arguments, and for what calls and regions give.
static bool mayBeConstant(Value number, function_ref<bool(Value)> ifUnknown) {
  constexpr size_t searchLimit = 16;
  SmallVector<Value, searchLimit> parts = {number};
  for (size_t step = 0; !parts.empty() && step < searchLimit; ++step) {
    Value part = parts.pop_back_val();
    Operation *op = part.getDefiningOp();
    if (auto read = dyn_cast_or_null<tensor::ExtractOp>(op)) {
      Value tensor = skipBack(read.getTensor(), isAliasingView);
      if (tensor &&
          !isa_and_nonnull<arith::ConstantOp, tensor::FromElementsOp,
                           tensor::GenerateOp, tensor::SplatOp, linalg::FillOp>(
              tensor.getDefiningOp()))
        return false;
    } else if (op && isArithmetic(op)) {
      llvm::append_range(parts, op->getOperands());
    } else if ((op && op->getNumRegions() == 0 && !isa<CallOpInterface>(op)) ||
               !ifUnknown(part)) {
      return false;
    }
  }
  return true;
}

bool refold::onlySeemsToWriteAll(Operation *op, const Callers &callers) {
  auto mayBeZero = [&](Value index) {
    if (std::optional<int64_t> known = getConstantIntValue(index))
      return *known == 0;
    return mayBeConstant(index, [&](Value unknown) {
      return callers.mayComeFrom(Origin::Constant, unknown);
    });
  };
  auto write = dyn_cast<vector::TransferWriteOp>(op);
  return write && onlySeemsToCoverAll(write) &&
         llvm::all_of(write.getIndices(), mayBeZero);
}

/// Whether `number` leads to an index of a transfer that goes wrong at 0.
static bool placesDoubtfulTransfer(Value number, const BuiltRewrite &rewrite,
                                   Survey &survey) {
  auto places = [&](OpOperand &use, Reached &reached) {
    Operation *user = use.getOwner();
    if (onlySeemsToCoverAll(user))
      return llvm::is_contained(
          cast<VectorTransferOpInterface>(user).getIndices(), use.get());
    if (!isArithmetic(user) && !isa<affine::AffineApplyOp>(user)) {
      reached.insert_range(receiversOf(use));
      return !rewrite.lowersShapeOp() &&
             survey.callers.mayLeadTo(Fate::DoubtfulIndex, use);
    }
    // A sum waits for its other part, and is looked at when that folds.
    if (!isa<arith::AddIOp>(user) ||
        mayBeConstant(user->getOperand(1 - use.getOperandNumber()),
                      [](Value) { return true; }))
      reached.insert(user->getResult(0));
    return false;
  };
  std::optional<bool> found = findUse(number, places);
  return found ? *found : survey.buffersAround(rewrite).hasDoubtfulTransfer;
}

/// Two of these may cancel, and leave the ops around them side by side.
static bool onlyChangesType(Operation *op) {
  return isa_and_nonnull<tensor::CastOp, tensor::ExpandShapeOp,
                         tensor::CollapseShapeOp, tensor::ReshapeOp>(op);
}

/// A constant cannot be disguised.
static bool fixesPlaceOfTransfer(const BuiltRewrite &rewrite, Survey &survey) {
  // Stock MLIR finds no constant behind these views, so any may turn up.
  bool revealsElement = isa<tensor::ExtractOp>(rewrite.root) &&
                        !rewrite.skipsOnly(onlyChangesType);
  for (auto [from, to] :
       llvm::zip(rewrite.anchor->getResults(), rewrite.replacement))
    if (to.getType().isIntOrIndex() &&
        (revealsElement || mayBeConstant(to, [](Value) { return false; })) &&
        placesDoubtfulTransfer(from, rewrite, survey))
      return true;
  return false;
}

static bool mayBeWritten(Value tensor, const Callers &callers) {
  Value origin = skipBack(tensor, onlyChangesType);
  return !origin || origin.getDefiningOp<vector::TransferWriteOp>() ||
         isChosen(origin) || callers.mayComeFrom(Origin::VectorWrite, origin);
}

static bool isInMask(Operation *op) {
  return isa<vector::TransferReadOp, vector::TransferWriteOp>(op) &&
         isa<vector::MaskOp>(op->getParentOp());
}

/// Whether a transfer in a `vector.mask` may follow `tensor`, past any others.
static bool mayReachMask(Value tensor, const Callers &callers) {
  auto isMasked = [&](OpOperand &use, Reached &reached) {
    Operation *user = use.getOwner();
    if (isa<vector::TransferWriteOp>(user) || onlyChangesType(user))
      reached.insert(user->getResult(0));
    reached.insert_range(receiversOf(use));
    return isInMask(user) || callers.mayLeadTo(Fate::Masked, use);
  };
  return findUse(tensor, isMasked).value_or(true);
}

/// Stock MLIR combines a transfer with the write before it, and overlooks a
/// `vector.mask` around the later one.
static bool joinsWriteToMask(const BuiltRewrite &rewrite,
                             const Callers &callers) {
  for (Operation *op : rewrite.created)
    if (isInMask(op) &&
        mayBeWritten(cast<VectorTransferOpInterface>(op).getBase(), callers))
      return true;
  for (auto [from, to] :
       llvm::zip(rewrite.anchor->getResults(), rewrite.replacement))
    if (isTensor(to) && mayBeWritten(to, callers) &&
        mayReachMask(from, callers))
      return true;
  return false;
}

StringRef refold::partialTransferObjectionTo(const BuiltRewrite &rewrite,
                                             Survey &survey) {
  if (fixesPlaceOfTransfer(rewrite, survey))
    return "at a constant 0, stock MLIR would take a partial transfer for a "
           "whole one";
  if (rewrite.onlyReadsScalars())
    return "";
  if (joinsWriteToMask(rewrite, survey.callers))
    return "stock MLIR would overlook the mask of a transfer that follows a "
           "write";
  auto isFaulty = [&](Operation *op) {
    return onlySeemsToWriteAll(op, survey.callers);
  };
  if (llvm::any_of(rewrite.created, isFaulty) && !isFaulty(rewrite.root))
    return "bufferization would take a partial write for a whole one";
  return "";
}

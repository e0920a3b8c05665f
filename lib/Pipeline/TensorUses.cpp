#include "Pipeline/TensorUses.h"

#include "Pipeline/Search.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Shape/IR/Shape.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/Interfaces/MaskingOpInterface.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

using namespace mlir;
using namespace refold;

bool refold::isArithmetic(Operation *op) {
  // An `arith` op on tensors also gives one.
  return isa_and_nonnull<arith::ArithDialect>(op->getDialect()) &&
         op->getNumResults() != 0 && !isTensor(op->getResult(0));
}

bool refold::isAliasingView(Operation *op) {
  return isa_and_nonnull<tensor::ExpandShapeOp, tensor::CollapseShapeOp,
                         tensor::ReshapeOp, tensor::CastOp,
                         tensor::ExtractSliceOp>(op);
}

bool refold::isCopyingView(Operation *op) {
  return permutes(op) ||
         isa_and_nonnull<tensor::PadOp, tensor::ConcatOp, tensor::InsertSliceOp,
                         tensor::GenerateOp, tensor::FromElementsOp,
                         tensor::SplatOp>(op);
}

Value refold::stripAliasingViews(Value tensor) {
  Value origin = skipBack(tensor, isAliasingView, longWalk);
  return origin ? origin : tensor;
}

bool refold::permutes(Operation *op) {
  return isa_and_nonnull<linalg::TransposeOp, linalg::BroadcastOp,
                         linalg::PackOp, linalg::UnPackOp>(op);
}

static bool leavesRegion(Operation *op) {
  return op->hasTrait<OpTrait::IsTerminator>() && op->getNumSuccessors() == 0;
}

TensorUse refold::classify(OpOperand &use) {
  Operation *op = use.getOwner();
  if (isa<tensor::ExtractOp>(op))
    return TensorUse::Read;
  if (isAliasingView(op))
    return use.getOperandNumber() == 0 ? TensorUse::Alias : TensorUse::Read;
  if (isa<tensor::DimOp, tensor::RankOp, shape::ShapeOfOp, shape::DimOp>(op))
    return TensorUse::Size;
  auto writesIf = [](bool writes) {
    return writes ? TensorUse::Write : TensorUse::Read;
  };
  if (auto writer = dyn_cast<DestinationStyleOpInterface>(op))
    return writesIf(writer.isDpsInit(&use));
  if (auto insert = dyn_cast<tensor::ParallelInsertSliceOp>(op))
    return writesIf(&use == &insert.getDestMutable());
  if (auto exposed = dyn_cast<bufferization::ToBufferOp>(op))
    return writesIf(!exposed.getReadOnly());
  if (leavesRegion(op))
    return TensorUse::Alias;
  if (isCopyingView(op) ||
      isa_and_nonnull<shape::ShapeDialect>(op->getDialect()))
    return TensorUse::Read;
  if (op->getNumRegions() != 0 || op->getNumSuccessors() != 0 ||
      !isMemoryEffectFree(op))
    return TensorUse::Write;
  if (isa<arith::SelectOp>(op) && isa<UnrankedTensorType>(use.get().getType()))
    return TensorUse::Alias;
  // `--convert-elementwise-to-linalg` computes into a ranked operand that fits.
  if (op->hasTrait<OpTrait::Elementwise>())
    return writesIf(
        llvm::is_contained(op->getResultTypes(), use.get().getType()));
  return writesIf(llvm::any_of(op->getResults(), isTensor));
}

SmallVector<Value, 2> refold::receiversOf(OpOperand &use) {
  Operation *op = use.getOwner();
  if (op->getNumSuccessors() != 0)
    if (auto branch = dyn_cast<BranchOpInterface>(op))
      if (auto argument =
              branch.getSuccessorBlockArgument(use.getOperandNumber()))
        return {*argument};
  if (leavesRegion(op))
    op = op->getParentOp();
  if (op->getNumRegions() == 0 || !isa<RegionBranchOpInterface>(op))
    return {};
  RegionBranchSuccessorMapping flows;
  cast<RegionBranchOpInterface>(op).getSuccessorOperandInputMapping(flows);
  return SmallVector<Value, 2>(flows.lookup(&use));
}

SmallVector<Value, 2> refold::sendersOf(Value receiver) {
  SmallVector<Value, 2> senders;
  Operation *op = receiver.getDefiningOp();
  if (auto argument = dyn_cast<BlockArgument>(receiver)) {
    for (BlockOperand &edge : argument.getOwner()->getUses())
      if (auto branch = dyn_cast<BranchOpInterface>(edge.getOwner()))
        if (Value sent = branch.getSuccessorOperands(
                edge.getOperandNumber())[argument.getArgNumber()])
          senders.push_back(sent);
    op = argument.getOwner()->getParentOp();
  }
  if (op->getNumRegions() == 0 || !isa<RegionBranchOpInterface>(op))
    return senders;
  RegionBranchInverseSuccessorMapping flows;
  cast<RegionBranchOpInterface>(op).getSuccessorInputOperandMapping(flows);
  for (OpOperand *use : flows.lookup(receiver))
    senders.push_back(use->get());
  return senders;
}

SmallVector<Value, 2> refold::outputsOf(OpOperand &use) {
  Operation *op = use.getOwner();
  if (leavesRegion(op))
    op = op->getParentOp();
  SmallVector<Value, 2> outputs(op->getResults());
  for (Region &region : op->getRegions())
    llvm::append_range(outputs, region.getArguments());
  for (Block *successor : op->getSuccessors())
    llvm::append_range(outputs, successor->getArguments());
  return outputs;
}

SmallVector<Value, 2> refold::heirsOf(OpOperand &use) {
  Operation *op = use.getOwner();
  if (isAliasingView(op))
    return {op->getResult(0)};
  if (auto loop = dyn_cast<LoopLikeOpInterface>(op))
    if (Value result = loop.getTiedLoopResult(&use))
      return {result, loop.getTiedLoopRegionIterArg(&use)};
  if (auto writer = dyn_cast<DestinationStyleOpInterface>(op);
      writer && writer.getNumDpsInits() == op->getNumResults())
    return {writer.getTiedOpResult(&use)};
  if (leavesRegion(op)) {
    Operation *parent = op->getParentOp();
    if (parent->hasTrait<OpTrait::IsIsolatedFromAbove>())
      return {};
    if (parent->getNumRegions() == 1 &&
        op->getOperandTypes() == parent->getResultTypes())
      return {parent->getResult(use.getOperandNumber())};
  }
  SmallVector<Value, 2> heirs = receiversOf(use);
  if (heirs.empty())
    heirs = outputsOf(use);
  llvm::erase_if(heirs, std::not_fn(isTensor));
  return heirs;
}

bool refold::mayBeIdleCopy(OpOperand &use) {
  Operation *op = use.getOwner();
  if (op->getNumResults() == 0 || !isTensor(op->getResult(0)))
    return false;
  if (auto pad = dyn_cast<tensor::PadOp>(op))
    return llvm::none_of(
        llvm::concat<const int64_t>(pad.getStaticLow(), pad.getStaticHigh()),
        [](int64_t width) { return width > 0; });
  // A slice may take the same part out again.
  if (isa<tensor::ConcatOp, tensor::InsertSliceOp>(op))
    return succeeded(verifyCompatibleShape(use.get().getType(),
                                           op->getResultTypes()[0])) ||
           llvm::any_of(op->getUsers(), llvm::IsaPred<tensor::ExtractSliceOp>);
  // Two of these may undo each other, or become one in the place of the later.
  if (permutes(op) && (permutes(use.get().getDefiningOp()) ||
                       llvm::any_of(op->getUses(), [&](OpOperand &next) {
                         return next.getOperandNumber() == 0 &&
                                permutes(next.getOwner());
                       })))
    return true;
  // Its maps would be built anew, at many times the cost.
  if (auto transpose = dyn_cast<linalg::TransposeOp>(op))
    return use.getOperandNumber() == 0 &&
           llvm::is_sorted(transpose.getPermutation());
  auto structured = dyn_cast<linalg::LinalgOp>(op);
  return structured &&
         structured.getMatchingIndexingMap(&use) ==
             structured.getIndexingMapsArray().back() &&
         llvm::is_contained(
             structured.getBlock()->getTerminator()->getOperands(),
             structured.getMatchingBlockArgument(&use));
}

bool refold::asksForNewBuffer(OpOperand &use) {
  return use.get().getDefiningOp<tensor::EmptyOp>() &&
         isa<linalg::LinalgOp>(use.getOwner());
}

bool refold::ownsBuffer(Value origin) {
  Operation *op = origin.getDefiningOp();
  if (!op)
    return origin.getParentBlock()->isEntryBlock() &&
           isa<FunctionOpInterface>(origin.getParentBlock()->getParentOp());
  return (isCopyingView(op) || op->hasTrait<OpTrait::ConstantLike>() ||
          isa<linalg::LinalgOp>(op)) &&
         llvm::none_of(op->getOpOperands(), [](OpOperand &use) {
           return isTensor(use.get()) && !asksForNewBuffer(use) &&
                  (classify(use) > TensorUse::Read || mayBeIdleCopy(use));
         });
}

bool refold::sharesBuffer(Operation *op, Value tensor) {
  if (!isa<tensor::CollapseShapeOp, tensor::ReshapeOp>(op))
    return isAliasingView(op);
  auto wrapper = tensor.getDefiningOp<bufferization::ToTensorOp>();
  auto type = dyn_cast_or_null<MemRefType>(
      wrapper ? wrapper.getBuffer().getType() : Type());
  return type && type.getLayout().isIdentity();
}

bool refold::leavesGaps(Operation *op) {
  auto slice = dyn_cast_or_null<tensor::ExtractSliceOp>(op);
  if (!slice)
    return false;
  ArrayRef<int64_t> sizes = slice.getStaticSizes(),
                    strides = slice.getStaticStrides();
  ArrayRef<int64_t> whole = slice.getSourceType().getShape();
  size_t outermost =
      llvm::find_if(sizes, [](int64_t size) { return size != 1; }) -
      sizes.begin();
  for (size_t dim = outermost + 1; dim < sizes.size(); ++dim) {
    std::array<int64_t, 4> numbers = {sizes[dim], strides[dim], whole[dim],
                                      strides[dim - 1]};
    if (llvm::any_of(numbers, [](int64_t number) { return number < 0; }) ||
        llvm::SaturatingMultiply<uint64_t>(numbers[0], numbers[1]) !=
            llvm::SaturatingMultiply<uint64_t>(numbers[2], numbers[3]))
      return true;
  }
  return false;
}

Value refold::predecessorOf(Value tensor) {
  OpOperand *tied = nullptr;
  Operation *op = tensor.getDefiningOp();
  if (isa_and_nonnull<vector::MaskingOpInterface>(op))
    return op->getRegion(0).front().back().getOperand(
        cast<OpResult>(tensor).getResultNumber());
  if (isAliasingView(op))
    return op->getOperand(0);
  // `--convert-elementwise-to-linalg` computes into the first operand that
  // fits.
  if (op && op->hasTrait<OpTrait::Elementwise>() &&
      !isa<SelectLikeOpInterface>(op))
    for (Value operand : op->getOperands())
      if (operand.getType() == tensor.getType())
        return operand;
  if (auto writer = dyn_cast_or_null<DestinationStyleOpInterface>(op))
    tied = writer.getTiedOpOperand(cast<OpResult>(tensor));
  else if (auto loop = dyn_cast<LoopLikeOpInterface>(
               op ? op : tensor.getParentBlock()->getParentOp()))
    tied = op ? loop.getTiedLoopInit(cast<OpResult>(tensor))
              : loop.getTiedLoopInit(cast<BlockArgument>(tensor));
  return tied ? tied->get() : Value();
}

/// Whether `--canonicalize` needs no more than `op` to replace it by its
/// source.
static bool isPlainlyIdleCopy(Operation *op) {
  if (auto pad = dyn_cast_or_null<tensor::PadOp>(op))
    return pad.hasZeroLowPad() && pad.hasZeroHighPad();
  if (isa_and_nonnull<tensor::ConcatOp>(op))
    return op->getNumOperands() == 1;
  return isa_and_nonnull<linalg::TransposeOp, linalg::BroadcastOp>(op) &&
         succeeded(verifyCompatibleShape(op->getOperand(0).getType(),
                                         op->getOperand(1).getType())) &&
         mayBeIdleCopy(op->getOpOperand(0));
}

bool refold::mayDropLastDim(Operation *op) {
  auto slice = dyn_cast_or_null<tensor::ExtractSliceOp>(op);
  return slice && slice.getType().getRank() < slice.getSourceType().getRank() &&
         slice.getStaticSizes().back() == 1 &&
         slice.getSourceType().getShape().back() != 1;
}

bool refold::isChosen(Value value) {
  return value.getDefiningOp<SelectLikeOpInterface>() ||
         !sendersOf(value).empty();
}

static bool makesStrided(Operation *op) {
  if (auto slice = dyn_cast_or_null<tensor::ExtractSliceOp>(op))
    return !slice.hasUnitStride() || leavesGaps(op) || mayDropLastDim(op);
  auto wrapper = dyn_cast_or_null<bufferization::ToTensorOp>(op);
  if (!wrapper)
    return false;
  auto type = dyn_cast<MemRefType>(wrapper.getBuffer().getType());
  return !type || !type.areTrailingDimsContiguous(type.getRank());
}

bool refold::isStridedWindow(Value tensor,
                             function_ref<bool(Value)> isStridedOrigin) {
  Value origin = followBack(tensor, [](Value later) {
    Operation *op = later.getDefiningOp();
    if (makesStrided(op))
      return Value();
    return isPlainlyIdleCopy(op) ? op->getOperand(0) : predecessorOf(later);
  });
  return !origin || makesStrided(origin.getDefiningOp()) || isChosen(origin) ||
         (isStridedOrigin && isStridedOrigin(origin));
}

#include "Pipeline/FaultyFolds.h"

#include "Pipeline/IndexWidth.h"
#include "Pipeline/TensorUses.h"
#include "Pipeline/Vectorizer.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace mlir;
using namespace refold;

/// Bounds each search, so that an op of a long chain costs a constant.
static constexpr unsigned searchLimit = 8;

/// Whether `op` keeps the order of elements. Two such ops become one cast.
static bool keepsOrder(Operation *op) {
  auto transpose = dyn_cast_or_null<vector::TransposeOp>(op);
  if (!transpose)
    return isa_and_nonnull<vector::ShapeCastOp>(op);
  VectorType type = transpose.getSourceVectorType();
  return llvm::is_sorted(
      llvm::filter_to_vector(transpose.getPermutation(), [&](int64_t dim) {
        return type.getDimSize(dim) != 1;
      }));
}

/// Whether stock MLIR may find that the op at `use` gives back that operand, as
/// a sum with 0 does, or only widens it.
static bool mayPassThrough(OpOperand &use) {
  Operation *op = use.getOwner();
  if (isa<arith::ExtSIOp, arith::ExtUIOp>(op))
    return isa<IntegerType>(use.get().getType());
  if (!op->hasTrait<OpTrait::Elementwise>() || op->getNumResults() != 1 ||
      op->getResult(0).getType() != use.get().getType())
    return false;
  return llvm::any_of(op->getOpOperands(), [&](OpOperand &other) {
    Operation *producer = other.get().getDefiningOp();
    return &other != &use && producer &&
           (producer->hasTrait<OpTrait::ConstantLike>() ||
            isa<vector::BroadcastOp>(producer));
  });
}

/// The operand that `value` may turn out to be, or null.
static Value passedThrough(Value value) {
  if (Operation *op = value.getDefiningOp())
    for (OpOperand &use : op->getOpOperands())
      if (mayPassThrough(use))
        return use.get();
  return {};
}

/// The values that stock MLIR may replace by the one at `use`.
static SmallVector<Value, 2> equalsAfterFolding(OpOperand &use) {
  Operation *op = use.getOwner();
  if (mayPassThrough(use))
    return {op->getResult(0)};
  SmallVector<Value, 2> equals;
  if (isa<vector::TransferWriteOp>(op) && use.getOperandNumber() == 0) {
    for (Operation *user : op->getUsers())
      if (isa<vector::TransferReadOp>(user))
        equals.push_back(user->getResult(0));
  } else if (auto branches = dyn_cast<RegionBranchOpInterface>(
                 op->hasTrait<OpTrait::IsTerminator>() ? op->getParentOp()
                                                       : op)) {
    RegionBranchSuccessorMapping flows;
    branches.getSuccessorOperandInputMapping(flows);
    llvm::append_range(equals, flows.lookup(&use));
  }
  llvm::erase_if(equals, [&](Value value) {
    return value.getType() != use.get().getType();
  });
  return equals;
}

/// `--canonicalize` drops the cast of a broadcast if the source fits the new
/// type too. That is wrong if a dim keeps its place and size but not its
/// stride.
static bool movesMatchingDim(Type from, Type to) {
  int64_t fromStride = 1, toStride = 1;
  for (auto [a, b] :
       llvm::zip(llvm::reverse(cast<VectorType>(from).getShape()),
                 llvm::reverse(cast<VectorType>(to).getShape()))) {
    if (a == b && a != 1 && fromStride != toStride)
      return true;
    if (llvm::MulOverflow(fromStride, a, fromStride) ||
        llvm::MulOverflow(toStride, b, toStride))
      return true;
  }
  return false;
}

/// Nearly any value can, through folds or inlining.
static bool mayBecomeBroadcast(Value vector, unsigned depth = 0) {
  Operation *op = vector.getDefiningOp();
  if (!op || depth == searchLimit / 2)
    return true;
  if (op->hasTrait<OpTrait::Elementwise>())
    return llvm::all_of(op->getOperands(), [&](Value operand) {
      return mayBecomeBroadcast(operand, depth + 1);
    });
  if (auto read = dyn_cast<vector::TransferReadOp>(op))
    return read.hasBroadcastDim() || isa<TensorType>(read.getShapedType());
  if (auto insert = dyn_cast<vector::InsertOp>(op)) {
    auto part = dyn_cast<VectorType>(insert.getValueToStoreType());
    return part &&
           part.getNumElements() == insert.getDestVectorType().getNumElements();
  }
  return !isa<vector::LoadOp, vector::CreateMaskOp>(op);
}

/// Whether a cast of `vector` to `type` may come out in another order.
/// `isCast` is false if only transposes lead to `type`.
static bool mayBeReordered(Value vector, Type type, bool isCast) {
  bool isAmbiguous = false;
  for (unsigned step = 0; step < searchLimit; ++step) {
    isAmbiguous |= isCast && movesMatchingDim(vector.getType(), type);
    Operation *op = vector.getDefiningOp();
    // A read may become the vector that was written, with casts of its own.
    if (auto read = dyn_cast_or_null<vector::TransferReadOp>(op))
      if (isCast && read.getBase().getDefiningOp<vector::TransferWriteOp>() &&
          cast<VectorType>(type).getRank() > 1)
        return true;
    if (!keepsOrder(op))
      break;
    isCast |= isa<vector::ShapeCastOp>(op);
    vector = op->getOperand(0);
  }
  return isAmbiguous && mayBecomeBroadcast(vector);
}

/// `--canonicalize` takes a write of all that a read gave for a copy of the
/// tensor, even if one of the two has a mask. Whether `vector` may be such a
/// read.
static bool readsAll(Value vector, bool ifMasked) {
  for (unsigned step = 0; step < searchLimit; ++step) {
    Operation *op = vector.getDefiningOp();
    Value earlier = keepsOrder(op) ? op->getOperand(0) : passedThrough(vector);
    if (!earlier)
      break;
    vector = earlier;
  }
  auto mask = vector.getDefiningOp<vector::MaskOp>();
  auto read = dyn_cast_or_null<vector::TransferReadOp>(
      mask ? mask.getMaskableOp() : vector.getDefiningOp());
  if (!read || (ifMasked && !mask && !read.getMask()) ||
      !isa<TensorType>(read.getShapedType()) ||
      !read.getPermutationMap().isIdentity())
    return false;
  return succeeded(verifyCompatibleShape(read.getShapedType().getShape(),
                                         read.getVectorType().getShape()));
}

static bool isIndexCast(Operation *op) {
  return isa_and_nonnull<arith::IndexCastOp, arith::IndexCastUIOp>(op);
}

/// `--canonicalize` drops a pair of index casts even if the first truncates.
static bool isTruncated(Value value) {
  if (Operation *op = value.getDefiningOp(); !op || !isArithmetic(op))
    return false;
  for (unsigned step = 0; step < searchLimit && passedThrough(value); ++step)
    value = passedThrough(value);
  Operation *first = value.getDefiningOp();
  if (!isIndexCast(first))
    return false;
  auto bits = [&](Value number) {
    Type type = getElementTypeOrSelf(number);
    return type.isIndex() ? statedIndexWidth(first).value_or(64)
                          : type.getIntOrFloatBitWidth();
  };
  return bits(value) < bits(first->getOperand(0));
}

std::optional<unsigned>
refold::misreadOperand(OperationName name, ValueRange operands, TypeRange types,
                       Operation *root, Block *block, const Callers &callers) {
  // The op is yet to be verified.
  if (operands.empty() || types.size() != 1)
    return std::nullopt;
  TypeID op = name.getTypeID();
  if (op == TypeID::get<tensor::ExtractOp>())
    return mustStayGather(operands, root, block, callers)
               ? std::optional<unsigned>(operands.size() - 1)
               : std::nullopt;
  Value first = operands[0];
  bool isMisread = false;
  if (op == TypeID::get<vector::ShapeCastOp>())
    isMisread = isa<VectorType>(first.getType()) && isa<VectorType>(types[0]) &&
                mayBeReordered(first, types[0], /*isCast=*/true);
  else if (op == TypeID::get<vector::TransferWriteOp>())
    isMisread = readsAll(first, /*ifMasked=*/true);
  else if (op == TypeID::get<arith::IndexCastOp>() ||
           op == TypeID::get<arith::IndexCastUIOp>())
    isMisread = isTruncated(first);
  return isMisread ? std::optional(0U) : std::nullopt;
}

/// Whether some cast of `vector` would come out in another order: it is a
/// broadcast whose source has a unit dim behind a longer one.
static bool isFragileBroadcast(Value vector) {
  auto broadcast = vector.getDefiningOp<vector::BroadcastOp>();
  auto type = dyn_cast_or_null<VectorType>(broadcast ? broadcast.getSourceType()
                                                     : Type());
  return type && llvm::is_contained(type.getShape().drop_while(
                                        [](int64_t size) { return size == 1; }),
                                    1);
}

/// Looks at the users of `from`, and past those that may fold away.
static bool isMisreadByUsers(Value from, Value to, bool isCast,
                             llvm::SmallDenseSet<Value, 8> &seen) {
  if (seen.size() == 8 * searchLimit || !seen.insert(from).second)
    return false;
  return llvm::any_of(from.getUses(), [&](OpOperand &use) {
    Operation *user = use.getOwner();
    if (isIndexCast(user))
      return isTruncated(to);
    // Once inlined, it may meet any op.
    if (isa<CallOpInterface>(user))
      return isFragileBroadcast(to) || isTruncated(to) ||
             readsAll(to, /*ifMasked=*/true);
    if (auto write = dyn_cast<vector::TransferWriteOp>(user);
        write && use.getOperandNumber() == 0 && user->getNumResults() == 1 &&
        readsAll(to, /*ifMasked=*/!write.getMask() && !write.isMasked()))
      return true;
    if (!keepsOrder(user))
      return llvm::any_of(equalsAfterFolding(use), [&](Value equal) {
        return isMisreadByUsers(equal, to, isCast, seen);
      });
    Value result = user->getResult(0);
    bool isCastNow = isCast || isa<vector::ShapeCastOp>(user);
    return mayBeReordered(to, result.getType(), isCastNow) ||
           isMisreadByUsers(result, to, isCastNow, seen);
  });
}

bool refold::isMisreadInPlaceOf(Value from, Value to) {
  llvm::SmallDenseSet<Value, 8> seen;
  return (isa<VectorType>(to.getType()) ||
          (to.getType().isIntOrIndex() && isTruncated(to))) &&
         isMisreadByUsers(from, to, /*isCast=*/false, seen);
}

#include "Pipeline/FaultyFolds.h"

#include "Pipeline/IndexWidth.h"
#include "Pipeline/Vectorizer.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"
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
  for (unsigned step = 0;
       step < searchLimit && keepsOrder(vector.getDefiningOp()); ++step)
    vector = vector.getDefiningOp()->getOperand(0);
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

/// `--canonicalize` drops a pair of index casts even if the first truncates.
static bool isTruncated(Value value) {
  auto first = value.getDefiningOp<arith::IndexCastOp>();
  if (!first || isa<TensorType>(value.getType()))
    return false;
  auto bits = [&](Value number) {
    Type type = getElementTypeOrSelf(number);
    return type.isIndex() ? statedIndexWidth(first).value_or(64)
                          : type.getIntOrFloatBitWidth();
  };
  return bits(value) < bits(first.getIn());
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
  else if (op == TypeID::get<arith::IndexCastOp>())
    isMisread = isTruncated(first);
  return isMisread ? std::optional(0U) : std::nullopt;
}

/// Looks at the users of `from`, and of the casts that follow it.
static bool isMisreadByUsers(Value from, Value to, bool isCast,
                             unsigned depth) {
  return llvm::any_of(from.getUses(), [&](OpOperand &use) {
    Operation *user = use.getOwner();
    if (auto write = dyn_cast<vector::TransferWriteOp>(user))
      return use.getOperandNumber() == 0 && user->getNumResults() == 1 &&
             readsAll(to, /*ifMasked=*/!write.getMask() && !write.isMasked());
    if (!keepsOrder(user))
      return false;
    Value result = user->getResult(0);
    bool isCastNow = isCast || isa<vector::ShapeCastOp>(user);
    return mayBeReordered(to, result.getType(), isCastNow) ||
           (depth < searchLimit &&
            isMisreadByUsers(result, to, isCastNow, depth + 1));
  });
}

bool refold::isMisreadInPlaceOf(Value from, Value to) {
  if (isTruncated(to) &&
      llvm::any_of(from.getUsers(), llvm::IsaPred<arith::IndexCastOp>))
    return true;
  return isa<VectorType>(to.getType()) &&
         isMisreadByUsers(from, to, /*isCast=*/false, /*depth=*/0);
}

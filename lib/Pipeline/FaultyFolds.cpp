#include "Pipeline/FaultyFolds.h"

#include "Pipeline/IndexWidth.h"
#include "Pipeline/Search.h"
#include "Pipeline/TensorUses.h"
#include "Pipeline/Vectorizer.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace mlir;
using namespace refold;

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
  if (op->getNumResults() != 1 ||
      op->getResult(0).getType() != use.get().getType() ||
      !op->hasTrait<OpTrait::Elementwise>())
    return false;
  return llvm::any_of(op->getOpOperands(), [&](OpOperand &other) {
    Operation *producer = other.get().getDefiningOp();
    return &other != &use && producer &&
           (producer->hasTrait<OpTrait::ConstantLike>() ||
            isa<vector::BroadcastOp>(producer));
  });
}

/// Adds the values that stock MLIR may put in place of `value`, or reshape it
/// from.
static void addEarlierEquals(Value value, Reached &reached) {
  Operation *op = value.getDefiningOp();
  if (keepsOrder(op)) {
    reached.insert(op->getOperand(0));
  } else if (auto read = dyn_cast_or_null<vector::TransferReadOp>(op)) {
    if (auto write = read.getBase().getDefiningOp<vector::TransferWriteOp>())
      reached.insert(write.getVector());
  } else if (op && op->getNumRegions() == 0) {
    for (OpOperand &use : op->getOpOperands())
      if (mayPassThrough(use))
        reached.insert(use.get());
  } else {
    reached.insert_range(sendersOf(value));
  }
}

/// Whether stock MLIR may find that `value` is one that `isOfKind`.
static bool mayTurnOut(Value value, function_ref<bool(Value)> isOfKind) {
  constexpr size_t searchLimit = 64;
  Reached reached;
  reached.insert(value);
  for (size_t i = 0; i < reached.size(); ++i) {
    if (i == searchLimit || isOfKind(reached[i]))
      return true;
    addEarlierEquals(reached[i], reached);
  }
  return false;
}

/// The values that stock MLIR may replace by the one at `use`, or by a reshape
/// of it.
static SmallVector<Value, 2> laterEquals(OpOperand &use) {
  Operation *op = use.getOwner();
  if (keepsOrder(op) || mayPassThrough(use))
    return {op->getResult(0)};
  SmallVector<Value, 2> equals = receiversOf(use);
  if (isa<vector::TransferWriteOp>(op) && use.getOperandNumber() == 0)
    for (Operation *user : op->getUsers())
      if (isa<vector::TransferReadOp>(user))
        equals.push_back(user->getResult(0));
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
  constexpr unsigned depthLimit = 4;
  Operation *op = vector.getDefiningOp();
  if (!op || depth == depthLimit)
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
  Value origin = followBack(vector, [&](Value later) {
    isAmbiguous |= isCast && movesMatchingDim(later.getType(), type);
    Operation *op = later.getDefiningOp();
    isCast |= isa_and_nonnull<vector::ShapeCastOp>(op);
    return keepsOrder(op) ? op->getOperand(0) : Value();
  });
  if (!origin)
    return true;
  // A read may become the vector that was written, with casts of its own.
  if (auto read = origin.getDefiningOp<vector::TransferReadOp>())
    if (isCast && read.getBase().getDefiningOp<vector::TransferWriteOp>() &&
        cast<VectorType>(type).getRank() > 1)
      return true;
  return isAmbiguous && mayBecomeBroadcast(origin);
}

/// `--canonicalize` takes a write of all that a read gave for a copy of the
/// tensor, even if one of the two has a mask. Whether `vector` may be such a
/// read.
static bool readsAll(Value vector, bool ifMasked, const Callers &callers) {
  return mayTurnOut(vector, [&](Value value) {
    auto mask = value.getDefiningOp<vector::MaskOp>();
    auto read = dyn_cast_or_null<vector::TransferReadOp>(
        mask ? mask.getMaskableOp() : value.getDefiningOp());
    if (!read)
      return callers.mayComeFrom(Origin::VectorRead, value);
    return (!ifMasked || mask || read.getMask()) && isTensor(read.getBase()) &&
           read.getPermutationMap().isIdentity() &&
           succeeded(verifyCompatibleShape(read.getShapedType().getShape(),
                                           read.getVectorType().getShape()));
  });
}

/// `--canonicalize` drops a pair of index casts even if the first truncates.
static bool isTruncated(Value number, const Callers &callers) {
  auto isNarrow = [](Type type) {
    return isa<IntegerType>(type) && type.getIntOrFloatBitWidth() < 64;
  };
  // Most numbers that a rule gives are read or asked for.
  return !isa_and_nonnull<tensor::ExtractOp, tensor::DimOp>(
             number.getDefiningOp()) &&
         getElementTypeOrSelf(number).isSignlessIntOrIndex() &&
         mayTurnOut(number, [&](Value value) {
           return isTruncatingIndexCast(value.getDefiningOp()) ||
                  (isNarrow(value.getType()) &&
                   callers.mayComeFrom(Origin::TruncatingCast, value));
         });
}

/// `--canonicalize` moves a `tensor.dim` through a cast even to rank 0, where
/// it is invalid.
static bool mayHideRankZero(Value tensor, const Callers &callers) {
  if (!isa<UnrankedTensorType>(tensor.getType()))
    return false;
  Value origin = skipBack(tensor, llvm::IsaPred<tensor::CastOp>);
  return !origin || hasRankZero(origin) || isChosen(origin) ||
         callers.mayComeFrom(Origin::RankZero, origin);
}

std::optional<unsigned> refold::misreadOperand(OperationName name,
                                               ArrayRef<Value> operands,
                                               ArrayRef<Type> types,
                                               Operation *root, Block *block,
                                               const Callers &callers) {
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
    isMisread = readsAll(first, /*ifMasked=*/true, callers);
  else if (op == TypeID::get<arith::IndexCastOp>() ||
           op == TypeID::get<arith::IndexCastUIOp>())
    isMisread = isTruncated(first, callers);
  else if (op == TypeID::get<tensor::DimOp>())
    isMisread = mayHideRankZero(first, callers);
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

bool refold::isMisreadInPlaceOf(Value from, Value to, const Callers &callers) {
  bool isVector = isa<VectorType>(to.getType());
  if (!isVector && (isa<ShapedType>(to.getType()) || !isTruncated(to, callers)))
    return false;
  auto mayMisleadSomeOp = [&] {
    return !isVector || isTruncated(to, callers) ||
           mayTurnOut(to, isFragileBroadcast) ||
           readsAll(to, /*ifMasked=*/false, callers);
  };
  llvm::SmallDenseSet<Value, 8> behindCast;
  auto misreads = [&](OpOperand &use, Reached &reached) {
    Operation *user = use.getOwner();
    if (isIndexCast(user))
      return isTruncated(to, callers);
    if (callers.mayLeadTo(Fate::CastOrWritten, use))
      return mayMisleadSomeOp();
    if (auto write = dyn_cast<vector::TransferWriteOp>(user);
        write && use.getOperandNumber() == 0 && user->getNumResults() == 1 &&
        readsAll(to, /*ifMasked=*/!write.getMask() && !write.isMasked(),
                 callers))
      return true;
    SmallVector<Value, 2> equals = laterEquals(use);
    reached.insert_range(equals);
    bool isCast =
        isa<vector::ShapeCastOp>(user) || behindCast.contains(use.get());
    if (isCast)
      behindCast.insert_range(equals);
    return isVector && keepsOrder(user) &&
           mayBeReordered(to, user->getResult(0).getType(), isCast);
  };
  std::optional<bool> found = findUse(from, misreads);
  return found ? *found : mayMisleadSomeOp();
}

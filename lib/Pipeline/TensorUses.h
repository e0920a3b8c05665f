// What an op does to the buffer of a tensor once it is bufferized.
//
// MLIR's own answers are external models, which a host need not register. An
// op that is not known here is taken to write.

#ifndef REFOLD_PIPELINE_TENSORUSES_H
#define REFOLD_PIPELINE_TENSORUSES_H

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Operation.h"

namespace refold {

enum class TensorUse : uint8_t {
  Size,  ///< Touches no element.
  Read,  ///< Reads elements, and hands the buffer to nothing.
  Alias, ///< Hands the buffer on as it is.
  Write, ///< May write in place, and hand the buffer on.
};

inline bool isTensor(mlir::Value value) {
  return llvm::isa<mlir::TensorType>(value.getType());
}

inline bool hasRankZero(mlir::Value tensor) {
  auto type = llvm::dyn_cast<mlir::RankedTensorType>(tensor.getType());
  return type && type.getRank() == 0;
}

/// Whether `op` only computes on numbers: a quick test that most ops pass.
bool isArithmetic(mlir::Operation *op);
/// Whether the result of `op` shares the buffer of its first operand.
bool isAliasingView(mlir::Operation *op);
/// Whether `op` only arranges elements, in a buffer other than their own.
bool isCopyingView(mlir::Operation *op);
/// Whether it is one of those that stock MLIR may merge in pairs.
bool permutes(mlir::Operation *op);
/// The tensor behind all aliasing views in front of it.
mlir::Value stripAliasingViews(mlir::Value tensor);

TensorUse classify(mlir::OpOperand &use);
/// The tensors to which an `Alias` or a `Write` may hand its buffer.
llvm::SmallVector<mlir::Value, 2> heirsOf(mlir::OpOperand &use);
/// The values that a branch or a region op hands the one at `use` to.
llvm::SmallVector<mlir::Value, 2> receiversOf(mlir::OpOperand &use);
/// The values that they may hand to `receiver`.
llvm::SmallVector<mlir::Value, 2> sendersOf(mlir::Value receiver);
/// Whether a select or control flow gives `value`, which may be any other one.
bool isChosen(mlir::Value value);
/// All values that may be computed from the one at `use` by its op, or by the
/// op that a terminator leaves.
llvm::SmallVector<mlir::Value, 2> outputsOf(mlir::OpOperand &use);

/// The tensor from which `tensor` inherits its buffer, or null.
mlir::Value predecessorOf(mlir::Value tensor);
/// Whether stock MLIR may find that a `Read` copies its tensor as it is, and
/// then let the op's result share the buffer.
bool mayBeIdleCopy(mlir::OpOperand &use);

/// Whether `use` gives a linalg op a `tensor.empty`. No op needs what that
/// holds, so its writers never get in each other's way.
bool asksForNewBuffer(mlir::OpOperand &use);
/// Whether no tensor but its own views can share the buffer of `origin`.
bool ownsBuffer(mlir::Value origin);
/// Whether bufferization is sure not to copy `tensor` for the view `op`, unless
/// something writes to it.
bool sharesBuffer(mlir::Operation *op, mlir::Value tensor);

/// Whether `op` is an `extract_slice` whose elements may be unevenly spaced.
bool leavesGaps(mlir::Operation *op);
/// Whether it is one that may end in an outer dim, and so in that dim's stride.
bool mayDropLastDim(mlir::Operation *op);
/// Whether the buffer of `tensor` may be a window with a stride or with gaps.
/// `isStridedOrigin` answers for a tensor that inherits no buffer.
bool isStridedWindow(
    mlir::Value tensor,
    llvm::function_ref<bool(mlir::Value)> isStridedOrigin = {});

/// Calls `visit` on each use of a tensor's elements in `op` or its regions.
template <typename Visit>
void forEachElementUse(mlir::Operation *op, Visit visit) {
  auto visitOwn = [&](mlir::Operation *user) {
    for (mlir::OpOperand &use : user->getOpOperands())
      if (isTensor(use.get()) && classify(use) != TensorUse::Size)
        visit(use);
  };
  if (op->getNumRegions() == 0)
    visitOwn(op);
  else
    op->walk(visitOwn);
}

} // namespace refold

#endif // REFOLD_PIPELINE_TENSORUSES_H

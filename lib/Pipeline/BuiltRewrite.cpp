#include "Pipeline/BuiltRewrite.h"

#include "mlir/Dialect/Shape/IR/Shape.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace refold;

SmallVector<UsedTensor, 2> BuiltRewrite::sources() const {
  SmallVector<UsedTensor, 2> used;
  // Most rewrites have one source, but a concat may have thousands.
  llvm::SmallDenseMap<Value, unsigned, 4> positions;
  auto note = [&](Value tensor, TensorUse use) {
    auto [entry, isNew] = positions.try_emplace(tensor, used.size());
    if (isNew)
      used.push_back({tensor, tensor, nullptr, use});
    used[entry->second].use = std::max(used[entry->second].use, use);
  };
  for (Operation *op : created)
    for (OpOperand &use : op->getOpOperands())
      if (isTensor(use.get()) && !isArithmetic(op))
        if (TensorUse kind = classify(use); kind != TensorUse::Size)
          note(use.get(), kind);
  for (Value result : llvm::make_filter_range(replacement, isTensor))
    note(result, TensorUse::Alias);
  if (used.empty())
    return used;

  auto find = [&](Value tensor) {
    auto found = positions.find(tensor);
    return found == positions.end() ? nullptr : &used[found->second];
  };
  // Neither a new tensor nor one that the root used alike lives any longer.
  auto drop = [&](Value fresh) {
    if (UsedTensor *source = isTensor(fresh) ? find(fresh) : nullptr)
      source->tensor = nullptr;
  };
  for (Operation *op : created) {
    if (isArithmetic(op))
      continue;
    llvm::for_each(op->getResults(), drop);
    for (Region &region : op->getRegions())
      llvm::for_each(region.getArguments(), drop);
  }
  forEachElementUse(anchor, [&](OpOperand &use) {
    if (UsedTensor *source = find(use.get());
        source && classify(use) >= source->use)
      source->tensor = nullptr;
  });
  for (Operation *op : matched) {
    forEachElementUse(op, [&](OpOperand &use) {
      if (UsedTensor *source = find(use.get())) {
        source->skipped = &use;
        source->view = op->getResult(0);
      }
    });
  }
  llvm::erase_if(used, [](const UsedTensor &source) { return !source.tensor; });
  if (llvm::any_of(used, std::mem_fn(&UsedTensor::skipsWrite)))
    for (UsedTensor &source : used)
      source.outlastsWrite = true;
  return used;
}

bool BuiltRewrite::onlyReadsScalars() const {
  auto mayShareBuffer = [](Value value) {
    return isTensor(value) && !value.getDefiningOp<tensor::FromElementsOp>();
  };
  return llvm::none_of(replacement, mayShareBuffer) &&
         llvm::none_of(
             created,
             llvm::IsaPred<vector::TransferReadOp, vector::TransferWriteOp,
                           tensor::ExtractSliceOp>);
}

bool BuiltRewrite::lowersShapeOp() const {
  return isa_and_nonnull<shape::ShapeDialect>(anchor->getDialect());
}

bool BuiltRewrite::skipsOnly(function_ref<bool(Operation *)> isOfKind) const {
  return llvm::all_of(matched, [&](Operation *op) {
    return llvm::none_of(op->getResults(), isTensor) || isOfKind(op);
  });
}

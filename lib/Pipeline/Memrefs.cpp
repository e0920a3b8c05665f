#include "Pipeline/Memrefs.h"

#include "Pipeline/TensorUses.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Shape/IR/Shape.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace refold;

const Memory refold::outerMemory = static_cast<Memory>(&outerMemory);
const Memory refold::anyMemory = static_cast<Memory>(&anyMemory);

static Memory memoryOf(Value memref) {
  // Bounded, so that each store through a long chain costs a constant.
  constexpr int searchLimit = 64;
  for (int step = 0; step < searchLimit; ++step)
    if (auto view = memref.getDefiningOp<ViewLikeOpInterface>())
      memref = view.getViewSource();
    else
      break;
  Operation *op = memref.getDefiningOp();
  if (op && hasEffect<MemoryEffects::Allocate>(op, memref))
    return memref.getAsOpaquePointer();
  Block *block = memref.getParentBlock();
  bool isOuter = op ? isa<memref::GetGlobalOp>(op)
                    : block->isEntryBlock() &&
                          isa<FunctionOpInterface>(block->getParentOp());
  return isOuter && isa<BaseMemRefType>(memref.getType()) ? outerMemory
                                                          : anyMemory;
}

SmallVector<Memory, 1> refold::memoryChangedBy(Operation *op) {
  // These claim an effect, or deny none, only so that they are not erased.
  if (isa<vector::PrintOp, cf::AssertOp>(op) ||
      isa_and_nonnull<shape::ShapeDialect>(op->getDialect()))
    return {};
  auto declared = dyn_cast<MemoryEffectOpInterface>(op);
  if (!declared)
    return SmallVector<Memory, 1>(
        !op->hasTrait<OpTrait::HasRecursiveMemoryEffects>(), anyMemory);
  SmallVector<MemoryEffects::EffectInstance, 2> effects;
  declared.getEffects(effects);
  SmallVector<Memory, 1> changed;
  for (const MemoryEffects::EffectInstance &effect : effects) {
    Value target = effect.getValue();
    if (isa<MemoryEffects::Write, MemoryEffects::Free>(effect.getEffect()) &&
        !(target && isTensor(target)))
      changed.push_back(target ? memoryOf(target) : anyMemory);
  }
  return changed;
}

SmallVector<Memory, 1> refold::memorySharedBy(Operation *op) {
  auto isMemref = [](Value value) {
    return isa<BaseMemRefType>(value.getType());
  };
  // Where it may, `--eliminate-empty-tensors` computes the source in place.
  auto store = dyn_cast<bufferization::MaterializeInDestinationOp>(op);
  SmallVector<Memory, 1> shared;
  if (op->getNumRegions() != 0)
    return shared;
  if (store ? store.getRestrict() : llvm::any_of(op->getResults(), isTensor))
    for (Value memref : llvm::make_filter_range(op->getOperands(), isMemref))
      shared.push_back(memoryOf(memref));
  if (llvm::any_of(op->getResults(), isMemref) &&
      llvm::any_of(op->getOperands(), isTensor))
    shared.push_back(anyMemory);
  return shared;
}

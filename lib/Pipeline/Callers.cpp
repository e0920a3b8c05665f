#include "Pipeline/Callers.h"

#include "Pipeline/TensorUses.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "mlir/IR/Threading.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/ADT/SetVector.h"

#include <mutex>

using namespace mlir;
using namespace refold;

Operation *refold::functionAround(Operation *op) {
  do
    op = op->getParentOp();
  while (op->getParentOp() && !op->hasTrait<OpTrait::IsIsolatedFromAbove>());
  return op;
}

namespace {
struct CallGraph {
  explicit CallGraph(Operation *module);
  /// The arguments and results of calls that the buffers of `tensors` reach.
  DenseSet<Value> spread(ArrayRef<Value> tensors) const;

  DenseMap<Operation *, FunctionOpInterface> callees;
  DenseMap<Operation *, SmallVector<Operation *>> callsOf;
  SmallVector<Value> wrappedMemrefs;
};
} // namespace

CallGraph::CallGraph(Operation *module) {
  SmallVector<CallOpInterface> calls;
  std::mutex mutex;
  auto symbols =
      llvm::to_vector(llvm::make_pointer_range(module->getRegion(0).getOps()));
  parallelForEach(module->getContext(), symbols, [&](Operation *symbol) {
    symbol->walk([&](Operation *op) {
      if (isArithmetic(op) ||
          !isa<CallOpInterface, bufferization::ToTensorOp>(op))
        return;
      std::lock_guard<std::mutex> lock(mutex);
      if (auto call = dyn_cast<CallOpInterface>(op))
        calls.push_back(call);
      else
        wrappedMemrefs.push_back(op->getResult(0));
    });
  });
  SymbolTableCollection tables;
  for (CallOpInterface call : calls) {
    if (auto callee = dyn_cast_or_null<FunctionOpInterface>(
            call.resolveCallableInTable(&tables))) {
      callees[call] = callee;
      callsOf[callee].push_back(call);
    }
  }
}

DenseSet<Value> CallGraph::spread(ArrayRef<Value> tensors) const {
  llvm::SetVector<Value> reached(llvm::from_range, tensors);
  DenseSet<Value> crossed;
  auto cross = [&](ValueRange values, unsigned position) {
    if (position < values.size() && crossed.insert(values[position]).second)
      reached.insert(values[position]);
  };
  for (size_t i = 0; i < reached.size(); ++i) {
    for (OpOperand &use : reached[i].getUses()) {
      Operation *user = use.getOwner();
      if (classify(use) < TensorUse::Alias)
        continue;
      reached.insert_range(heirsOf(use));
      if (FunctionOpInterface callee = callees.lookup(user))
        cross(callee.getFunctionBody().getArguments(), use.getOperandNumber());
      else if (user->hasTrait<OpTrait::ReturnLike>())
        for (Operation *call : callsOf.lookup(user->getParentOp()))
          cross(call->getResults(), use.getOperandNumber());
    }
  }
  return crossed;
}

Callers::Callers(Operation *target) {
  if (!target || !target->hasTrait<OpTrait::SymbolTable>())
    return;
  module = target;
  // One function alone has no caller to find.
  Block &body = module->getRegion(0).front();
  if (llvm::hasSingleElement(body) && isa<FunctionOpInterface>(body.front()))
    return;
  CallGraph graph(module);
  if (graph.callees.empty())
    return;
  lent = graph.spread(graph.wrappedMemrefs);

  SmallVector<Value> windows;
  auto noteWindows = [&](Operation *op) {
    for (Value operand : op->getOperands())
      if (isTensor(operand) && isStridedWindow(operand))
        windows.push_back(operand);
  };
  for (auto &[callee, calls] : graph.callsOf) {
    llvm::for_each(calls, noteWindows);
    for (Block &block : callee->getRegion(0))
      noteWindows(&block.back());
  }
  strided = graph.spread(windows);

  DenseMap<Operation *, SmallVector<Operation *>> calledBy;
  SmallVector<Operation *> reached;
  for (auto [call, callee] : graph.callees) {
    calledBy[call->getParentOfType<FunctionOpInterface>()].push_back(callee);
    if (call->getParentOfType<linalg::LinalgOp>())
      reached.push_back(callee);
  }
  while (!reached.empty())
    if (Operation *function = reached.pop_back_val();
        calledInBodies.insert(function).second)
      reached.append(calledBy.lookup(function));
}

/// The function that `tensor` enters, as an argument or from a call; else null.
static Operation *functionEnteredBy(Value tensor) {
  if (Operation *op = tensor.getDefiningOp())
    return isa<CallOpInterface>(op) ? op->getParentOfType<FunctionOpInterface>()
                                    : nullptr;
  Block *block = tensor.getParentBlock();
  return block->isEntryBlock()
             ? dyn_cast<FunctionOpInterface>(block->getParentOp())
             : nullptr;
}

bool Callers::mayBeLent(Value tensor) const {
  Operation *function = functionEnteredBy(tensor);
  if (!function || isInSight(function))
    return lent.contains(tensor);
  return function->getBlock() &&
         llvm::any_of(*function->getBlock(), [&](Operation &other) {
           return &other != function && other.getName() == function->getName();
         });
}

/// Only a function that is there to be called counts as inlined unseen.
static bool isPrivate(Operation *function) {
  return SymbolTable::getSymbolVisibility(function) ==
         SymbolTable::Visibility::Private;
}

bool Callers::mayBeStrided(Value tensor) const {
  Operation *function = functionEnteredBy(tensor);
  return function &&
         (isInSight(function) ? strided.contains(tensor) : isPrivate(function));
}

bool Callers::mayRunInLinalgBody(Operation *function) const {
  return isInSight(function) ? calledInBodies.contains(function)
                             : isPrivate(function);
}

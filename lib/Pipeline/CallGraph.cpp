#include "Pipeline/CallGraph.h"

#include "Pipeline/TensorUses.h"

#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "mlir/IR/Threading.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace refold;

static bool isReturn(Operation *op) {
  return op->hasTrait<OpTrait::ReturnLike>() &&
         isa<FunctionOpInterface>(op->getParentOp());
}

static Operation *callerOf(Operation *call) {
  return call->getParentOfType<FunctionOpInterface>();
}

std::optional<Port> refold::portOf(OpOperand &use) {
  Operation *op = use.getOwner();
  int position = static_cast<int>(use.getOperandNumber());
  if (isArithmetic(op))
    return std::nullopt;
  if (isReturn(op))
    return Port(SymbolTable::getSymbolName(op->getParentOp()), ~position);
  if (auto call = dyn_cast<CallOpInterface>(op))
    if (auto name = dyn_cast<SymbolRefAttr>(call.getCallableForCallee()))
      return Port(name.getLeafReference(), position);
  return std::nullopt;
}

/// Every module pays for this walk, so it is spared MLIR's callbacks.
static void findCalls(Operation *parent,
                      SmallVectorImpl<CallOpInterface> &calls) {
  for (Region &region : parent->getRegions()) {
    for (Block &block : region) {
      for (Operation &op : block) {
        if (op.getNumRegions() != 0)
          findCalls(&op, calls);
        if (!isArithmetic(&op) && isa<CallOpInterface>(op))
          calls.push_back(cast<CallOpInterface>(op));
      }
    }
  }
}

CallGraph::CallGraph(Operation *module) {
  auto symbols =
      llvm::to_vector(llvm::make_pointer_range(module->getRegion(0).getOps()));
  std::vector<SmallVector<CallOpInterface, 0>> callsIn(symbols.size());
  parallelFor(module->getContext(), 0, symbols.size(),
              [&](size_t i) { findCalls(symbols[i], callsIn[i]); });
  SymbolTableCollection tables;
  for (ArrayRef<CallOpInterface> calls : callsIn) {
    for (CallOpInterface call : calls) {
      auto callee = dyn_cast_or_null<FunctionOpInterface>(
          call.resolveCallableInTable(&tables));
      if (callee && !callee.isExternal() && callerOf(call)) {
        callees[call] = callee;
        callsOf[callee].push_back(call);
      }
    }
  }
}

SmallVector<Operation *> CallGraph::functions() const {
  llvm::SetVector<Operation *> found;
  for (auto [call, callee] : callees)
    found.insert_range(std::array{callerOf(call), callee});
  return found.takeVector();
}

DenseSet<Operation *> CallGraph::calledInBodies() const {
  DenseMap<Operation *, SmallVector<Operation *>> calledBy;
  llvm::SetVector<Operation *> reached;
  for (auto [call, callee] : callees) {
    calledBy[callerOf(call)].push_back(callee);
    if (call->getParentOfType<linalg::LinalgOp>())
      reached.insert(callee);
  }
  for (size_t i = 0; i < reached.size(); ++i)
    reached.insert_range(calledBy[reached[i]]);
  return {llvm::from_range, reached};
}

static SmallVector<Operation *, 2> terminatorsIn(Operation *op) {
  SmallVector<Operation *, 2> terminators;
  for (Region &region : op->getRegions())
    for (Block &block : region)
      if (block.mightHaveTerminator())
        terminators.push_back(&block.back());
  return terminators;
}

SmallVector<Value> CallGraph::handedOver() const {
  SmallVector<Value> values;
  for (const auto &[callee, calls] : callsOf) {
    SmallVector<Operation *, 2> senders = terminatorsIn(callee);
    senders.append(calls);
    for (Operation *op : senders)
      llvm::append_range(values, op->getOperands());
  }
  return values;
}

/// A size or an index is not taken to flow into a tensor or vector, nor back.
static auto ofSameKind(Value value) {
  return [isShaped = isa<ShapedType>(value.getType())](Value other) {
    return isa<ShapedType>(other.getType()) == isShaped;
  };
}

DenseSet<Value> CallGraph::spread(ArrayRef<Value> values) const {
  llvm::SetVector<Value> reached(llvm::from_range, values);
  DenseSet<Value> crossed;
  auto cross = [&](ValueRange targets, unsigned position) {
    if (position < targets.size() && crossed.insert(targets[position]).second)
      reached.insert(targets[position]);
  };
  for (size_t i = 0; i < reached.size(); ++i) {
    Value value = reached[i];
    for (OpOperand &use : value.getUses()) {
      Operation *user = use.getOwner();
      if (Operation *callee = callees.lookup(user)) {
        cross(callee->getRegion(0).getArguments(), use.getOperandNumber());
      } else if (isReturn(user)) {
        for (Operation *call : callsOf.lookup(user->getParentOp()))
          cross(call->getResults(), use.getOperandNumber());
      } else if (!isTensor(value)) {
        reached.insert_range(
            llvm::make_filter_range(outputsOf(use), ofSameKind(value)));
      } else if (classify(use) >= TensorUse::Alias) {
        reached.insert_range(heirsOf(use));
      }
    }
  }
  return crossed;
}

DenseSet<Port> CallGraph::spreadBack(ArrayRef<Value> values) const {
  llvm::SetVector<Value> reached(llvm::from_range, values);
  DenseSet<Port> crossed;
  auto cross = [&](Operation *function, int position,
                   ArrayRef<Operation *> senders) {
    if (!crossed.insert({SymbolTable::getSymbolName(function), position})
             .second)
      return;
    unsigned operand = position < 0 ? ~position : position;
    for (Operation *op : senders)
      if (operand < op->getNumOperands())
        reached.insert(op->getOperand(operand));
  };
  // Each op is looked at once for each kind, however many values it gives.
  DenseSet<std::pair<Operation *, unsigned>> seen;
  for (size_t i = 0; i < reached.size(); ++i) {
    Value value = reached[i];
    Block *block = value.getParentBlock();
    auto result = dyn_cast<OpResult>(value);
    Operation *op = result ? result.getOwner() : block->getParentOp();
    if (Operation *callee = callees.lookup(op)) {
      cross(callee, ~static_cast<int>(result.getResultNumber()),
            terminatorsIn(callee));
    } else if (!result && block->isEntryBlock() &&
               isa<FunctionOpInterface>(op)) {
      cross(op, static_cast<int>(cast<BlockArgument>(value).getArgNumber()),
            callsOf.lookup(op));
    } else if (seen.insert({op, isa<ShapedType>(value.getType())}).second) {
      SmallVector<Operation *, 2> senders = terminatorsIn(op);
      senders.push_back(op);
      for (Operation *sender : senders)
        reached.insert_range(
            llvm::make_filter_range(sender->getOperands(), ofSameKind(value)));
    }
  }
  return crossed;
}

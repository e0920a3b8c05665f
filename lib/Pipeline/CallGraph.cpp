#include "Pipeline/CallGraph.h"

#include "Pipeline/TensorUses.h"

#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Threading.h"
#include "mlir/IR/TypeUtilities.h"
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

/// What a call passes or a return gives back.
static MutableArrayRef<OpOperand> sentBy(Operation *op) {
  auto call = dyn_cast<CallOpInterface>(op);
  if (!call)
    return op->getOpOperands();
  OperandRange arguments = call.getArgOperands();
  return {arguments.getBase(), arguments.size()};
}

/// Most ops are of these, and looking for an interface takes far longer.
static bool isSurelyNoCall(Operation *op) {
  return isa_and_nonnull<arith::ArithDialect, tensor::TensorDialect,
                         vector::VectorDialect>(op->getDialect());
}

bool refold::isCall(Operation *op) {
  return !isSurelyNoCall(op) && isa<CallOpInterface>(op);
}

std::optional<Port> refold::portOf(OpOperand &use) {
  Operation *op = use.getOwner();
  if (isSurelyNoCall(op))
    return std::nullopt;
  if (isReturn(op))
    return Port(SymbolTable::getSymbolName(op->getParentOp()),
                ~static_cast<int>(use.getOperandNumber()));
  auto call = dyn_cast<CallOpInterface>(op);
  if (!call)
    return std::nullopt;
  MutableArrayRef<OpOperand> arguments = sentBy(op);
  if (&use < arguments.begin() || &use >= arguments.end())
    return std::nullopt;
  auto name = dyn_cast<SymbolRefAttr>(call.getCallableForCallee());
  return Port(name ? name.getLeafReference() : nullptr,
              &use - arguments.begin());
}

/// The functions that some op other than a call refers to.
static SmallVector<Operation *> takenAddresses(Operation *module,
                                               SymbolTableCollection &tables) {
  llvm::SetVector<Operation *> taken;
  module->walk([&](SymbolUserOpInterface user) {
    if (isa<CallOpInterface>(*user))
      return;
    user->getAttrDictionary().walk([&](SymbolRefAttr name) {
      if (auto function =
              tables.lookupNearestSymbolFrom<FunctionOpInterface>(user, name))
        taken.insert(function);
    });
  });
  return taken.takeVector();
}

/// Every module pays for this walk, so it is spared MLIR's callbacks.
static void findCalls(Operation *parent,
                      SmallVectorImpl<CallOpInterface> &calls) {
  for (Region &region : parent->getRegions()) {
    for (Block &block : region) {
      for (Operation &op : block) {
        if (op.getNumRegions() != 0)
          findCalls(&op, calls);
        if (isCall(&op))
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
  std::optional<SmallVector<Operation *>> taken;
  for (ArrayRef<CallOpInterface> calls : callsIn) {
    for (CallOpInterface call : calls) {
      if (isa<SymbolRefAttr>(call.getCallableForCallee())) {
        addEdge(call, call.resolveCallableInTable(&tables));
        continue;
      }
      if (!taken)
        taken = takenAddresses(module, tables);
      for (Operation *callee : *taken)
        addEdge(call, callee);
    }
  }
}

void CallGraph::addEdge(Operation *call, Operation *callee) {
  auto function = dyn_cast_or_null<FunctionOpInterface>(callee);
  if (!function || function.isExternal() || !callerOf(call) ||
      function.getNumArguments() > sentBy(call).size())
    return;
  callees[call].push_back(callee);
  callsOf[callee].push_back(call);
}

SmallVector<Operation *> CallGraph::functions() const {
  llvm::SetVector<Operation *> found(llvm::from_range,
                                     llvm::make_first_range(callsOf));
  for (Operation *call : llvm::make_first_range(callees))
    found.insert(callerOf(call));
  return found.takeVector();
}

DenseSet<Operation *> CallGraph::calledInBodies() const {
  Edges calledBy;
  llvm::SetVector<Operation *> reached;
  for (const auto &[call, functions] : callees) {
    calledBy[callerOf(call)].append(functions);
    if (call->getParentOfType<linalg::LinalgOp>())
      reached.insert_range(functions);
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

/// Sizes and indices do not flow into a tensor or vector, but elements do.
static auto mayFlowWith(Value value) {
  return [type = value.getType()](Value other) {
    return isa<ShapedType>(other.getType()) == isa<ShapedType>(type) ||
           getElementTypeOrSelf(other) == getElementTypeOrSelf(type);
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
      std::optional<Port> port = portOf(use);
      if (port && port->second < 0) {
        for (Operation *call : callsOf.lookup(user->getParentOp()))
          cross(call->getResults(), ~port->second);
      } else if (port && callees.contains(user)) {
        for (Operation *callee : callees.at(user))
          cross(callee->getRegion(0).getArguments(), port->second);
      } else if (!isTensor(value)) {
        reached.insert_range(
            llvm::make_filter_range(outputsOf(use), mayFlowWith(value)));
      } else if (classify(use) >= TensorUse::Alias) {
        reached.insert_range(heirsOf(use));
      } else if (mayBeIdleCopy(use)) {
        reached.insert_range(user->getResults());
      }
    }
  }
  return crossed;
}

DenseSet<Port> CallGraph::spreadBack(ArrayRef<Value> values) const {
  llvm::SetVector<Value> reached(llvm::from_range, values);
  DenseSet<Port> crossed;
  auto cross = [&](ArrayRef<Operation *> senders, unsigned position) {
    for (Operation *op : senders) {
      MutableArrayRef<OpOperand> sent = sentBy(op);
      if (position >= sent.size())
        continue;
      if (std::optional<Port> port = portOf(sent[position])) {
        crossed.insert(*port);
        reached.insert(sent[position].get());
      }
    }
  };
  // Each op is looked at once for each type, however many values it gives.
  DenseSet<std::pair<Operation *, Type>> seen;
  for (size_t i = 0; i < reached.size(); ++i) {
    Value value = reached[i];
    Block *block = value.getParentBlock();
    auto result = dyn_cast<OpResult>(value);
    Operation *op = result ? result.getOwner() : block->getParentOp();
    if (result && callees.contains(op)) {
      for (Operation *callee : callees.at(op))
        cross(terminatorsIn(callee), result.getResultNumber());
    } else if (!result && block->isEntryBlock() &&
               isa<FunctionOpInterface>(op)) {
      cross(callsOf.lookup(op), cast<BlockArgument>(value).getArgNumber());
    } else if (seen.insert({op, value.getType()}).second) {
      SmallVector<Operation *, 2> senders = terminatorsIn(op);
      senders.push_back(op);
      for (Operation *sender : senders)
        reached.insert_range(
            llvm::make_filter_range(sender->getOperands(), mayFlowWith(value)));
    }
  }
  return crossed;
}

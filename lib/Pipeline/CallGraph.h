// The calls of a module, and how values flow through them. A flow may be one
// that no run takes.

#ifndef REFOLD_PIPELINE_CALLGRAPH_H
#define REFOLD_PIPELINE_CALLGRAPH_H

#include "mlir/IR/Operation.h"

namespace refold {

/// An argument of a function, or one of its results, by the function's name. A
/// position `~k` stands for result `k`, and no name for an indirect call.
using Port = std::pair<mlir::StringAttr, int>;

/// As `isa<CallOpInterface>`, but quick for the common dialects.
bool isCall(mlir::Operation *op);
/// The port through which the value at `use` leaves its function, if any.
std::optional<Port> portOf(mlir::OpOperand &use);

class CallGraph {
public:
  explicit CallGraph(mlir::Operation *module);

  /// Whether no function with a body is called.
  bool empty() const { return callees.empty(); }
  /// Those that call or are called.
  llvm::SmallVector<mlir::Operation *> functions() const;
  /// The functions that a linalg body calls, directly or not.
  llvm::DenseSet<mlir::Operation *> calledInBodies() const;
  /// The values that a call passes or a callee returns.
  llvm::SmallVector<mlir::Value> handedOver() const;

  /// The arguments and results of calls that `values` reach.
  llvm::DenseSet<mlir::Value> spread(llvm::ArrayRef<mlir::Value> values) const;
  /// The ports from which `values` are reached.
  llvm::DenseSet<Port> spreadBack(llvm::ArrayRef<mlir::Value> values) const;

private:
  using Edges = llvm::DenseMap<mlir::Operation *,
                               llvm::SmallVector<mlir::Operation *, 1>>;

  void addEdge(mlir::Operation *call, mlir::Operation *callee);

  /// An indirect call may reach each function whose address is taken.
  Edges callees, callsOf;
};

} // namespace refold

#endif // REFOLD_PIPELINE_CALLGRAPH_H

// A stack of distinct ops, from which an erased op can be taken out.

#ifndef REFOLD_DRIVER_WORKLIST_H
#define REFOLD_DRIVER_WORKLIST_H

#include "mlir/IR/Operation.h"

namespace refold {

class Worklist {
public:
  bool empty() const { return positions.empty(); }
  /// The height of the stack, where ops that were taken out still count.
  size_t height() const { return stack.size(); }

  bool contains(mlir::Operation *op) const { return positions.contains(op); }
  auto items() const {
    return llvm::make_filter_range(stack,
                                   [](mlir::Operation *op) { return op; });
  }

  void push(mlir::Operation *op) {
    if (positions.try_emplace(op, stack.size()).second)
      stack.push_back(op);
  }
  /// Pushes `ops` so that the first comes off first.
  void pushInOrder(llvm::ArrayRef<mlir::Operation *> ops) {
    positions.reserve(ops.size());
    for (mlir::Operation *op : llvm::reverse(ops))
      push(op);
  }
  mlir::Operation *pop() {
    while (!stack.back())
      stack.pop_back();
    mlir::Operation *op = stack.pop_back_val();
    positions.erase(op);
    return op;
  }
  void remove(mlir::Operation *op) {
    if (auto found = positions.find(op); found != positions.end()) {
      stack[found->second] = nullptr;
      positions.erase(found);
    }
  }
  /// Empties the list, and gives its ops in the order they were pushed.
  llvm::SmallVector<mlir::Operation *, 0> take() {
    positions.clear();
    llvm::erase(stack, nullptr);
    return std::exchange(stack, {});
  }
  void clear() {
    positions.clear();
    stack.clear();
  }

private:
  llvm::SmallVector<mlir::Operation *, 8> stack;
  llvm::SmallDenseMap<mlir::Operation *, unsigned, 16> positions;
};

} // namespace refold

#endif // REFOLD_DRIVER_WORKLIST_H

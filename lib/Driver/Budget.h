// Stops rules that would never finish.

#ifndef REFOLD_DRIVER_BUDGET_H
#define REFOLD_DRIVER_BUDGET_H

#include "Loading/Rule.h"

namespace refold {

class Budget {
public:
  /// Allows more for larger IR, where one op can lead through a longer chain.
  void allowForOps(size_t opCount) { size += opCount; }
  void refill() { firings = builtOps = 0; }

  /// Counts a firing that built `opCount` ops. Once too much is spent, reports
  /// at `where` which rules loop.
  mlir::LogicalResult spend(const Rule &rule, size_t opCount,
                            mlir::Location where);
  /// Counts a sweep, of which each op that waits for another may take one.
  mlir::LogicalResult spendSweep(mlir::Location where) {
    return ++sweeps <= 64 + size ? mlir::success() : reportLoop(where);
  }

private:
  mlir::LogicalResult reportLoop(mlir::Location where) const;

  size_t size = 0, firings = 0, builtOps = 0, sweeps = 0;
  std::array<const Rule *, 64> recent = {};
  size_t next = 0;
};

} // namespace refold

#endif // REFOLD_DRIVER_BUDGET_H

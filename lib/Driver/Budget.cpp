#include "Driver/Budget.h"

#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace refold;

LogicalResult Budget::spend(const Rule &rule, size_t opCount, Location where) {
  recent[next++ % recent.size()] = &rule;
  builtOps += opCount;
  if (++firings <= 100'000 + 8 * size && builtOps <= 2'000'000 + 16 * size)
    return success();
  return reportLoop(where);
}

LogicalResult Budget::reportLoop(Location where) const {
  llvm::SmallSetVector<const Rule *, 4> looping(llvm::from_range, recent);
  looping.remove(nullptr);
  const Rule *first = looping.front();
  InFlightDiagnostic error = first->emitError(first->location);
  error << "rewriting does not end; these rules keep firing:";
  for (const Rule *rule : looping) {
    error << " '" << rule->name.getValue() << "'";
    if (rule != first)
      error.attachNote(rule->location)
          << "rule '" << rule->name.getValue() << "' is here";
  }
  error.attachNote(where) << "while rewriting this op";
  return error;
}

// Shows that two reductions agree by comparing which lanes reach the result,
// and in what order, instead of by reasoning about the bits of each step.

#ifndef REFOLD_PROOFS_REDUCTIONS_H
#define REFOLD_PROOFS_REDUCTIONS_H

#include "Proofs/Evaluator.h"

namespace refold::proofs {

/// Shows that a statement holds for all values of its unknowns.
using ProveLemma = llvm::function_ref<bool(const Expr &)>;

/// A condition under which `after` is a result that `before` may have; false if
/// none is found. Both come from an abstract evaluator. Float add and mul keep
/// their order unless `reordersFloats`.
Expr agreeAsReductions(Evaluator &e, const Expr &before, const Expr &after,
                       mlir::Type type, bool reordersFloats,
                       ProveLemma proveLemma);

} // namespace refold::proofs

#endif // REFOLD_PROOFS_REDUCTIONS_H

// Turns a model of a failed goal into text and into a program.

#ifndef REFOLD_PROOFS_COUNTEREXAMPLE_H
#define REFOLD_PROOFS_COUNTEREXAMPLE_H

#include "Proofs/Rewrite.h"

namespace refold::proofs {

/// The value of `term`, as a constant of `type`; null if that is no number
/// type.
mlir::TypedAttr valueIn(const z3::model &model, const Expr &term,
                        mlir::Type type);

std::string describe(Evaluator &e, const z3::model &model, const Goal &goal);

/// A module whose @main gives the new ops their operands from `model`, then
/// prints the old and the new value of `goal`. Null if an operand cannot be
/// written down.
mlir::OwningOpRef<mlir::ModuleOp> buildReproducer(Evaluator &e,
                                                  const z3::model &model,
                                                  const Goal &goal,
                                                  const Rewrite &rewrite);

} // namespace refold::proofs

#endif // REFOLD_PROOFS_COUNTEREXAMPLE_H

// What it takes for new code to be as good as the old.

#ifndef REFOLD_PROOFS_REFINEMENT_H
#define REFOLD_PROOFS_REFINEMENT_H

#include "Proofs/Reductions.h"
#include "Proofs/Rewrite.h"

namespace refold::proofs {

/// Runs both sides of `rewrite`, which leaves the assumptions and goals in `e`.
void stateRefinement(Evaluator &e, const Rewrite &rewrite,
                     ProveLemma proveLemma);

} // namespace refold::proofs

#endif // REFOLD_PROOFS_REFINEMENT_H

// What two lists of terms have in common.

#ifndef REFOLD_TERMS_SHARING_H
#define REFOLD_TERMS_SHARING_H

#include "refold/Term.h"

namespace refold {

/// Planned ops that both lists need outside any region. Every other such op
/// lies behind one of these.
llvm::SmallVector<Node *, 4> neededByBoth(Terms left, Terms right);

} // namespace refold

#endif // REFOLD_TERMS_SHARING_H

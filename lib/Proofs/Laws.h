// Facts about integers that Z3 rarely finds by itself. With them, most goals
// are linear once each product counts as one unknown. Each holds for all
// values.

#ifndef REFOLD_PROOFS_LAWS_H
#define REFOLD_PROOFS_LAWS_H

#include "Proofs/Terms.h"

namespace refold::proofs::laws {

/// `quotient` is `dividend / divisor`, rounded down, unless the divisor is 0.
Expr definesQuotient(const Expr &dividend, const Expr &divisor,
                     const Expr &quotient);
/// Holds where `definesQuotient` does: the sign and the size of a quotient.
Expr quotientIsBounded(const Expr &dividend, const Expr &divisor,
                       const Expr &quotient);

/// A product is 0 only if a factor is, and no less than positive factors.
Expr productGrows(const Expr &a, const Expr &b);

/// Where the inner part of an index is in bounds, the next dim is in bounds
/// just if the row-major position is.
Expr rowMajorKeepsBounds(const Exprs &index, const Exprs &sizes);

/// No steps go nowhere, and some go at least one stride.
Expr stepsCoverStride(const Expr &steps, const Expr &stride);
/// A step lies between the first and the last.
Expr stepLiesBetween(const Expr &step, const Expr &count, const Expr &stride);

} // namespace refold::proofs::laws

#endif // REFOLD_PROOFS_LAWS_H

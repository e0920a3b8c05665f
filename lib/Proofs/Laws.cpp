#include "Proofs/Laws.h"

using namespace refold::proofs;

Expr laws::definesQuotient(const Expr &dividend, const Expr &divisor,
                           const Expr &quotient) {
  Expr rest = dividend - quotient * divisor;
  return implies(divisor > 0, 0 <= rest && rest < divisor) &&
         implies(divisor < 0, divisor < rest && rest <= 0);
}

Expr laws::quotientIsBounded(const Expr &dividend, const Expr &divisor,
                             const Expr &quotient) {
  return implies(divisor > 0 && dividend >= 0,
                 quotient >= 0 && quotient * divisor >= 0) &&
         implies(divisor != 0,
                 max(quotient, -quotient) <= max(dividend, -dividend));
}

Expr laws::productGrows(const Expr &a, const Expr &b) {
  Expr product = a * b;
  return (product == 0) == (a == 0 || b == 0) &&
         implies(a > 0 && b > 0, product >= a && product >= b);
}

Expr laws::rowMajorKeepsBounds(const Exprs &index, const Exprs &sizes) {
  Exprs facts;
  for (size_t last = 1; last < sizes.size(); ++last) {
    Expr flat = index[last], stride = sizes[last];
    Expr tailFits = 0 <= flat && flat < stride;
    for (size_t dim = last; dim-- > 0;) {
      Expr step = index[dim] * stride;
      flat = step + flat;
      if (!stride.is_numeral())
        facts.emplace_back(
            implies(tailFits, (index[dim] >= 0) == (step >= 0) &&
                                  (index[dim] >= 0) == (flat >= 0) &&
                                  (index[dim] < sizes[dim]) ==
                                      (flat < sizes[dim] * stride)));
      stride = simplified(sizes[dim] * stride);
      tailFits = tailFits && 0 <= index[dim] && index[dim] < sizes[dim];
    }
  }
  return allOf(sizes.front().ctx(), facts);
}

Expr laws::stepsCoverStride(const Expr &steps, const Expr &stride) {
  Expr span = steps * stride;
  return implies(steps == 0, span == 0) &&
         implies(steps > 0, ite(stride >= 0, span >= stride, span <= stride));
}

Expr laws::stepLiesBetween(const Expr &step, const Expr &count,
                           const Expr &stride) {
  Expr moved = step * stride, span = (count - 1) * stride;
  return implies(0 <= step && step < count, (0 <= moved && moved <= span) ||
                                                (span <= moved && moved <= 0));
}

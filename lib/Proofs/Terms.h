// Z3's terms, and words for building them.

#ifndef REFOLD_PROOFS_TERMS_H
#define REFOLD_PROOFS_TERMS_H

#include "llvm/ADT/APInt.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"

#include <z3++.h>

namespace refold::proofs {

/// A `z3::expr` that is only ever copied. Moving into one leaks its old term in
/// Z3 4.8, and a context with leaks takes quadratic time to delete.
struct Expr : z3::expr {
  Expr(const z3::expr &term) : z3::expr(term) {}
  Expr(const Expr &) = default;
  Expr &operator=(const Expr &) = default;
};
using Exprs = std::vector<Expr>;

// These leave out what a constant operand decides.
Expr both(const Expr &a, const Expr &b);
Expr either(const Expr &a, const Expr &b);
Expr negated(const Expr &condition);
Expr given(const Expr &premise, const Expr &conclusion);
Expr select(const Expr &condition, const Expr &ifTrue, const Expr &ifFalse);
Expr allOf(z3::context &z3, const Exprs &conditions);

/// These give `term` itself once Z3 has been interrupted.
Expr simplified(const Expr &term);
/// With products multiplied out.
Expr expanded(const Expr &term);

Expr replaced(Expr term, llvm::ArrayRef<Expr> from, llvm::ArrayRef<Expr> to);
/// A call of the unknown function `name`.
Expr callOf(const std::string &name, const Exprs &arguments,
            const z3::sort &result);
/// Visits each distinct part of `term` once.
void forEachPart(const Expr &term,
                 llvm::function_ref<void(const Expr &)> visit);
/// The constant that `term` is in `model`, unless Z3 has been interrupted.
Expr valueOf(const z3::model &model, const Expr &term);
bool isKind(const Expr &term, Z3_decl_kind kind);

Expr signedConstant(z3::context &z3, const llvm::APInt &number);
Expr bitsConstant(z3::context &z3, const llvm::APInt &bits);
Expr powerOfTwo(z3::context &z3, unsigned exponent);

/// A truth value as one bit and back; any other term stays as it is.
Expr asBits(const Expr &value);
Expr fromBits(const Expr &bits);

} // namespace refold::proofs

#endif // REFOLD_PROOFS_TERMS_H

// The arithmetic of one lane.

#ifndef REFOLD_PROOFS_NUMBERS_H
#define REFOLD_PROOFS_NUMBERS_H

#include "Proofs/Evaluator.h"

namespace refold::proofs {

//===----------------------------------------------------------------------===//
// Integers, in Integers.cpp. Each takes a number, a bit vector or a truth.
//===----------------------------------------------------------------------===//

Expr fitsSigned(const Expr &number, unsigned width);
/// Sizes leave so many bits of an index free, for sums of them.
inline constexpr unsigned spareSizeBits = 4;
/// The most elements in a tensor, and the longest stride.
Expr sizeLimit(Evaluator &e);
/// That a shape is short enough for two ranks to add up.
Expr isRank(Evaluator &e, const Expr &count);

Expr asSigned(Evaluator &e, const Expr &value);
Expr bitsOf(Evaluator &e, const Expr &value, mlir::Type type);
/// `value`, which is in the range or has the bits of `type`, in its sort.
Expr encoded(Evaluator &e, const Expr &value, mlir::Type type);
/// The number `exact` as an integer of `type`, which `op` computes.
Expr wrapped(Evaluator &e, mlir::Operation *op, const Expr &exact,
             mlir::Type type);
Expr constantOf(Evaluator &e, mlir::Attribute number, mlir::Type type);
Expr castInteger(Evaluator &e, const Expr &value, mlir::Type from,
                 mlir::Type to, bool isSigned);

Expr compareIntegers(Evaluator &e, llvm::StringRef predicate, mlir::Type type,
                     Expr a, Expr b);
/// What the `arith` op called `name` gives, with the flags of `op` if there is
/// one.
Lane applyToIntegers(Evaluator &e, mlir::Operation *op, llvm::StringRef name,
                     mlir::Type type, const Lane &a, const Lane &b);

//===----------------------------------------------------------------------===//
// Floats, in Floats.cpp. Each is its bits.
//===----------------------------------------------------------------------===//

/// Equal, where one NaN is as good as another.
Expr areAlike(const Expr &a, const Expr &b, mlir::Type type);
/// The exact result of a float kind. Of two zeros, `minnumf` and `maxnumf` give
/// the negative one if `prefersNegative`. Empty for a format with no meaning.
std::optional<Expr> combineFloats(CombiningKind kind, mlir::Type type,
                                  const Expr &a, const Expr &b,
                                  const Expr &prefersNegative);

/// An op that takes or gives floats, by its name without the dialect.
class FloatOp {
public:
  FloatOp(Evaluator &e, llvm::StringRef name, mlir::Type from, mlir::Type to,
          FastMathFlags flags, llvm::StringRef dialect = "arith")
      : e(e), dialect(dialect), name(name), from(from), to(to), flags(flags) {}
  /// The old code makes the same choices in each call.
  Lane operator()(const Lanes &operands);

private:
  std::optional<Expr> exactly(const Exprs &operands);
  Expr approximately(const Exprs &operands, FastMathFlags loose);
  Expr choice(const Exprs &operands, const Expr &matters);

  Evaluator &e;
  llvm::StringRef dialect, name;
  mlir::Type from, to;
  FastMathFlags flags;
  std::optional<size_t> ownChoice;
};

//===----------------------------------------------------------------------===//
// Both
//===----------------------------------------------------------------------===//

/// The name of the `arith` op that combines by `kind`, and the reverse.
llvm::StringRef nameOfKind(CombiningKind kind, mlir::Type type);
std::optional<CombiningKind> kindOfName(llvm::StringRef name);
inline bool fitsKind(CombiningKind kind, mlir::Type type) {
  return nameOfKind(kind, type).ends_with("f") ==
         llvm::isa<mlir::FloatType>(type);
}
/// The unknown function that stands for combining by `kind`.
Expr combineAbstractly(Evaluator &e, CombiningKind kind, mlir::Type type,
                       const Expr &a, const Expr &b,
                       llvm::StringRef variant = "");

} // namespace refold::proofs

#endif // REFOLD_PROOFS_NUMBERS_H

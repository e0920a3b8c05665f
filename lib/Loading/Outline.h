// Has `mlir-pdll` compile each helper by itself, for `link` to put in place.
//
// Left to itself it expands a helper at each call, twice over, and keeps no
// trace of the call. A helper that only computes therefore becomes a native's
// declaration and a pattern that holds its body:
//
//   Constraint F(a: Value) -> Value => G(a);
//
//   Pattern F_body { let a = in(); out(G(a)); }
//   Constraint F(a: Value) -> Value;
//
// A declaration can also be repeated as a `Rewrite`, which lets the rewrite
// section call it. No line moves, so errors keep their places.

#ifndef REFOLD_LOADING_OUTLINE_H
#define REFOLD_LOADING_OUTLINE_H

#include "Loading/Source.h"

namespace refold {

/// Ends the name of the pattern that holds a helper.
inline constexpr llvm::StringLiteral bodySuffix = "__refold_body";
/// End the other names by which a helper or native is called.
inline constexpr llvm::StringLiteral rewriteSuffix = "__refold_rewrite";
inline constexpr llvm::StringLiteral callSuffix = "__refold_call";
/// Ends a name of the user's that hides one of the library's.
inline constexpr llvm::StringLiteral ownSuffix = "__refold_own";
/// Start the calls that give a body its arguments and take its results.
inline constexpr llvm::StringLiteral argumentPrefix = "refold_argument_";
inline constexpr llvm::StringLiteral resultPrefix = "refold_result_";

/// Unless `keepsAll`, only helpers that a rule needs get a pattern.
void outlineHelpers(Source &source, bool keepsAll);

/// `text` with each name as the user wrote it.
std::string withoutSuffixes(llvm::StringRef text);

} // namespace refold

#endif // REFOLD_LOADING_OUTLINE_H

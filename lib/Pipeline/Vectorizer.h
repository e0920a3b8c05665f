// What `transform.structured.vectorize` makes of a linalg body.

#ifndef REFOLD_PIPELINE_VECTORIZER_H
#define REFOLD_PIPELINE_VECTORIZER_H

#include "Pipeline/BuiltRewrite.h"
#include "Pipeline/Callers.h"

namespace refold {

/// Whether `op` stands directly in the body of a linalg op.
bool isInLinalgBody(mlir::Operation *op);
/// Whether the vectorizer takes all ops of `block`, bar its terminator.
bool isVectorizableBody(mlir::Block &block);
/// Whether both hold.
bool isInVectorizableBody(mlir::Operation *op);
/// Whether folding or inlining may bring the ops of `block` into a linalg body.
bool mayEndInLinalgBody(mlir::Block *block, const Callers &callers);

/// Whether a new `tensor.extract` in `block` must not look like a contiguous
/// load. The vectorizer takes any sum with a loop counter in it for the index
/// of one, even if another part moves too, and gets some true loads wrong.
bool mustStayGather(mlir::ValueRange operands, mlir::Operation *root,
                    mlir::Block *block, const Callers &callers);
/// Whether that would cost `rewrite` a load that was right, and save no copy.
bool turnsLoadIntoGather(const BuiltRewrite &rewrite);

/// Why `rewrite` would make the vectorizer fail or err; empty if it would not.
llvm::StringRef vectorizerObjectionTo(const BuiltRewrite &rewrite,
                                      bool hasClones);

} // namespace refold

#endif // REFOLD_PIPELINE_VECTORIZER_H

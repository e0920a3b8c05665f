#ifndef REFOLD_PIPELINE_INDEXWIDTH_H
#define REFOLD_PIPELINE_INDEXWIDTH_H

#include "mlir/IR/Operation.h"

namespace refold {

/// The bits that the data layout around `op` gives an `index`, if it says.
std::optional<unsigned> statedIndexWidth(mlir::Operation *op);

bool isIndexCast(mlir::Operation *op);
/// Whether `op` is one that drops bits, for an `index` of 64 unless stated.
bool isTruncatingIndexCast(mlir::Operation *op);

} // namespace refold

#endif // REFOLD_PIPELINE_INDEXWIDTH_H

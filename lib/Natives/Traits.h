#ifndef REFOLD_NATIVES_TRAITS_H
#define REFOLD_NATIVES_TRAITS_H

#include "mlir/IR/Operation.h"

namespace refold {

/// Whether `op` computes one vector of any size, lane by lane, from vectors.
bool isLanewise(mlir::Operation *op);

} // namespace refold

#endif // REFOLD_NATIVES_TRAITS_H

#ifndef REFOLD_SUPPORT_BITWIDTH_H
#define REFOLD_SUPPORT_BITWIDTH_H

#include "mlir/IR/BuiltinTypes.h"

namespace refold {

/// The bits in which an attribute holds a number of `type`, on any target.
inline unsigned storedBitWidth(mlir::Type type) {
  return type.isIndex() ? mlir::IndexType::kInternalStorageBitWidth
                        : type.getIntOrFloatBitWidth();
}

} // namespace refold

#endif // REFOLD_SUPPORT_BITWIDTH_H

#ifndef REFOLD_TERMS_EFFECTS_H
#define REFOLD_TERMS_EFFECTS_H

#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace refold {

/// Whether `op` is one that has no effects but does not declare this.
inline bool isPureWithoutSayingSo(mlir::Operation *op) {
  llvm::StringRef name = op->getName().getStringRef();
  return name == "shape.meet" || name == "shape.is_broadcastable";
}

inline bool hasNoEffects(mlir::Operation *op) {
  return mlir::isMemoryEffectFree(op) || isPureWithoutSayingSo(op);
}

/// Whether `op` can go once nothing uses it.
inline bool isRemovable(mlir::Operation *op) {
  return mlir::wouldOpBeTriviallyDead(op) || isPureWithoutSayingSo(op);
}

} // namespace refold

#endif // REFOLD_TERMS_EFFECTS_H

#ifndef TOY_DIALECT_H
#define TOY_DIALECT_H

#include "mlir/IR/DialectRegistry.h"

/// Adds `toy.scale`, and the native `Log2`.
void registerToy(mlir::DialectRegistry &registry);

#endif // TOY_DIALECT_H

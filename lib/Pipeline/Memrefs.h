// The memrefs behind tensors. Bufferization does not see a store to one, so
// only a copy protects a read from it.

#ifndef REFOLD_PIPELINE_MEMREFS_H
#define REFOLD_PIPELINE_MEMREFS_H

#include "mlir/IR/Operation.h"

namespace refold {

/// One allocation of the function, or one of the two below.
using Memory = const void *;
/// Arguments and globals, any two of which may overlap.
extern const Memory outerMemory;
extern const Memory anyMemory;

/// What `op` itself may write or free.
llvm::SmallVector<Memory, 1> memoryChangedBy(mlir::Operation *op);
/// What `op` may make the buffer of one of its tensors, as `to_tensor` does.
llvm::SmallVector<Memory, 1> memorySharedBy(mlir::Operation *op);

} // namespace refold

#endif // REFOLD_PIPELINE_MEMREFS_H

// Follows an index of a linalg body as the vectorizer does, for any tile sizes.

#ifndef REFOLD_PIPELINE_INDEXREADER_H
#define REFOLD_PIPELINE_INDEXREADER_H

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"

namespace refold {

class IndexReader {
public:
  explicit IndexReader(mlir::Block *body);
  mlir::Block *getBody() const { return body; }

  /// Whether `index` may be the last counter plus something, as a load's is.
  bool mayCount(mlir::Value index, unsigned depth = 0) const;
  /// Whether it is a sum in which two parts move with one loop.
  bool misleads(mlir::Value index, unsigned depth = 0);
  bool movesWith(mlir::Value index, unsigned dim) {
    return (loopsOf(index) & loop(dim)) != 0;
  }
  /// Whether a tile of one column may fail on `read`, and not surely on `old`.
  bool breaksOnColumn(mlir::tensor::ExtractOp read,
                      mlir::tensor::ExtractOp old);

  /// Values that are about to be replaced.
  mlir::IRMapping replaced;

private:
  /// One bit for each loop. Loops past the 61st share one.
  using Loops = uint64_t;
  static Loops loop(uint64_t dim) {
    return Loops(1) << std::min<uint64_t>(dim, 61);
  }
  /// Two more bits. A loaded value is a vector even if it moves with no loop.
  /// One that comes from an input of the op is even taken to move.
  static constexpr Loops loaded = Loops(1) << 63, input = Loops(1) << 62;
  static constexpr Loops everyLoop = ~Loops(0);

  bool isInside(mlir::Value value) const {
    return body->getParent()->isAncestor(value.getParentRegion());
  }
  Loops loopsOf(mlir::Value value, unsigned depth = 0);
  Loops loopsOfArgument(mlir::BlockArgument argument) const;

  Loops brokenColumns(mlir::tensor::ExtractOp read, bool surely);

  mlir::Block *body;
  bool mixesLoops;
  llvm::DenseMap<mlir::Value, Loops> known;
  llvm::DenseSet<mlir::Value> visited;
};

/// The reads with an index that is a sum with `value` in it.
llvm::SmallVector<mlir::tensor::ExtractOp> readsIndexedBy(mlir::Value value);

} // namespace refold

#endif // REFOLD_PIPELINE_INDEXREADER_H

// Constants and sizes that many rewrites need, built once.
//
// A size is remembered through whatever later replaces its `dim` op. Without
// that, each read of a chain of views would resolve every size again.

#ifndef REFOLD_NATIVES_SHAREDVALUES_H
#define REFOLD_NATIVES_SHAREDVALUES_H

#include "mlir/IR/Builders.h"

namespace refold {

class SharedValues {
public:
  /// Nothing is built outside `scope`.
  explicit SharedValues(mlir::Operation *scope) : scope(scope) {}

  /// The entry for a constant that dominates `user`. If it is null, `builder`
  /// now points to where the constant belongs.
  mlir::Value &constantFor(mlir::Attribute value, mlir::Operation *user,
                           mlir::OpBuilder &builder);

  bool canShareSize(mlir::Value shaped, int64_t position,
                    mlir::Operation *user) const;
  mlir::Value sizeOf(mlir::Value shaped, int64_t position) const;
  void rememberSize(mlir::Value shaped, int64_t position, mlir::Value size);
  /// Points `builder` to where a size dominates every user of `shaped`.
  static void moveBehind(mlir::Value shaped, mlir::Operation *user,
                         mlir::OpBuilder &builder);

  void replace(mlir::Value from, mlir::Value to);
  /// To be called before `op` is erased.
  void forget(mlir::Operation *op);

private:
  using SizeKey = std::pair<mlir::Value, int64_t>;

  mlir::Block *homeOfConstants(mlir::Operation *user) const;
  void forget(mlir::Value value);

  mlir::Operation *scope;
  llvm::DenseMap<std::pair<mlir::Block *, mlir::Attribute>, mlir::Value>
      constants;
  llvm::DenseMap<SizeKey, mlir::Value> sizes;
  /// For each value, the entries of `sizes` that name it as key or as size.
  llvm::DenseMap<mlir::Value, llvm::SmallVector<SizeKey, 1>> mentions;
};

} // namespace refold

#endif // REFOLD_NATIVES_SHAREDVALUES_H

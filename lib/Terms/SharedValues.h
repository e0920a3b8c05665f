// Constants and sizes that many rewrites need, built once.
//
// A size is remembered through whatever later replaces its `dim` op. Without
// that, each read of a chain of views would resolve every size again.

#ifndef REFOLD_TERMS_SHAREDVALUES_H
#define REFOLD_TERMS_SHAREDVALUES_H

#include "mlir/IR/Builders.h"

namespace refold {

class SharedValues {
public:
  /// Nothing is built outside `scope`. With none, sizes are built near their
  /// user.
  explicit SharedValues(mlir::Operation *scope) : scope(scope) {}

  /// The entry for a constant that dominates `user`, or null if constants are
  /// not shared. If it is empty, `builder` points to where the constant
  /// belongs.
  mlir::Value *constantFor(mlir::Attribute value, mlir::Operation *user,
                           mlir::OpBuilder &builder);

  /// A size that dominates `user`. If it is null, `builder` points to where the
  /// size belongs.
  mlir::Value sizeFor(mlir::Value shaped, int64_t position,
                      mlir::Operation *user, mlir::OpBuilder &builder);
  void rememberSize(mlir::Value shaped, int64_t position, mlir::Value size);

  void replace(mlir::Value from, mlir::Value to);
  /// To be called before `op` is erased.
  void forget(mlir::Operation *op);
  void clear() { *this = SharedValues(scope); }

  /// With no scope, constants still go to the head of the function. The greedy
  /// driver would merge them there at a far greater cost.
  bool sharesConstants = false;

private:
  using SizeKey = std::pair<mlir::Value, int64_t>;

  mlir::Block *homeOfConstants(mlir::Operation *user);
  mlir::Block *findHome(mlir::Region *inner) const;
  void moveBehind(mlir::Value shaped, mlir::Operation *user,
                  mlir::OpBuilder &builder);
  void forget(mlir::Value value);

  mlir::Operation *scope;
  /// The last answer of `findHome`.
  std::pair<mlir::Region *, mlir::Block *> recentHome = {};
  llvm::DenseMap<std::pair<mlir::Block *, mlir::Attribute>, mlir::Value>
      constants;
  /// The last known of the constants that each block starts with.
  llvm::DenseMap<mlir::Block *, mlir::Operation *> lastConstants;
  llvm::DenseMap<SizeKey, mlir::Value> sizes;
  /// For each value, the entries of `sizes` that name it as key or as size.
  llvm::DenseMap<mlir::Value, llvm::SmallVector<SizeKey, 1>> mentions;
};

} // namespace refold

#endif // REFOLD_TERMS_SHAREDVALUES_H

// A firing as two stretches of code that start at the same point.

#ifndef REFOLD_PROOFS_REWRITE_H
#define REFOLD_PROOFS_REWRITE_H

#include "Proofs/Evaluator.h"
#include "Proofs/Prover.h"

namespace refold::proofs {

class Rewrite {
public:
  explicit Rewrite(const Firing &firing);
  Rewrite(const Rewrite &) = delete;
  ~Rewrite();

  /// For an evaluator that looks through `depth` ops in front of the rewrite,
  /// not counting index arithmetic. At depth 0 it looks only into the views
  /// that the new code goes round.
  Evaluator::Options optionsFor(unsigned depth);
  static constexpr unsigned anyDepth = UINT_MAX;

  /// Whether both stretches use only scalars and vectors.
  bool isOnLanes() const;
  /// Whether they use such an element type.
  bool uses(llvm::function_ref<bool(mlir::Type)> isWanted) const;

  /// What keeps it from being proved, or else "".
  std::string unsupported;
  /// The first op of either stretch.
  mlir::Operation *start = nullptr;
  llvm::SmallVector<mlir::Operation *> oldOps, newOps;
  /// Each old value, and the one that takes its place.
  llvm::SmallVector<std::pair<mlir::Value, mlir::Value>> results;
  /// Also those that may stand anywhere, and are run on demand.
  llvm::SetVector<mlir::Operation *> created;
  bool reassociates, checksShapes, hasEffects = false;

private:
  void restoreHoisted(const Firing &firing, mlir::Operation *&owner);
  void findStretches(const llvm::DenseSet<mlir::Operation *> &old);
  void measureDistances();
  void findBypassed();
  bool anyType(llvm::function_ref<bool(mlir::Type)> test) const;
  /// Whether only the old code uses `op`.
  bool goesWithOld(mlir::Operation *op, unsigned depth = 8) const;
  Side sideOf(mlir::Operation *op);

  /// A copy of the op that has lost its body, with that body.
  mlir::Operation *restored = nullptr, *emptied = nullptr;
  llvm::DenseMap<mlir::Operation *, unsigned> distances;
  /// The ops that depth 0 looks into.
  llvm::DenseSet<mlir::Operation *> bypassed;
  /// The ops that the new code depends on.
  std::optional<llvm::DenseSet<mlir::Operation *>> feedsNew;
};

} // namespace refold::proofs

#endif // REFOLD_PROOFS_REWRITE_H

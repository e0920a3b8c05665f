// The order of the planned ops that have effects.

#ifndef REFOLD_TERMS_EFFECTORDER_H
#define REFOLD_TERMS_EFFECTORDER_H

#include "refold/Term.h"

namespace refold {

/// When an op with effects runs.
struct Turn {
  /// A round of a `Map`, `Fold` or `Region`, or last the op's own step.
  struct Level {
    int step;
    /// The same as `step`, unless the op depends on none of the `Variable`s
    /// there. Then it reads as if it ran earlier, at this step.
    int statedStep;
    size_t round;
  };

  llvm::ArrayRef<Level> path;
  Effects effects;

  bool isWithin(int step) const {
    return llvm::any_of(path,
                        [&](const Level &level) { return level.step == step; });
  }
  bool runsBefore(const Turn &other) const {
    return comesBefore(other, &Level::step);
  }
  bool isStatedBefore(const Turn &other) const {
    return comesBefore(other, &Level::statedStep);
  }

private:
  bool comesBefore(const Turn &other, int Level::*position) const;
};

/// The ops with turns that `terms` need and that are not built, in their order.
/// Those that stay out of a loop count even if only its body has them.
llvm::SmallVector<Node *> effectsBehind(Terms terms);

/// The effects that may have run by some point of the new code.
class EffectOrder {
public:
  /// Why an op with this turn cannot come next; empty if it can.
  llvm::StringRef objectionTo(const Turn &next) const;
  void add(const Turn &turn);
  void add(const EffectOrder &other) {
    for (const Turn *turn : other.latest)
      add(*turn);
  }
  void clear() { latest.clear(); }

private:
  /// For each step that has had an effect, the last of its turns.
  llvm::SmallVector<const Turn *> latest;
};

} // namespace refold

#endif // REFOLD_TERMS_EFFECTORDER_H

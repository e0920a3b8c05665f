// The random choices that variants are made by.

#ifndef REFOLD_PROOFS_VARIANTS_DICE_H
#define REFOLD_PROOFS_VARIANTS_DICE_H

#include "mlir/IR/BuiltinAttributes.h"

#include <random>

namespace refold::proofs {

using Sizes = llvm::SmallVector<int64_t>;

/// Gives the same for the same seed, with any standard library.
class Dice {
public:
  /// `hints` are numbers that the rules hold, and so may care about.
  Dice(uint64_t seed, Sizes hints) : random(seed), hints(std::move(hints)) {}

  int64_t below(size_t limit) { return static_cast<int64_t>(random() % limit); }
  int64_t between(int64_t low, int64_t high) {
    return low + below(high - low + 1);
  }
  bool percent(int64_t chance) { return below(100) < chance; }
  template <typename Range>
  auto oneOf(const Range &items) {
    return *std::next(std::begin(items), below(llvm::size(items)));
  }
  template <typename T>
  T oneOf(std::initializer_list<T> items) {
    return items.begin()[below(items.size())];
  }

  /// A static size, most likely a small one.
  int64_t size(int64_t limit);
  Sizes permutation(size_t length);
  /// `count` sizes with the product `whole`. Of a dynamic one, some are
  /// dynamic.
  Sizes factors(int64_t whole, size_t count);
  /// A constant of a number type, most likely at some edge.
  mlir::TypedAttr number(mlir::Type type);

private:
  int64_t hint() { return oneOf(hints) + oneOf({-1, 0, 0, 1}); }

  std::mt19937_64 random;
  Sizes hints;
};

} // namespace refold::proofs

#endif // REFOLD_PROOFS_VARIANTS_DICE_H

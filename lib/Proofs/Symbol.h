// What an SSA value means, as Z3 terms.

#ifndef REFOLD_PROOFS_SYMBOL_H
#define REFOLD_PROOFS_SYMBOL_H

#include "Proofs/Terms.h"

#include <optional>

namespace refold::proofs {

/// A scalar, or one element of a vector, a tensor or memory.
struct Lane {
  Lane(const Expr &value, const Expr &poison) : value(value), poison(poison) {}
  Lane(const z3::expr &value)
      : value(value), poison(value.ctx().bool_val(false)) {}

  /// Means nothing where the lane is poison.
  Expr value;
  Expr poison;
};
using Lanes = std::vector<Lane>;

/// A template, so that plain terms do not count as lanes.
template <std::same_as<Lane> T>
Lane select(const Expr &condition, const T &ifTrue, const T &ifFalse) {
  return {select(condition, ifTrue.value, ifFalse.value),
          select(condition, ifTrue.poison, ifFalse.poison)};
}
inline Lane poisonedIf(const Expr &condition, const Lane &lane) {
  return {lane.value, either(lane.poison, condition)};
}

/// Where the elements of a memref lie, counted in elements.
struct Layout {
  Expr base, offset;
  Exprs strides;
  /// That each index in bounds lies within the allocation.
  Expr isBacked;
  /// States what helps to show that an index is in bounds of the source.
  std::function<void(const Exprs &)> stateLaws = {};
};

struct Symbol {
  Symbol() = default;
  Symbol(Lanes lanes) : lanes(std::move(lanes)) {}
  Symbol(const Lane &scalar) : lanes{scalar} {}
  Symbol(const z3::expr &scalar) : lanes{Lane(scalar)} {}
  const Lane &scalar() const { return lanes.front(); }

  /// A scalar, a size or a witness, or a vector in row-major order.
  Lanes lanes;

  /// For a ranked tensor or memref, or a shape, which is a 1-D tensor.
  Exprs sizes;
  /// For any tensor or memref.
  std::optional<Expr> rank, count;
  std::function<Expr(const Expr &)> sizeAt;
  /// For a tensor: the element at an index, and at a row-major position.
  std::function<Lane(const Exprs &)> at;
  std::function<Lane(const Expr &)> atFlat;
  /// For a memref, unless it came with no rank.
  std::optional<Layout> layout;

  /// Set for a type that can hold an error.
  std::optional<Expr> valid;
};
using Symbols = std::vector<Symbol>;

} // namespace refold::proofs

#endif // REFOLD_PROOFS_SYMBOL_H

// Index arithmetic and tensors as terms.

#include "Proofs/Evaluator.h"

using namespace mlir;
using namespace refold::proofs;

Expr Evaluator::floorDiv(const Expr &a, const Expr &b) {
  Expr divisor = b.simplify();
  if (divisor.is_ite())
    return ite(divisor.arg(0), floorDiv(a, divisor.arg(1)),
               floorDiv(a, divisor.arg(2)));
  if (divisor.is_numeral())
    return ((divisor < 0).simplify().is_true() ? -a / -divisor : a / divisor)
        .simplify();
  // A quotient of our own makes "divide, then multiply out" a plain identity of
  // polynomials, which Z3 is much better at than at division.
  Expr dividend = a.simplify();
  Expr quotient = z3::function("quotient", z3.int_sort(), z3.int_sort(),
                               z3.int_sort())(dividend, divisor);
  Expr rest = dividend - quotient * divisor;
  assume(implies(divisor > 0, 0 <= rest && rest < divisor));
  assume(implies(divisor < 0, divisor < rest && rest <= 0));
  // These follow, but not linearly.
  assume(implies(divisor > 0 && dividend >= 0,
                 quotient >= 0 && quotient * divisor >= 0));
  assume(implies(divisor != 0,
                 max(quotient, -quotient) <= max(dividend, -dividend)));
  return quotient;
}

Expr Evaluator::times(const Expr &a, const Expr &b) {
  if (a.is_numeral() || b.is_numeral())
    return a * b;
  // Named, so that equal factors give equal products without any arithmetic.
  Expr result =
      z3::function("times", z3.int_sort(), z3.int_sort(), z3.int_sort())(a, b);
  assume(result ==
         (a.is_ite() ? ite(a.arg(0), a.arg(1) * b, a.arg(2) * b) : a * b));
  return a.is_ite() || b.is_ite() || z3::eq(a.decl(), result.decl()) ? result
                                                                     : a * b;
}

Expr Evaluator::product(const Exprs &factors) {
  Expr result = integer(1);
  for (const Expr &factor : factors)
    result = result * factor;
  return result.simplify();
}

Expr Evaluator::linearize(const Exprs &index, const Exprs &sizes) {
  Expr flat = integer(0);
  for (auto [position, size] : llvm::zip_equal(index, sizes))
    flat = flat * size + position;
  return expanded(flat);
}

/// Z3 rarely finds these facts about row-major order by itself. With them, most
/// goals are linear once each product counts as one unknown.
void Evaluator::stateIndexLaws(const Exprs &index, const Exprs &sizes) {
  for (size_t last = 1; last < sizes.size(); ++last) {
    Expr flat = index[last], stride = sizes[last];
    Expr tailFits = 0 <= flat && flat < stride;
    for (size_t dim = last; dim-- > 0;) {
      Expr step = index[dim] * stride;
      flat = step + flat;
      if (!stride.simplify().is_numeral())
        assume(implies(tailFits, (index[dim] >= 0) == (step >= 0) &&
                                     (index[dim] >= 0) == (flat >= 0) &&
                                     (index[dim] < sizes[dim]) ==
                                         (flat < sizes[dim] * stride)));
      stride = sizes[dim] * stride;
      tailFits = tailFits && 0 <= index[dim] && index[dim] < sizes[dim];
    }
  }
}

Expr Evaluator::inBounds(const Exprs &index, const Exprs &sizes) {
  stateIndexLaws(index, sizes);
  Expr result = truth(true);
  for (auto [position, size] : llvm::zip_equal(index, sizes))
    result = result && 0 <= position && position < size;
  return result;
}

/// Even an empty tensor has strides, so every run of its sizes has a product of
/// at most `sizeLimit`.
Expr Evaluator::areSizes(const Exprs &sizes) {
  Expr result = truth(true);
  for (size_t first = 0; first < sizes.size(); ++first) {
    Expr run = integer(1);
    for (const Expr &size : llvm::drop_begin(sizes, first)) {
      Expr longer = (run * size).simplify();
      if (!run.is_numeral() && !size.is_numeral())
        assume((longer == 0) == (run == 0 || size == 0) &&
               implies(run > 0 && size > 0, longer >= run && longer >= size));
      run = longer;
      result = result && 0 <= size && run <= integer(sizeLimit);
    }
  }
  return result.simplify();
}

Expr Evaluator::pick(const Exprs &items, const Expr &position) {
  if (items.empty())
    return integer(0);
  if (int64_t known = 0; position.simplify().is_numeral_i64(known))
    return items[std::min<uint64_t>(known, items.size() - 1)];
  Expr result = items.back();
  for (size_t i = items.size() - 1; i-- > 0;)
    result =
        ite(position == integer(static_cast<int64_t>(i)), items[i], result);
  return result;
}

Symbol Evaluator::flatTensor(const Exprs &sizes,
                             std::function<Expr(const Expr &)> atFlat) {
  Symbol result;
  result.sizes = sizes;
  result.rank = integer(llvm::size(sizes));
  result.sizeAt = [this, sizes](const Expr &position) {
    return pick(sizes, position);
  };
  result.at = [this, sizes, atFlat](const Exprs &index) {
    stateIndexLaws(index, sizes);
    return atFlat(linearize(index, sizes));
  };
  result.atFlat = std::move(atFlat);
  return result;
}

Symbol Evaluator::tensor(const Exprs &sizes,
                         std::function<Expr(const Exprs &)> at) {
  Symbol result = flatTensor(sizes, [this, sizes, at](Expr flat) {
    Exprs index(sizes);
    for (size_t dim = sizes.size(); dim-- > 0;) {
      Expr outer = dim ? floorDiv(flat, sizes[dim]) : integer(0);
      index[dim] = (flat - outer * sizes[dim]).simplify();
      flat = outer;
    }
    return at(index);
  });
  result.at = std::move(at);
  return result;
}

static Symbol mergeOne(Evaluator &e, const Expr &condition, const Symbol &a,
                       const Symbol &b) {
  auto each = [&](const Exprs &first, const Exprs &second) {
    Exprs merged;
    for (auto [x, y] : llvm::zip(first, second))
      merged.push_back(ite(condition, x, y));
    return merged;
  };
  Symbol result(each(a.lanes, b.lanes));
  if (a.atFlat) {
    result = e.flatTensor(each(a.sizes, b.sizes), [&e, condition, a,
                                                   b](const Expr &flat) {
      return ite(condition, e.where(condition, [&] { return a.atFlat(flat); }),
                 e.where(!condition, [&] { return b.atFlat(flat); }));
    });
    result.rank = ite(condition, *a.rank, *b.rank).simplify();
    result.sizeAt = [condition, a, b](const Expr &position) {
      return ite(condition, a.sizeAt(position), b.sizeAt(position));
    };
  }
  if (a.valid)
    result.valid = ite(condition, *a.valid, *b.valid);
  return result;
}

Symbols refold::proofs::merge(Evaluator &e, const Expr &condition,
                              const Symbols &ifTrue, const Symbols &ifFalse) {
  Expr simple = condition.simplify();
  if (simple.is_true() || simple.is_false())
    return simple.is_true() ? ifTrue : ifFalse;
  Symbols merged;
  for (auto [a, b] : llvm::zip_equal(ifTrue, ifFalse))
    merged.push_back(mergeOne(e, condition, a, b));
  return merged;
}

// Index arithmetic and tensors as terms.

#include "Proofs/Evaluator.h"

#include "Proofs/Laws.h"
#include "Proofs/Numbers.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace refold::proofs;

Expr Evaluator::floorDiv(const Expr &a, const Expr &b) {
  Expr divisor = simplified(b);
  if (divisor.is_ite())
    return ite(divisor.arg(0), floorDiv(a, divisor.arg(1)),
               floorDiv(a, divisor.arg(2)));
  if (divisor.is_numeral())
    return simplified(simplified(divisor < 0).is_true() ? -a / -divisor
                                                        : a / divisor);
  // A quotient of our own makes "divide, then multiply out" a plain identity of
  // polynomials, which Z3 is much better at than at division.
  Expr dividend = simplified(a);
  Expr quotient = callOf("quotient", {dividend, divisor}, z3.int_sort());
  assume(laws::definesQuotient(dividend, divisor, quotient));
  assume(laws::quotientIsBounded(dividend, divisor, quotient));
  return quotient;
}

Expr Evaluator::times(const Expr &a, const Expr &b) {
  if (a.is_numeral() || b.is_numeral())
    return a * b;
  // Named, so that equal factors give equal products without any arithmetic.
  Expr result = callOf("times", {a, b}, z3.int_sort());
  assume(result == a * b);
  for (const auto &[choice, other] : {std::pair(a, b), std::pair(b, a)})
    if (choice.is_ite())
      assume(result ==
             ite(choice.arg(0), choice.arg(1) * other, choice.arg(2) * other));
  return a.is_ite() || b.is_ite() || z3::eq(a.decl(), result.decl())
             ? result
             : Expr(a * b);
}

Expr Evaluator::product(ArrayRef<Expr> factors) {
  Expr result = integer(1);
  for (const Expr &factor : factors)
    result = result * factor;
  return simplified(result);
}

Expr Evaluator::linearize(const Exprs &index, const Exprs &sizes) {
  Expr flat = integer(0);
  for (auto [position, size] : llvm::zip_equal(index, sizes))
    flat = flat * size + position;
  return expanded(flat);
}

void Evaluator::stateIndexLaws(const Exprs &index, const Exprs &sizes) {
  if (sizes.size() > 1)
    assume(laws::rowMajorKeepsBounds(index, sizes));
}

Expr Evaluator::inBounds(const Exprs &index, const Exprs &sizes) {
  stateIndexLaws(index, sizes);
  Expr result = truth(true);
  for (auto [position, size] : llvm::zip_equal(index, sizes))
    result = both(result, 0 <= position && position < size);
  return simplified(result);
}

/// Even an empty tensor has strides, so the limit is on the product of each
/// run of its sizes.
Expr Evaluator::areSizes(const Exprs &sizes) {
  Expr result = truth(true);
  for (size_t first = 0; first < sizes.size(); ++first) {
    Expr run = integer(1);
    for (const Expr &size : llvm::drop_begin(sizes, first)) {
      if (!run.is_numeral() && !size.is_numeral())
        assume(laws::productGrows(run, size));
      run = simplified(run * size);

      result = result && 0 <= size && run <= sizeLimit(*this);
    }
  }
  return simplified(result);
}

Lane Evaluator::pick(const Lanes &items, const Expr &position) {
  if (int64_t known = 0; simplified(position).is_numeral_i64(known))
    return items[std::min<uint64_t>(known, items.size() - 1)];
  Lane result = items.back();
  for (int64_t i = llvm::size(items) - 1; i-- > 0;)
    result = select(position == integer(i), items[i], result);
  return result;
}

Symbol Evaluator::shaped(const Exprs &sizes) {
  Symbol result;
  result.sizes = sizes;
  result.rank = integer(llvm::size(sizes));
  result.count = product(sizes);
  result.sizeAt = [this,
                   items = Lanes(sizes.begin(), sizes.end())](const Expr &dim) {
    return items.empty() ? integer(0) : pick(items, dim).value;
  };
  return result;
}

/// `element`, computed once for each index and cheap to copy. Without either, a
/// chain of views would take exponential time.
static std::function<Lane(const Exprs &)>
remembered(Evaluator &e, std::function<Lane(const Exprs &)> element) {
  struct Cache {
    std::function<Lane(const Exprs &)> element;
    std::map<std::vector<unsigned>, std::pair<Exprs, Lane>> known = {};
  };
  return [&e, cache = std::make_shared<Cache>(std::move(element))](
             const Exprs &index) {
    std::vector<unsigned> key;
    for (const Expr &position : index)
      key.push_back(position.id());
    // The term must be right wherever it is asked for.
    llvm::SaveAndRestore anyPath(e.now.path, e.truth(true));
    llvm::SaveAndRestore anyChecks(e.now.passes, e.truth(true));
    auto found = cache->known.find(key);
    if (found == cache->known.end())
      found = cache->known.try_emplace(key, index, cache->element(index)).first;
    return found->second.second;
  };
}

Symbol Evaluator::flatTensor(const Exprs &sizes,
                             std::function<Lane(const Expr &)> atFlat) {
  Symbol result = shaped(sizes);
  result.atFlat = [element = remembered(
                       *this, [atFlat = std::move(atFlat)](const Exprs &flat) {
                         return atFlat(flat[0]);
                       })](const Expr &flat) { return element({flat}); };
  result.at = [this, sizes, atFlat = result.atFlat](const Exprs &index) {
    stateIndexLaws(index, sizes);
    return atFlat(linearize(index, sizes));
  };
  return result;
}

Symbol Evaluator::tensor(const Exprs &sizes,
                         std::function<Lane(const Exprs &)> at) {
  at =
      remembered(*this, [this, at = std::move(at), any = std::optional<Lane>()](
                            const Exprs &index) mutable {
        // Once time is up, any term of the right sort will do.
        if (!any || !isLate())
          any = at(index);
        return *any;
      });
  Symbol result = flatTensor(sizes, [this, sizes, at](Expr flat) {
    Exprs index(sizes);
    for (size_t dim = sizes.size(); dim-- > 0;) {
      Expr outer = dim ? floorDiv(flat, sizes[dim]) : integer(0);
      index[dim] = simplified(flat - outer * sizes[dim]);
      flat = outer;
    }
    return at(index);
  });
  result.at = std::move(at);
  return result;
}

Symbol Evaluator::computed(const Exprs &sizes,
                           std::function<Lane(const Exprs &)> at) {
  return tensor(sizes, [this, sizes, at = std::move(at),
                        resume = later()](const Exprs &index) {
    std::optional<Lane> element;
    resume(inBounds(index, sizes), [&] { element = at(index); });
    return *element;
  });
}

static Exprs selectEach(const Expr &condition, const Exprs &a, const Exprs &b) {
  Exprs merged;
  for (auto [x, y] : llvm::zip(a, b))
    merged.push_back(select(condition, x, y));
  return merged;
}

static Symbol mergeOne(Evaluator &e, const Expr &condition, const Symbol &a,
                       const Symbol &b) {
  Symbol result;
  // An error has no content to choose.
  if (a.valid && (a.valid->is_false() || b.valid->is_false())) {
    result = a.valid->is_false() ? b : a;
    result.valid = select(condition, *a.valid, *b.valid);
    return result;
  }
  for (auto [x, y] : llvm::zip_equal(a.lanes, b.lanes))
    result.lanes.push_back(select(condition, x, y));
  if (a.rank) {
    auto sides = std::make_shared<std::array<Symbol, 2>>(std::array{a, b});
    Exprs sizes = selectEach(condition, a.sizes, b.sizes);
    result = e.shaped(sizes);
    if (a.atFlat)
      result = e.flatTensor(sizes, [condition, sides](const Expr &flat) {
        return select(condition, (*sides)[0].atFlat(flat),
                      (*sides)[1].atFlat(flat));
      });
    if (a.atFlat && a.sizes.size() == b.sizes.size())
      result.at = remembered(e, [condition, sides](const Exprs &index) {
        return select(condition, (*sides)[0].at(index), (*sides)[1].at(index));
      });
    result.rank = select(condition, *a.rank, *b.rank);
    result.count = select(condition, *a.count, *b.count);
    if (a.sizes.empty() || a.sizes.size() != b.sizes.size()) {
      result.sizes.clear();
      result.sizeAt = [condition, sides](const Expr &dim) {
        return select(condition, (*sides)[0].sizeAt(dim),
                      (*sides)[1].sizeAt(dim));
      };
    }
  }
  if (a.layout && b.layout && a.sizes.size() == b.sizes.size())
    result.layout = {
        select(condition, a.layout->base, b.layout->base),
        select(condition, a.layout->offset, b.layout->offset),
        selectEach(condition, a.layout->strides, b.layout->strides),
        select(condition, a.layout->isBacked, b.layout->isBacked)};
  if (a.valid)
    result.valid = select(condition, *a.valid, *b.valid);
  return result;
}

Symbols Evaluator::merge(const Expr &condition, const Symbols &ifTrue,
                         const Symbols &ifFalse) {
  if (condition.is_true() || condition.is_false())
    return condition.is_true() ? ifTrue : ifFalse;
  Symbols merged;
  for (auto [a, b] : llvm::zip_equal(ifTrue, ifFalse))
    merged.push_back(mergeOne(*this, condition, a, b));
  return merged;
}

#include "Proofs/Reductions.h"

#include "Proofs/Numbers.h"

using namespace mlir;
using namespace refold;
using namespace refold::proofs;

namespace {
class ReductionComparer {
public:
  ReductionComparer(Evaluator &e, const z3::func_decl &combine,
                    CombiningKind kind, Type type, bool mayReorder,
                    ProveLemma proveLemma)
      : e(e), kind(kind), type(type), combine(combine), mayReorder(mayReorder),
        proveLemma(proveLemma) {}
  Expr sufficientCondition(const Expr &before, const Expr &after);

private:
  /// A value that is combined in where its guard holds.
  struct Leaf {
    Expr value, guard;
  };
  using Leaves = std::vector<Leaf>;

  void flatten(Expr term, const Expr &guard, Leaves &leaves);
  bool flattenChoice(const Expr &choice, const Expr &guard, Leaves &leaves);
  Expr asCombination(const Expr &term);
  static void dropRepeats(Leaves &leaves);
  bool isTotal(const Expr &term) const;
  Expr narrowed(const Expr &wide);
  bool isNeutral(const Expr &term);
  bool agreeOnKeys(const Leaves &before, const Expr &after);
  /// That `result` is what combining two floats may give.
  Expr isResultOf(const Expr &result, const Expr &a, const Expr &b) const;
  Expr any(const char *name) const {
    return e.z3.constant(name, combine.range());
  }

  Evaluator &e;
  CombiningKind kind;
  Type type;
  z3::func_decl combine;
  /// The IDs of the original's accumulator, and of what it takes in.
  unsigned oldStart = 0;
  DenseSet<unsigned> oldSteps;
  bool mayReorder, isInNewCode = false;
  /// Shared parts could make the leaves exponentially many.
  size_t stepsLeft = 1 << 20;
  ProveLemma proveLemma;
};
} // namespace

static bool isCallOf(const Expr &term, const z3::func_decl &function) {
  return z3::eq(term.decl(), function);
}

/// The kind that `term` combines its two arguments by, if it does.
static std::optional<CombiningKind> kindOf(const Evaluator &e,
                                           const Expr &term) {
  if (term.num_args() != 2 || !isKind(term, Z3_OP_UNINTERPRETED))
    return std::nullopt;
  auto found = e.combiners.find(term.decl().name().str());
  return found == e.combiners.end() ? std::nullopt
                                    : std::optional(found->second);
}

Expr ReductionComparer::isResultOf(const Expr &result, const Expr &a,
                                   const Expr &b) const {
  Expr isOne = e.truth(false);
  for (bool prefersNegative : {true, false})
    if (auto allowed =
            combineFloats(kind, type, a, b, e.truth(prefersNegative)))
      isOne = either(isOne, areAlike(result, *allowed, type));
  return isOne;
}

bool ReductionComparer::isNeutral(const Expr &term) {
  if (!term.is_numeral() && !term.is_true() && !term.is_false())
    return false;
  if (isa<FloatType>(type)) {
    std::optional<Expr> result =
        combineFloats(kind, type, any("a"), term, e.z3.bool_const("choice"));
    return result && proveLemma(areAlike(*result, any("a"), type));
  }
  // An index behaves as a word, which Z3 is faster at.
  Type word = IntegerType::get(type.getContext(), e.widthOf(type));
  Expr a = e.z3.constant("a", e.sortOf(word));
  return proveLemma(applyToIntegers(e, nullptr, nameOfKind(kind, word), word, a,
                                    encoded(e, term, word))
                        .value == a);
}

/// `term` as a combination of two values, if it is a choice between them that
/// acts like one. Otherwise `term` itself. In the old code, such a choice has
/// less freedom than the combination.
Expr ReductionComparer::asCombination(const Expr &term) {
  if (!isInNewCode || !isa<FloatType>(type) || !term.is_ite())
    return term;
  Expr first = term.arg(2), a = any("a"), b = any("b");
  if (!term.arg(1).is_ite() || !z3::eq(term.arg(1).arg(1), first))
    return term;
  Expr second = term.arg(1).arg(2);
  return proveLemma(isResultOf(replaced(term, {first, second}, {a, b}), a, b))
             ? Expr(combine(first, second))
             : term;
}

/// `choice` gives either some leaves, or those and more.
bool ReductionComparer::flattenChoice(const Expr &choice, const Expr &guard,
                                      Leaves &leaves) {
  Leaves more, fewer;
  flatten(choice.arg(1), guard, more);
  flatten(choice.arg(2), guard, fewer);
  std::vector<bool> isShared(more.size());
  for (auto [position, leaf] : llvm::enumerate(fewer)) {
    size_t match = 0;
    while (match < more.size() &&
           (isShared[match] || !z3::eq(more[match].value, leaf.value) ||
            !z3::eq(more[match].guard, leaf.guard)))
      ++match;
    if (match == more.size() || (!mayReorder && match != position))
      return false;
    isShared[match] = true;
  }
  for (auto [leaf, isAlways] : llvm::zip_equal(more, isShared))
    leaves.push_back(
        {leaf.value, isAlways ? leaf.guard : both(leaf.guard, choice.arg(0))});
  return true;
}

/// A guess, which can only make the comparison fail.
bool ReductionComparer::isTotal(const Expr &term) const {
  if (term.id() == oldStart)
    return true;
  return !oldSteps.contains(term.id()) && !term.is_numeral() &&
         !(term.is_ite() &&
           (oldSteps.contains(term.arg(1).id()) || term.arg(2).is_numeral()));
}

void ReductionComparer::flatten(Expr term, const Expr &guard, Leaves &leaves) {
  // Walks down the chain in a loop, as it is as deep as the reduction is long.
  Leaves steps;
  while (stepsLeft != 0) {
    --stepsLeft;
    term = asCombination(term);
    auto takesIn = [&](const Expr &call, const Expr &total) {
      return isCallOf(call, combine) &&
             (z3::eq(call.arg(0), total) || z3::eq(call.arg(1), total));
    };
    bool isMasked = term.is_ite() && takesIn(term.arg(1), term.arg(2));
    Expr call = isMasked ? Expr(term.arg(1)) : term;
    if (!isCallOf(call, combine))
      break;
    // Every kind commutes, so the total may be either operand.
    bool isSecond =
        isMasked ? z3::eq(call.arg(1), term.arg(2))
                 : isInNewCode && !isTotal(call.arg(0)) && isTotal(call.arg(1));
    steps.push_back(
        {call.arg(!isSecond), isMasked ? both(guard, term.arg(0)) : guard});
    term = call.arg(isSecond);
  }
  if (!isNeutral(term) &&
      !(term.is_ite() && stepsLeft != 0 && flattenChoice(term, guard, leaves)))
    leaves.push_back({term, guard});

  for (const Leaf &step : llvm::reverse(steps)) {
    Leaves inner;
    flatten(step.value, step.guard, inner);
    // In a fixed order, a total that comes in as one step stays one step.
    if (mayReorder || inner.size() <= 1)
      llvm::append_range(leaves, inner);
    else
      leaves.push_back(step);
  }
}

/// The outermost combination in `term`.
static std::optional<Expr> findCombination(const Evaluator &e, const Expr &term,
                                           unsigned depth = 12) {
  if (kindOf(e, term))
    return term;
  for (unsigned i = 0; depth != 0 && i < term.num_args(); ++i)
    if (std::optional<Expr> found = findCombination(e, term.arg(i), depth - 1))
      return found;
  return std::nullopt;
}

/// Whether `after` is unkey(the integer minimum or maximum of key(each leaf)).
/// As that picks one of its operands, it is enough to check two of them.
bool ReductionComparer::agreeOnKeys(const Leaves &before, const Expr &after) {
  std::optional<Expr> chain = findCombination(e, after);
  if (!isa<FloatType>(type) || !chain ||
      !z3::eq(chain->get_sort(), combine.range()))
    return false;
  Type word = IntegerType::get(type.getContext(), e.widthOf(type));
  StringRef pickOne = nameOfKind(*kindOf(e, *chain), word);
  if (!pickOne.ends_with("si") && !pickOne.ends_with("ui"))
    return false;
  Exprs keys;
  Expr rest = *chain;
  for (; isCallOf(rest, chain->decl()); rest = rest.arg(0))
    keys.emplace_back(rest.arg(1));
  keys.push_back(rest);

  // The key of a constant does not show how it was made.
  auto sample = llvm::find_if(
      before, [](const Leaf &leaf) { return !leaf.value.is_numeral(); });
  if (keys.size() != before.size() || sample == before.end())
    return false;
  Expr a = any("a"), b = any("b");
  Expr keyOfA = replaced(keys[before.end() - sample - 1], sample->value, a);
  auto isKeyOf = [&](const Expr &key, const Leaf &leaf) {
    Expr expected = replaced(keyOfA, a, leaf.value);
    return z3::eq(key, expected) ||
           z3::eq(simplified(key), simplified(expected));
  };
  if (!llvm::equal(llvm::reverse(keys), before, isKeyOf))
    return false;
  auto unkey = [&](const Expr &key) { return replaced(after, *chain, key); };
  Expr picked =
      applyToIntegers(e, nullptr, pickOne, word, keyOfA, replaced(keyOfA, a, b))
          .value;
  return proveLemma(areAlike(unkey(keyOfA), a, type) &&
                    isResultOf(unkey(picked), a, b));
}

/// The low bits of a product are the product of the low bits.
Expr ReductionComparer::narrowed(const Expr &wide) {
  if ((isKind(wide, Z3_OP_BMUL) && wide.num_args() == 2) ||
      kindOf(e, wide) == kind)
    return combine(narrowed(wide.arg(0)), narrowed(wide.arg(1)));
  return simplified(wide.extract(e.widthOf(type) - 1, 0));
}

static bool isIdempotent(CombiningKind kind) {
  return kind != CombiningKind::ADD && kind != CombiningKind::MUL &&
         kind != CombiningKind::XOR;
}

void ReductionComparer::dropRepeats(Leaves &leaves) {
  DenseSet<std::pair<unsigned, unsigned>> seen;
  llvm::erase_if(leaves, [&](const Leaf &leaf) {
    return !seen.insert({leaf.value.id(), leaf.guard.id()}).second;
  });
}

Expr ReductionComparer::sufficientCondition(const Expr &before,
                                            const Expr &after) {

  Leaves old, rewritten;
  flatten(before, e.truth(true), old);
  bool isTruncatedProduct = kind == CombiningKind::MUL && type.isInteger() &&
                            isKind(after, Z3_OP_EXTRACT) && after.lo() == 0;
  isInNewCode = true;
  oldStart = old.empty() ? 0 : old[0].value.id();
  for (const Leaf &leaf : llvm::drop_begin(old, !old.empty()))
    oldSteps.insert(leaf.value.id());
  flatten(isTruncatedProduct ? narrowed(after.arg(0)) : after, e.truth(true),
          rewritten);
  for (Leaves *leaves : {&old, &rewritten})
    llvm::erase_if(*leaves, [](const Leaf &leaf) {
      return simplified(leaf.guard).is_false();
    });
  if (isIdempotent(kind)) {
    dropRepeats(old);
    dropRepeats(rewritten);
  }
  if (old.size() != rewritten.size() ||
      (old.size() == 1 && !z3::eq(old[0].value, rewritten[0].value))) {
    // A choice in the source is a leaf of its own to the keys.
    Leaves whole;
    Expr rest = before;
    for (; isCallOf(rest, combine); rest = rest.arg(0))
      whole.push_back({rest.arg(1), e.truth(true)});
    whole.push_back({rest, e.truth(true)});
    std::reverse(whole.begin(), whole.end());
    return e.truth(agreeOnKeys(whole, after));
  }

  auto byValue = [](const Leaf &a, const Leaf &b) {
    return a.value.id() < b.value.id();
  };
  for (Leaves *leaves : {&old, &rewritten})
    std::stable_sort(leaves->begin(),
                     mayReorder ? leaves->end() : leaves->begin(), byValue);
  Expr condition = e.truth(true);
  for (auto [a, b] : llvm::zip_equal(old, rewritten)) {
    if (!z3::eq(a.value, b.value))
      condition = both(condition, given(a.guard, a.value == b.value));
    if (!z3::eq(a.guard, b.guard))
      condition = both(condition, a.guard == b.guard);
  }
  return condition;
}

Expr proofs::agreeAsReductions(Evaluator &e, const Expr &before,
                               const Expr &after, Type type,
                               bool reordersFloats, ProveLemma proveLemma) {
  Expr call = before.is_ite() ? Expr(before.arg(1)) : before;
  std::optional<CombiningKind> kind = kindOf(e, call);
  if (!kind)
    return e.truth(false);
  bool isOrdered = isa<FloatType>(type) && !reordersFloats &&
                   (kind == CombiningKind::ADD || kind == CombiningKind::MUL);
  return ReductionComparer(e, call.decl(), *kind, type, !isOrdered, proveLemma)
      .sufficientCondition(before, after);
}

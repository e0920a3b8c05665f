#include "Proofs/Reductions.h"

using namespace mlir;
using namespace refold::proofs;

ReductionComparer::ReductionComparer(
    Evaluator &e, bool mayReorder, std::function<bool(const Expr &)> proveLemma)
    : e(e), kind(e.options.abstracted->first),
      type(e.options.abstracted->second), combine(combiner(e, kind, type)),
      mayReorder(mayReorder), proveLemma(std::move(proveLemma)) {}

static bool isCallOf(const Expr &term, const z3::func_decl &function) {
  return z3::eq(term.decl(), function);
}

static Expr replaced(Expr term, ArrayRef<Expr> from, ArrayRef<Expr> to) {
  z3::expr_vector sources(term.ctx()), targets(term.ctx());
  for (auto [source, target] : llvm::zip_equal(from, to)) {
    sources.push_back(source);
    targets.push_back(target);
  }
  return term.substitute(sources, targets);
}

Expr ReductionComparer::alike(const Expr &a, const Expr &b) const {
  return areAlike(a, b, type, ignoresZeroSign(kind));
}

bool ReductionComparer::isNeutral(const Expr &term) {
  if (!term.is_numeral() && !term.is_true() && !term.is_false())
    return false;
  // An index behaves as a 64-bit word, which Z3 is faster at.
  Type word = type.isIndex() ? IntegerType::get(type.getContext(), 64) : type;
  Expr any = e.z3.constant("a", e.sortOf(word));
  std::optional<Expr> result = combineExactly(
      e, kind, word, any,
      type.isIndex() ? castInteger(e, term, word).simplify() : term);
  return result && proveLemma(alike(*result, any));
}

/// `term` as a combination of two values, if it is a choice between them that
/// acts like one. Otherwise `term` itself.
Expr ReductionComparer::asCombination(const Expr &term) {
  if (!isa<FloatType>(type) || !term.is_ite() || !term.arg(1).is_ite() ||
      !z3::eq(term.arg(1).arg(1), term.arg(2)))
    return term;
  Expr first = term.arg(2), second = term.arg(1).arg(2);
  Expr a = e.z3.constant("a", e.sortOf(type)),
       b = e.z3.constant("b", e.sortOf(type));
  std::optional<Expr> expected = combineExactly(e, kind, type, a, b);
  Expr general =
      replaced(term, {first, second}, {a, z3::eq(first, second) ? a : b});
  if (z3::eq(first, second) && expected)
    expected = replaced(*expected, b, a);
  return expected && proveLemma(alike(general, *expected))
             ? combine(first, second)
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
        {leaf.value, isAlways ? leaf.guard : leaf.guard && choice.arg(0)});
  return true;
}

bool ReductionComparer::isTotal(const Expr &term) const {
  return z3::eq(term, *start) ||
         isCallOf(term.is_ite() ? term.arg(1) : term, combine);
}

void ReductionComparer::flatten(Expr term, const Expr &guard, Leaves &leaves) {
  // Walks down the chain in a loop, as it is as deep as the reduction is long.
  Leaves steps;
  while (true) {
    term = asCombination(term);
    auto takesIn = [&](const Expr &call, const Expr &total) {
      return isCallOf(call, combine) &&
             (z3::eq(call.arg(0), total) || z3::eq(call.arg(1), total));
    };
    bool isMasked = term.is_ite() && takesIn(term.arg(1), term.arg(2));
    Expr call = isMasked ? term.arg(1) : term;
    if (!isCallOf(call, combine))
      break;
    // Every kind commutes, so the total may be either operand.
    bool isSecond = isMasked ? z3::eq(call.arg(1), term.arg(2))
                             : isTotal(call.arg(1)) && !isTotal(call.arg(0));
    steps.push_back(
        {call.arg(!isSecond), isMasked ? guard && term.arg(0) : guard});
    term = call.arg(isSecond);
  }
  if (!isNeutral(term) &&
      !(term.is_ite() && flattenChoice(term, guard, leaves)))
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

/// The outermost call of `function` in `term`.
static std::optional<Expr>
findCall(const Expr &term, const z3::func_decl &function, unsigned depth = 12) {
  if (isCallOf(term, function))
    return term;
  for (unsigned i = 0; depth != 0 && i < term.num_args(); ++i)
    if (std::optional<Expr> found = findCall(term.arg(i), function, depth - 1))
      return found;
  return std::nullopt;
}

/// Whether `after` is unkey(the integer minimum or maximum of key(each leaf)).
/// As that picks one of its operands, it is enough to check two of them.
bool ReductionComparer::agreeOnKeys(const Leaves &before, const Expr &after) {
  if (!isa<FloatType>(type) || before.empty())
    return false;
  Type word = IntegerType::get(type.getContext(), type.getIntOrFloatBitWidth());
  for (CombiningKind integerKind :
       {CombiningKind::MINSI, CombiningKind::MAXSI, CombiningKind::MINUI,
        CombiningKind::MAXUI}) {
    z3::func_decl pickOne = combiner(e, integerKind, word);
    std::optional<Expr> chain = findCall(after, pickOne);
    if (!chain)
      continue;
    Exprs keys;
    Expr rest = *chain;
    for (; isCallOf(rest, pickOne); rest = rest.arg(0))
      keys.push_back(rest.arg(1));
    keys.push_back(rest);

    Expr a = e.z3.constant("a", e.sortOf(type)),
         b = e.z3.constant("b", e.sortOf(type));
    Expr keyOfA = replaced(rest, before[0].value, a);
    auto isKeyOf = [&](const Expr &key, const Leaf &leaf) {
      return leaf.guard.simplify().is_true() &&
             z3::eq(key, replaced(keyOfA, a, leaf.value));
    };
    std::optional<Expr> expected = combineExactly(e, kind, type, a, b);
    if (!expected || !llvm::equal(llvm::reverse(keys), before, isKeyOf))
      return false;
    auto unkey = [&](const Expr &key) { return replaced(after, *chain, key); };
    Expr picked =
        *combineExactly(e, integerKind, word, keyOfA, replaced(keyOfA, a, b));
    return proveLemma(alike(unkey(keyOfA), a) &&
                      alike(unkey(picked), *expected));
  }
  return false;
}

/// The low bits of a product are the product of the low bits.
Expr ReductionComparer::narrowed(const Expr &wide) {
  Type wider = IntegerType::get(type.getContext(), wide.get_sort().bv_size());
  if (wide.decl().decl_kind() == Z3_OP_BMUL ||
      isCallOf(wide, combiner(e, kind, wider)))
    return combine(narrowed(wide.arg(0)), narrowed(wide.arg(1)));
  return wide.extract(type.getIntOrFloatBitWidth() - 1, 0).simplify();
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
  if (z3::eq(before, after))
    return e.truth(true);
  for (start = before; start->is_ite() ? isCallOf(start->arg(1), combine)
                                       : isCallOf(*start, combine);)
    start = start->arg(start->is_ite() ? 2 : 0);
  Leaves old, rewritten;
  flatten(before, e.truth(true), old);
  bool isTruncatedProduct = kind == CombiningKind::MUL && type.isInteger() &&
                            after.decl().decl_kind() == Z3_OP_EXTRACT &&
                            after.lo() == 0;
  flatten(isTruncatedProduct ? narrowed(after.arg(0)) : after, e.truth(true),
          rewritten);
  for (Leaves *leaves : {&old, &rewritten})
    llvm::erase_if(*leaves, [](const Leaf &leaf) {
      return leaf.guard.simplify().is_false();
    });
  if (isIdempotent(kind)) {
    dropRepeats(old);
    dropRepeats(rewritten);
  }
  if (old.size() != rewritten.size()) {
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
      return e.truth(false);
    if (!z3::eq(a.guard, b.guard))
      condition = condition && a.guard == b.guard;
  }
  return condition;
}

// Loops, and statements about every index: by induction, or up to a bound.

#include "Proofs/Evaluator.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace refold::proofs;

/// How many trips stand for an unknown number, where induction fails.
static constexpr int64_t tripLimit = 6;
/// Up to this many, a known number of trips is unrolled even where induction
/// might do; and up to this many where it does not.
static constexpr int64_t fewTrips = 256, manyTrips = 4096;

/// The most that a choice among constants and their sums can be, with `other`
/// for anything else.
static int64_t largest(const Expr &count, int64_t other, unsigned depth = 8) {
  constexpr int64_t huge = int64_t(1) << 32;
  if (int64_t known = 0; count.is_numeral())
    return count.is_numeral_i64(known) ? std::clamp<int64_t>(known, 0, huge)
                                       : huge;
  if (depth == 0 || (!count.is_ite() && !isKind(count, Z3_OP_ADD)))
    return other;
  int64_t most = 0;
  for (unsigned i = count.is_ite(); i < count.num_args(); ++i) {
    int64_t part = largest(count.arg(i), other, depth - 1);
    most = count.is_ite() ? std::max(most, part) : most + part;
  }
  return most;
}

static std::optional<int64_t> constantUpTo(const Expr &count, int64_t limit) {
  int64_t most = largest(simplified(count), limit + 1);
  return most <= limit ? std::optional(most) : std::nullopt;
}

bool Evaluator::isUnrolled(const Expr &count) {
  return options.unrolls ||
         constantUpTo(count,
                      std::min(fewTrips, 4 * fewTrips / now.unrolledTrips));
}

int64_t Evaluator::tripsToUnroll(const Expr &count) {
  if (std::optional<int64_t> known = constantUpTo(count, manyTrips))
    return *known;
  // A rank that is unknown may stand beside a larger one that is known.
  int64_t trips =
      std::clamp(largest(simplified(count), 0), tripLimit, 4 * tripLimit);
  Expr isShort = given(isReached(), count <= integer(trips));
  if (!isImplied(isShort)) {
    assume(isShort);
    limits.insert("unknown ranks and trip counts up to " +
                  std::to_string(tripLimit));
  }
  return trips;
}

Symbols Evaluator::repeat(const Loop &loop) {
  // Each read looks through all earlier writes, so few of those are unrolled.
  if (!isUnrolled(loop.count) || (loop.hasEffects && !options.unrolls &&
                                  !constantUpTo(loop.count, tripLimit)))
    return byInduction(loop);
  Symbols state = loop.initial;
  int64_t trips = tripsToUnroll(loop.count);
  llvm::SaveAndRestore nested(
      now.unrolledTrips,
      std::clamp<int64_t>(now.unrolledTrips * trips, 1, manyTrips));
  for (int64_t trip : llvm::seq(trips)) {
    Expr runs = simplified(integer(trip) < loop.count);
    if (isLate() || runs.is_false())
      break;
    llvm::SaveAndRestore narrower(now.path, both(now.path, runs));
    state = merge(runs, loop.step(integer(trip), state), state);
  }
  return state;
}

static bool isSameScalar(const Symbol &a, const Symbol &b) {
  return !a.lanes.empty() && z3::eq(a.scalar().value, b.scalar().value);
}

/// For each value that `loop` carries, which of `old` it seems to be, or -1.
static SmallVector<int64_t> pairUp(const Evaluator::Loop &loop,
                                   const Evaluator::Loop &old) {
  SmallVector<int64_t> partners(loop.types.size(), -1);
  for (bool needsSameStart : {true, false})
    for (auto [own, partner] : llvm::enumerate(partners))
      for (int64_t other : llvm::seq(llvm::size(old.types)))
        if (partner < 0 && !llvm::is_contained(partners, other) &&
            loop.types[own] == old.types[other] &&
            (!needsSameStart ||
             isSameScalar(loop.initial[own], old.initial[other])))
          partner = other;
  return partners;
}

/// The state on any trip, and at the end, is unknown. But a new loop that
/// starts as an old one does, and makes the same of that one's state on any
/// trip, also ends as it does.
Symbols Evaluator::byInduction(const Loop &loop) {
  isExact = false;
  usesInduction = true;
  auto old = inductions.end();
  SmallVector<int64_t> partners(loop.types.size(), -1);
  if (isNew())
    old = llvm::find_if(inductions, [&](const Induction &other) {
      return other.stateBefore.inductionDepth == now.inductionDepth &&
             (loop.hasEffects ? other.loop.hasEffects
                              : llvm::count(pairUp(loop, other.loop), -1) == 0);
    });
  std::optional<Induction> twin;
  Expr inStep = truth(false);
  if (old != inductions.end()) {
    twin = *old;
    inductions.erase(old);
    partners = pairUp(loop, twin->loop);
    inStep = both(twin->isReached, loop.count == twin->loop.count);
    if (isImplied(given(isReached(), inStep)))
      inStep = truth(true);
  }

  auto valuesLike = [&](Symbols Induction::*theirs) {
    Symbols values;
    for (auto [type, partner] : llvm::zip_equal(loop.types, partners)) {
      Symbol any = unknown(type);
      if (loop.isClean)
        any = any.scalar().value;
      if (any.layout)
        any.layout->isBacked = fresh(z3.bool_sort());
      values.push_back(
          partner < 0 ? any
                      : merge(inStep, {((*twin).*theirs)[partner]}, {any})[0]);
    }
    return values;
  };
  State before = now;
  auto stateLike = [&](State Induction::*theirs) {
    State state = before;
    if (!loop.hasEffects)
      return state;
    state.memory = before.memory.overwritten(*this);
    state.passes = fresh(z3.bool_sort());
    if (twin) {
      state.memory =
          Memory::select(inStep, ((*twin).*theirs).memory, state.memory);
      state.passes = select(inStep, ((*twin).*theirs).passes, state.passes);
    }
    state.memory = Memory::select(isReached(), state.memory, before.memory);
    state.passes = both(before.passes, given(before.path, state.passes));
    return state;
  };

  Expr trip = twin ? twin->trip : fresh(z3.int_sort());
  Expr runs = 0 <= trip && trip < loop.count;
  Symbols during = valuesLike(&Induction::during);
  State stateDuring = stateLike(&Induction::stateDuring);
  State stateFinal = stateLike(&Induction::stateFinal);
  now = stateDuring;
  now.path = both(now.path, runs);
  ++now.inductionDepth;
  Symbols next = loop.step(trip, during);
  State stateNext = std::exchange(now, before);
  if (!loop.hasEffects && (stateNext.memory != before.memory ||
                           !z3::eq(stateNext.passes, before.passes)))
    unsupported = "an effect that a loop does not declare";
  Symbols final = valuesLike(&Induction::final);

  if (twin) {
    auto compare = [&](const Expr &when, const Symbols &theirs,
                       const Symbols &ours, const State &oldState,
                       const State &newState) {
      Comparison comparison{
          both(both(isReached(), inStep), when), {},      {}, {},
          loop.hasEffects ? oldState : newState, newState};
      for (auto [type, value, partner] : llvm::zip(loop.types, ours, partners))
        if (partner >= 0) {
          comparison.types.push_back(type);
          comparison.before.push_back(theirs[partner]);
          comparison.after.push_back(value);
        }
      comparisons.push_back(comparison);
    };
    compare(truth(true), twin->loop.initial, loop.initial, twin->stateBefore,
            before);
    compare(both(runs, twin->stateDuring.passes), twin->next, next,
            twin->stateNext, stateNext);
  } else if (!isNew()) {
    inductions.push_back({loop, isReached(), trip, during, next, final, before,
                          stateDuring, stateNext, stateFinal});
  }
  now = stateFinal;
  return final;
}

Expr Evaluator::forAll(const Expr &count,
                       const std::function<Expr(const Expr &)> &holds) {
  auto holdsAt = [this, count, holds, resume = later()](const Expr &number) {
    Expr isInRange = inBounds({number}, {count}), result = truth(true);
    resume(isInRange, [&] { result = given(isInRange, holds(number)); });
    return result;
  };
  Expr all = truth(true);
  if (isUnrolled(count)) {
    for (int64_t number : llvm::seq(tripsToUnroll(count))) {
      all = both(all, holdsAt(integer(number)));
      notePlace(integer(number), count);
    }
    return all;
  }
  isExact = false;
  usesInduction = true;
  all = fresh(z3.bool_sort());
  Expr witness = witnesses.emplace_back(fresh(z3.int_sort()), count).first;
  assume(given(isReached(), all || !holdsAt(witness)));
  conditions.push_back(
      {count,
       [this, holdsAt, premise = both(isReached(), all)](const Expr &number) {
         assume(given(premise, holdsAt(number)));
       }});
  return all;
}

Exprs Evaluator::anyIndex(size_t rank) {
  Exprs index;
  for (size_t dim = 0; dim < rank; ++dim)
    index.emplace_back(z3.int_const(
        ("any" + Twine(now.depth) + "." + Twine(dim)).str().c_str()));
  return index;
}

void Evaluator::forEach(const Exprs &sizes,
                        const std::function<void(const Exprs &)> &body) {
  if (isNew() && now.isCovered)
    return;
  auto runAt = [this, sizes, body, resume = later()](const Exprs &index) {
    resume(inBounds(index, sizes), [&] {
      now.isCovered = false;
      body(index);
    });
  };
  size_t before = requirementCount;
  runAt(anyIndex(sizes.size()));
  if (isNew() || requirementCount == before)
    return;

  // The old code is defined at every index, which can be said only one by one.
  std::optional<int64_t> total = constantUpTo(product(sizes), manyTrips);
  if (!options.unrolls && (!total || *total > 32)) {
    isExact = false;
    usesInduction = true;
    if (sizes.size() == 1)
      requirements.push_back(
          {sizes[0], [runAt](const Expr &number) { runAt({number}); }});
    return;
  }
  std::vector<Exprs> indices(total == 0 ? 0 : 1);
  for (const Expr &size : sizes) {
    std::vector<Exprs> longer;
    int64_t length = indices.empty() ? 0 : tripsToUnroll(size);
    if (length * llvm::size(indices) > manyTrips) {
      isExact = false;
      return;
    }
    for (const Exprs &index : indices)
      for (int64_t position : llvm::seq(length))
        longer.emplace_back(index).push_back(integer(position));
    indices = std::move(longer);
  }
  llvm::for_each(indices, runAt);
}

void Evaluator::instantiate() {
  // Copies, since each statement can bring up more.
  for (const Universal &condition : std::vector(conditions)) {
    constexpr size_t placeLimit = 160;
    Exprs places = {anyIndex(1)[0], simplified(condition.count - 1)};
    for (const auto &[witness, count] : witnesses) {
      places.push_back(witness);
      // Shapes broadcast from the back.
      for (const Expr &number : {witness, anyIndex(1)[0]})
        places.push_back(
            simplified(number + simplified(condition.count - count)));
    }
    DenseSet<unsigned> stated;
    for (const Expr &place : places)
      if (stated.size() < placeLimit && stated.insert(place.id()).second)
        condition.state(place);
  }
  constexpr size_t readLimit = 256;
  for (const Read &read : ArrayRef(reads).take_front(readLimit).vec())
    if (!read.isOfMemory)
      for (const Universal &requirement : std::vector(requirements))
        requirement.state(read.address);
}

#include "Proofs/Refinement.h"

#include "Proofs/Numbers.h"

#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/IntEqClasses.h"

using namespace mlir;
using namespace refold;
using namespace refold::proofs;
using Aspect = Goal::Aspect;

namespace {
class Comparer {
public:
  Comparer(Evaluator &e, const Rewrite &rewrite, ProveLemma proveLemma)
      : e(e), rewrite(rewrite), proveLemma(proveLemma),
        index(IndexType::get(rewrite.start->getContext())),
        truth(IntegerType::get(rewrite.start->getContext(), 1)) {}

  void compare(Expr when, const Symbol &before, const Symbol &after, Type type,
               Value result = {});
  void compare(const Expr &when, const Evaluator::State &before,
               const Evaluator::State &after);

private:
  void add(Goal goal) {
    if (!goal.condition.is_true())
      e.goals.push_back(std::move(goal));
  }
  void compareNumbers(const Expr &when, const Expr &before, const Expr &after,
                      const char *fault) {
    add({given(when, areAlike(before, after, index)),
         fault,
         Aspect::Value,
         {before, after},
         before.is_bool() ? truth : index});
  }
  void compareLane(const Expr &when, const Lane &before, const Lane &after,
                   Goal goal);
  void compareLayouts(const Expr &when, const Symbol &before,
                      const Symbol &after);
  Expr isUnspecified(const Expr &value);

  Evaluator &e;
  const Rewrite &rewrite;
  ProveLemma proveLemma;
  Type index, truth;
  DenseMap<unsigned, std::optional<Expr>> unspecified;
};
} // namespace

/// That `value` is an element of a `tensor.empty`, so that any value will do.
Expr Comparer::isUnspecified(const Expr &value) {
  if (e.unspecified.empty())
    return e.truth(false);
  if (std::optional<Expr> known = unspecified.lookup(value.id()))
    return *known;
  auto isElement = [&](const Expr &term) {
    return isKind(term, Z3_OP_UNINTERPRETED) &&
           e.unspecified.contains(term.decl().name().str());
  };
  Expr result = e.truth(isElement(value));
  if (value.is_ite())
    result = select(value.arg(0), isUnspecified(value.arg(1)),
                    isUnspecified(value.arg(2)));
  else if (result.is_false())
    forEachPart(value, [&](const Expr &part) {
      if (isElement(part))
        e.approximated = "arithmetic on the contents of tensor.empty";
    });
  unspecified[value.id()] = result;
  return result;
}

/// `condition` for any outcome of the tests on floats in it, each of which Z3
/// would turn into a circuit.
static Expr whateverFloatsAre(const Expr &condition) {
  Exprs tests, outcomes;
  forEachPart(condition, [&](const Expr &part) {
    if (!part.is_bool() || part.num_args() == 0 || !part.arg(0).is_fpa())
      return;
    tests.push_back(part);
    outcomes.emplace_back(
        part.ctx().bool_const(("test" + std::to_string(part.id())).c_str()));
  });
  return tests.empty() ? condition : replaced(condition, tests, outcomes);
}

void Comparer::compareLane(const Expr &when, const Lane &before,
                           const Lane &after, Goal goal) {
  goal.values = {before, after};
  Goal poison = goal;
  poison.fault = "the replacement is poison where the original is not";
  poison.condition = given(when, given(after.poison, before.poison));

  if (!e.options.reductions.empty() && e.options.isAbstract &&
      isa<FloatType>(goal.type))
    poison.condition = whateverFloatsAre(poison.condition);

  Expr same = areAlike(before.value, after.value, goal.type);
  if (e.options.isAbstract && !same.is_true()) {
    Expr inAnyOrder = agreeAsReductions(
        e, before.value, after.value, goal.type,
        rewrite.reassociates || !e.hasOrderedFloats, proveLemma);
    // Comparing unknown functions bit by bit is slow, and gains nothing.
    same =
        inAnyOrder.is_false() ? Expr(before.value == after.value) : inAnyOrder;
  }
  if (!same.is_true())
    same = either(same, isUnspecified(before.value));
  goal.condition = given(when, either(same, before.poison));
  add(poison);
  add(goal);
}

void Comparer::compareLayouts(const Expr &when, const Symbol &before,
                              const Symbol &after) {
  if (!before.layout || !after.layout ||
      before.sizes.size() != after.sizes.size()) {
    e.unsupported = "a result that is a memref of unknown rank";
    return;
  }
  const Layout &a = *before.layout, &b = *after.layout;
  compareNumbers(when, a.base, b.base, "the buffers differ");
  // An empty view, and a dim of one element, lead nowhere.
  Expr isUsed = both(when, *before.count > 0);
  compareNumbers(isUsed, a.offset, b.offset, "the offsets differ");
  for (auto [size, x, y] : llvm::zip_equal(before.sizes, a.strides, b.strides))
    compareNumbers(both(isUsed, size > 1), x, y, "the strides differ");
}

void Comparer::compare(Expr when, const Symbol &before, const Symbol &after,
                       Type type, Value result) {
  if (before.valid) {
    add({given(when, *before.valid == *after.valid),
         "only one result is valid",
         Aspect::Validity,
         {*before.valid, *after.valid},
         truth,
         {},
         result});
    when = both(when, *before.valid);
  }
  Type element = isa<ShapedType>(type)        ? getElementTypeOrSelf(type)
                 : type.isIntOrIndexOrFloat() ? type
                 : before.valid               ? index
                                              : truth;
  Goal goal{when, "the results differ", Aspect::Value, {}, element, {}, result};
  for (auto [lane, a, b] :
       llvm::zip(e.laneIndices(type), before.lanes, after.lanes)) {
    if (e.isLate())
      return;
    goal.index.clear();
    for (int64_t number : lane)
      goal.index.push_back(e.integer(number));
    compareLane(when, a, b, goal);
  }
  if (!before.rank)
    return;

  compareNumbers(when, *before.rank, *after.rank, "the ranks differ");
  auto compareSizes = [&](const Expr &isDim, const Expr &dim) {
    Expr a = before.sizeAt(dim), b = after.sizeAt(dim);
    add({given(both(when, isDim), areAlike(a, b, index)),
         "the sizes differ",
         Aspect::Size,
         {a, b},
         index,
         {dim},
         result});
  };
  bool isRanked = before.sizes.size() == after.sizes.size() &&
                  simplified(*before.rank).is_numeral();
  if (Expr dim = e.fresh(e.z3.int_sort()); !isRanked)
    compareSizes(e.inBounds({dim}, {*before.rank}), dim);
  for (int64_t dim : llvm::seq(isRanked ? llvm::size(before.sizes) : 0))
    compareSizes(e.truth(true), e.integer(dim));

  if (!before.atFlat || !after.atFlat)
    return compareLayouts(when, before, after);
  auto compareAt = [&](const Exprs &place) {
    // The old element comes first, so that a new loop can go in step with its
    // own.
    Lane old = before.at(goal.index = place);
    compareLane(both(when, e.inBounds(place, before.sizes)), old,
                after.at(place), goal);
  };
  constexpr int64_t shortList = 32;
  if (int64_t length = 0; isRanked && before.sizes.size() == 1 &&
                          before.sizes[0].is_numeral_i64(length) &&
                          length <= shortList) {
    for (int64_t position = 0; position < length; ++position) {
      e.notePlace(e.integer(position), before.sizes[0]);
      compareAt({e.integer(position)});
    }
    return;
  }
  if (isRanked)
    return compareAt(e.anyIndex(before.sizes.size()));
  goal.index = e.anyIndex(1);
  Lane a = before.atFlat(goal.index[0]), b = after.atFlat(goal.index[0]);
  if (!z3::eq(a.value.get_sort(), b.value.get_sort()) || before.valid)
    e.unsupported = z3::eq(a.value, b.value)
                        ? e.unsupported
                        : "a !shape.value_shape of other data";
  if (e.unsupported.empty())
    compareLane(both(when, e.inBounds(goal.index, {*before.count})), a, b,
                goal);
}

void Comparer::compare(const Expr &when, const Evaluator::State &before,
                       const Evaluator::State &after) {
  compareNumbers(when, before.passes, after.passes,
                 "the two differ in whether their checks pass");
  if (before.memory == after.memory)
    return;
  for (Type type : e.writtenTypes.getArrayRef().vec()) {
    Expr address = e.fresh(e.z3.int_sort()), ends = both(when, before.passes);
    Memory::Cell a = before.memory.read(e, type, address),
                 b = after.memory.read(e, type, address);
    compareLane(ends, a.content, b.content,
                {ends,
                 "memory differs afterwards",
                 Aspect::Value,
                 {},
                 type,
                 {address}});
    // The buffer may be constant there, or another thread's.
    add({given(ends, given(b.isWritten, a.isWritten)),
         "the new code writes where the original does not"});
  }
}

/// The goals that share a choice of the old code hold if they do for some way
/// to make it.
static void resolveChoices(Evaluator &e) {
  constexpr size_t choiceLimit = 6;
  DenseMap<unsigned, unsigned> numbers;
  for (auto [number, choice] : llvm::enumerate(e.choices))
    numbers[choice.first.id()] = e.goals.size() + number;
  llvm::IntEqClasses groups(e.goals.size() + e.choices.size());
  for (auto [number, goal] : llvm::enumerate(e.goals))
    forEachPart(goal.condition, [&](const Expr &part) {
      if (auto found = numbers.find(part.id()); found != numbers.end())
        groups.join(number, found->second);
    });
  std::map<unsigned, std::vector<std::pair<Expr, Expr>>> choices;
  for (auto [number, choice] : llvm::enumerate(e.choices))
    if (unsigned leader = groups.findLeader(e.goals.size() + number);
        leader < e.goals.size())
      choices[leader].push_back(choice);

  for (auto [number, goal] : llvm::enumerate(e.goals)) {
    unsigned leader = groups.findLeader(number);
    if (leader != number && choices[leader].size() <= choiceLimit)
      e.goals[leader].condition =
          both(e.goals[leader].condition,
               std::exchange(goal.condition, e.truth(true)));
  }
  for (const auto &[leader, group] : choices) {
    Expr &condition = e.goals[leader].condition;
    for (const auto &[variable, matters] : group) {
      if (group.size() <= choiceLimit)
        condition = either(replaced(condition, variable, e.truth(true)),
                           replaced(condition, variable, e.truth(false)));
      else if (e.options.unrolls)
        e.restrictTo(!matters);
      else
        e.isExact = false;
    }
  }
}

/// Leaves only floats that add and multiply alike in any order.
static void restrictToExactFloats(Evaluator &e) {
  for (const auto &[lane, type] : e.inputLanes()) {
    if (!isa<FloatType>(type))
      continue;
    Expr isExact = e.truth(false);
    for (double number : exactFloats)
      isExact = either(isExact,
                       lane.value ==
                           constantOf(e, FloatAttr::get(type, number), type));
    e.restrictTo(isExact);
  }
}

void proofs::stateRefinement(Evaluator &e, const Rewrite &rewrite,
                             ProveLemma proveLemma) {
  e.assumeReached(rewrite.start);
  if (rewrite.hasEffects)
    e.now.memory = e.memoryBefore(rewrite.start);
  Evaluator::State start = e.now;
  for (Operation *op : rewrite.oldOps)
    e.run(op);
  Evaluator::State before = std::exchange(e.now, start);
  e.now.side = Side::New;
  for (Operation *op : rewrite.newOps)
    e.run(op);
  Evaluator::State after = std::exchange(e.now, start);
  for (Value value : llvm::make_second_range(rewrite.results))
    e.get(value);
  if (!e.unsupported.empty())
    return;

  Comparer comparer(e, rewrite, proveLemma);
  comparer.compare(e.truth(true), before, after);
  for (auto [from, to] : rewrite.results)
    comparer.compare(before.passes, e.get(from), e.get(to), to.getType(), to);
  // Looking at an element may run more loops.
  auto compareLoops = [&] {
    while (!e.comparisons.empty() && e.unsupported.empty()) {
      Evaluator::Comparison next = e.comparisons.back();
      e.comparisons.pop_back();
      // The index of an element must be apart from those around the loop.
      e.now.depth = next.newState.depth + 1;
      comparer.compare(next.when, next.oldState, next.newState);
      for (auto [type, a, b] :
           llvm::zip_equal(next.types, next.before, next.after))
        comparer.compare(both(next.when, next.oldState.passes), a, b, type);
    }
    e.now.depth = 0;
  };
  compareLoops();
  e.instantiate();
  compareLoops();

  if (!e.choices.empty())
    resolveChoices(e);
  if (rewrite.reassociates && e.hasOrderedFloats && !e.options.isAbstract) {
    if (e.options.unrolls)
      restrictToExactFloats(e);
    else
      e.isExact = false;
  }
}

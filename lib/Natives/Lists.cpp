#include "Natives/Arguments.h"

using namespace mlir;
using namespace refold;

static int64_t length(Call &, Terms list) { return llvm::size(list); }

static Terms iota(Call &call, int64_t count) {
  if (!call.allowsLength(count))
    return {};
  return call.generate(
      count, [](size_t i) { return Term::index(static_cast<int64_t>(i)); });
}

static Terms sublist(Call &call, Terms list, int64_t start, int64_t end) {
  if (start < 0 || start > end || end > llvm::size(list))
    return call.fail("a list of " + Twine(list.size()) + " has no items from " +
                     Twine(start) + " up to " + Twine(end));
  return list.slice(start, end - start);
}

static Terms pick(Call &call, Terms list, Ints positions) {
  return call.generate(positions.size(), [&](size_t i) -> Term {
    if (static_cast<uint64_t>(positions[i]) < list.size())
      return list[positions[i]];
    return call.fail("position " + Twine(positions[i]) +
                     " is out of range for a list of " + Twine(list.size()));
  });
}

static Terms fill(Call &call, Terms list, Ints conditions, Terms items) {
  size_t gaps = conditions.size() - llvm::count(conditions, 0);
  if (conditions.size() != list.size() || gaps != items.size())
    return call.fail(Twine(gaps) + " of " + Twine(conditions.size()) +
                     " conditions hold, for " + Twine(items.size()) +
                     " items and a list of " + Twine(list.size()));
  return call.generate(list.size(), [&](size_t i) {
    return conditions[i] ? items.consume_front() : list[i];
  });
}

static Terms concat(Call &call, Terms first, Terms second) {
  if (first.empty() || second.empty())
    return first.empty() ? second : first;
  if (!call.allowsLength(llvm::size(first) + llvm::size(second)))
    return {};
  return call.generate(first.size() + second.size(), [&](size_t i) {
    return i < first.size() ? first[i] : second[i - first.size()];
  });
}

static Terms repeat(Call &call, Terms list, Terms counts) {
  size_t size = commonLength(call, {list, counts});
  // Most calls filter.
  if (counts.size() == size &&
      llvm::all_of(counts, std::mem_fn(&Term::isBooleanLiteral))) {
    Term *kept = call.reserve<Term>(size), *next = kept;
    for (size_t i = 0; i < size; ++i)
      if (counts[i].is(1))
        new (next++) Term(itemOf(list, i));
    return {kept, next};
  }
  Ints numbers = call.constants(size ? counts : Terms());
  auto countOf = [&](size_t i) { return numbers[numbers.size() == 1 ? 0 : i]; };
  int64_t total = 0;
  for (size_t i = 0; i < size; ++i) {
    if (!call.allowsLength(countOf(i)) ||
        !call.allowsLength(total + countOf(i)))
      return {};
    total += countOf(i);
  }
  MutableArrayRef<Term> result = call.allocate<Term>(total);
  Term *next = result.data();
  for (size_t i = 0; i < size; ++i)
    next = std::fill_n(next, countOf(i), itemOf(list, i));
  return result;
}

static Terms find(Call &call, Ints list, Ints items) {
  constexpr size_t shortList = 8;
  if (std::min(list.size(), items.size()) <= shortList)
    return call.generate(items.size(), [&](size_t i) {
      const int64_t *found = llvm::find(list, items[i]);
      return Term::index(found == list.end() ? -1 : found - list.begin());
    });
  SmallVector<std::pair<int64_t, int64_t>> sorted;
  for (auto [position, number] : llvm::enumerate(list))
    sorted.emplace_back(number, position);
  llvm::sort(sorted);
  return call.generate(items.size(), [&](size_t i) {
    auto *found = llvm::lower_bound(sorted, std::pair(items[i], int64_t(0)));
    bool isPresent = found != sorted.end() && found->first == items[i];
    return Term::index(isPresent ? found->second : -1);
  });
}

static Terms order(Call &call, Ints keys) {
  auto positions = llvm::to_vector(llvm::seq<int64_t>(llvm::size(keys)));
  llvm::sort(positions, [&](int64_t a, int64_t b) {
    return std::pair(keys[a], a) < std::pair(keys[b], b);
  });
  return call.indices(positions);
}

NativeGroup refold::listNatives() {
  return {"Lists",
          {native<length>("Length", "list", "The number of items."),
           native<iota>("Iota", "count", "The list 0, 1, ..., count - 1."),
           native<sublist>("Sublist", "list, start, end",
                           "The items from `start` up to, but without, `end`."),
           native<pick>("Pick", "list, positions",
                        "The items at the constant `positions`."),
           native<concat>("Concat", "first, second",
                          "The items of `first`, then those of `second`.",
                          Native::Role::Literal),
           native<repeat>("Repeat", "list, counts",
                          "Each item as often as its count says. With truth "
                          "values for counts, this is a filter."),
           native<fill>("Fill", "list, conditions, items",
                        "The list with the next of `items` in each place whose "
                        "constant condition is true."),
           native<find>("Find", "list, items",
                        "Where each of the constant `items` first stands in "
                        "the constant `list`, or -1."),
           native<order>("Order", "keys",
                         "The positions that put the constant `keys` in rising "
                         "order; ties keep theirs.")}};
}

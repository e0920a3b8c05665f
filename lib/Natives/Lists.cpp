#include "Natives/Table.h"

using namespace mlir;
using namespace refold;

static int64_t length(Call &, Terms list) { return llvm::size(list); }

static Terms iota(Call &call, int64_t count) {
  if (!call.allowsLength(count))
    return {};
  return call.generate(
      count, [](size_t i) { return Term::index(static_cast<int64_t>(i)); });
}

/// Fails the call unless `0 <= position < limit`.
static bool checkPosition(Call &call, int64_t position, size_t limit,
                          Terms list) {
  if (static_cast<uint64_t>(position) >= limit)
    call.fail("position " + Twine(position) +
              " is out of range for a list of " + Twine(list.size()));
  return !call.stopped();
}

static Terms take(Call &call, Terms list, int64_t count) {
  return checkPosition(call, count, list.size() + 1, list)
             ? list.take_front(count)
             : Terms();
}

static Terms drop(Call &call, Terms list, int64_t count) {
  return checkPosition(call, count, list.size() + 1, list)
             ? list.drop_front(count)
             : Terms();
}

static Terms pick(Call &call, Terms list, Ints positions) {
  return call.generate(positions.size(), [&](size_t i) {
    return checkPosition(call, positions[i], list.size(), list)
               ? list[positions[i]]
               : Term();
  });
}

static Terms concat(Call &call, Terms first, Terms second) {
  if (!call.allowsLength(llvm::size(first) + llvm::size(second)))
    return {};
  return call.generate(first.size() + second.size(), [&](size_t i) {
    return i < first.size() ? first[i] : second[i - first.size()];
  });
}

static Terms repeat(Call &call, Terms list, Terms counts) {
  size_t size = commonLength(call, {list, counts});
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
  llvm::stable_sort(positions,
                    [&](int64_t a, int64_t b) { return keys[a] < keys[b]; });
  return call.indices(positions);
}

NativeGroup refold::listNatives() {
  return {
      "Lists",
      {native<length>("Length", "list", "The number of items."),
       native<iota>("Iota", "count", "The list 0, 1, ..., count - 1."),
       native<take>("Take", "list, count", "The first `count` items."),
       native<drop>("Drop", "list, count", "All but the first `count` items."),
       native<pick>("Pick", "list, positions",
                    "The items at the constant `positions`."),
       native<concat>("Concat", "first, second",
                      "The items of `first`, then those of `second`."),
       native<repeat>("Repeat", "list, counts",
                      "Each item as often as its count says. With truth "
                      "values for counts, this is a filter."),
       native<find>("Find", "list, items",
                    "Where each of the constant `items` first stands in "
                    "the constant `list`, or -1."),
       native<order>("Order", "keys",
                     "The positions that put the constant `keys` in rising "
                     "order; ties keep theirs.")}};
}

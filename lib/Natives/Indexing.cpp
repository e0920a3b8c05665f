// Arithmetic over groups of neighbouring items, as reshapes have them.

#include "Natives/Arguments.h"
#include "Terms/Literals.h"

using namespace mlir;
using namespace refold;

/// Fails the call unless runs of the lengths in `groups` make up `list`. With
/// no groups there are no runs, which is how a reshape to or from rank 0 treats
/// its unit dims.
static bool checkGroups(Call &call, Terms list, Ints groups) {
  uint64_t total = 0;
  for (int64_t length : groups)
    total += std::min<uint64_t>(length, list.size() + 1);
  if (LLVM_LIKELY(total == list.size() || groups.empty()))
    return true;
  return call.fail("the groups do not add up to the " + Twine(list.size()) +
                   " items of the list");
}

template <Opcode Code>
static Terms reduceBy(Call &call, Term identity, Terms list, Ints groups) {
  return call.generate(groups.size(), [&](size_t i) {
    // Constants first, so that they all fold into one.
    Term constant = identity;
    std::optional<Term> variable;
    for (int64_t left = groups[i]; left > 0; --left) {
      Term item = list.consume_front();
      if (item.getConstant())
        constant = computeBinary(call, Code, item, constant);
      else
        variable = variable ? call.binary(Code, item, *variable) : item;
    }
    return variable ? call.binary(Code, *variable, constant) : constant;
  });
}

namespace {
struct Join {
  Opcode opcode;
  Terms (*reduce)(Call &, Term, Terms, Ints);
};
} // namespace

template <Opcode Code>
static constexpr Choice<Join> named = {
    arithmeticNames[llvm::to_underlying(Code)], {Code, reduceBy<Code>}};
static constexpr Choice<Join> joins[] = {
    named<Opcode::Add>, named<Opcode::Mul>, named<Opcode::And>,
    named<Opcode::Or>,  named<Opcode::Min>, named<Opcode::Max>};

LLVM_ATTRIBUTE_ALWAYS_INLINE static Terms
reduce(Call &call, Keyword name, Term identity, Terms list, Ints groups) {
  const Join *join = lookUp(name, joins);
  if (!join)
    return refuseKeyword(call, name, joins);
  return checkGroups(call, list, groups)
             ? join->reduce(call, identity, list, groups)
             : Terms();
}

static Terms scan(Call &call, Keyword name, Term identity, Terms list,
                  Ints groups, int64_t isBackwards) {
  const Join *join = lookUp(name, joins);
  if (!join)
    return refuseKeyword(call, name, joins);
  if (!checkGroups(call, list, groups))
    return {};
  MutableArrayRef<Term> totals = call.allocate<Term>(list.size());
  llvm::fill(totals, identity);
  size_t first = 0;
  for (int64_t length : groups) {
    size_t last = first + length - 1;
    for (int64_t i = 1; i < length; ++i) {
      if (isBackwards)
        totals[last - i] = computeBinary(call, join->opcode, list[last - i + 1],
                                         totals[last - i + 1]);
      else
        totals[first + i] = computeBinary(
            call, join->opcode, totals[first + i - 1], list[first + i - 1]);
    }
    first += length;
  }
  return totals;
}

static Terms delinearize(Call &call, Terms flat, Terms sizes, Ints groups) {
  if (flat.size() != groups.size())
    return call.fail("there are " + Twine(flat.size()) + " indices for " +
                     Twine(groups.size()) + " groups");
  if (!checkGroups(call, sizes, groups))
    return {};
  if (sizes.size() == 1 && groups.size() == 1 && !sizes[0].is(1))
    return flat;
  MutableArrayRef<Term> indices = call.allocate<Term>(sizes.size());
  size_t end = 0;
  for (size_t group = 0; group < groups.size(); ++group) {
    // The outermost dim that is not 1 takes what is left, undivided.
    size_t outermost = end;
    end += groups[group];
    while (outermost < end && sizes[outermost].is(1))
      ++outermost;
    Term rest = flat[group];
    for (size_t i = end; i > outermost + 1; --i) {
      // An empty tensor must not divide by zero, wherever the op is moved to.
      Term divisor =
          computeBinary(call, Opcode::Max, sizes[i - 1], Term::index(1));
      indices[i - 1] = computeBinary(call, Opcode::Rem, rest, divisor);
      rest = computeBinary(call, Opcode::Div, rest, divisor);
    }
    if (outermost < end)
      indices[outermost] = rest;
  }
  return indices;
}

static Terms paddedGrid(Call &call, Ints sizes, Ints steps, Ints padded) {
  if (sizes.size() != steps.size() || sizes.size() != padded.size())
    return call.fail("the sizes and steps differ in number");
  // A step may be negative, so padding needs a mark of its own.
  SmallVector<std::optional<uint64_t>, 64> points = {0};
  for (auto [size, step, extent] : llvm::zip_equal(sizes, steps, padded)) {
    if (!call.allowsLength(extent) ||
        !call.allowsLength(extent * llvm::size(points)))
      return {};
    SmallVector<std::optional<uint64_t>, 64> finer;
    finer.reserve(extent * points.size());
    for (std::optional<uint64_t> point : points)
      for (int64_t i = 0; i < extent; ++i)
        finer.push_back(point && i < size
                            ? std::optional(*point + uint64_t(i) * step)
                            : std::nullopt);
    points = std::move(finer);
  }
  return call.generate(points.size(), [&](size_t i) {
    return Term::index(static_cast<int64_t>(points[i].value_or(-1)));
  });
}

NativeGroup refold::indexingNatives() {
  return {
      "Indexing",
      {withKeywords<reduce, joins>(
           "Reduce", "name, identity, list, groups",
           "Each group joined, in any order, by the op `name`: "
           "`addi`, `muli`, `andi`, `ori`, `minsi` or `maxsi` of "
           "`arith`. `groups` lists the lengths of the groups."),
       withKeywords<scan, joins>(
           "Scan", "name, identity, list, groups, isBackwards",
           "For each item, those before it in its group joined as by "
           "`Reduce`, or else those after it."),
       native<delinearize>(
           "Delinearize", "flat, sizes, groups",
           "Splits each in-bounds index into row-major indices for the sizes "
           "of its group. Never divides by zero."),
       native<paddedGrid>("PaddedGrid", "sizes, steps, padded",
                          "For every index of an array of sizes `padded`, in "
                          "row-major order: its dot product with `steps` if it "
                          "lies within `sizes`, else -1.")}};
}

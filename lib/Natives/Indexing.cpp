// Arithmetic over groups of neighbouring items, as reshapes have them.

#include "Natives/Arguments.h"
#include "Terms/Literals.h"

using namespace mlir;
using namespace refold;

/// Cuts `list` into runs of the lengths in `groups`. With no groups there are
/// no runs, which is how a reshape to or from rank 0 treats its unit dims.
static SmallVector<Terms> split(Call &call, Terms list, Ints groups) {
  SmallVector<Terms> runs;
  Terms rest = list;
  for (int64_t length : groups) {
    if (static_cast<uint64_t>(length) > rest.size())
      break;
    runs.push_back(rest.take_front(length));
    rest = rest.drop_front(length);
  }
  if (runs.size() != groups.size() || (!rest.empty() && !groups.empty()))
    return call.fail("the groups do not add up to the " + Twine(list.size()) +
                     " items of the list");
  return runs;
}

static Opcode associativeOp(Call &call, StringAttr name) {
  static constexpr Choice<Opcode> choices[] = {
      {"arith.addi", Opcode::Add},  {"arith.muli", Opcode::Mul},
      {"arith.andi", Opcode::And},  {"arith.ori", Opcode::Or},
      {"arith.minsi", Opcode::Min}, {"arith.maxsi", Opcode::Max}};
  return choose(call, name, choices);
}

static Terms reduce(Call &call, StringAttr name, Term identity, Terms list,
                    Ints groups) {
  Opcode opcode = associativeOp(call, name);
  SmallVector<Terms> runs = split(call, list, groups);
  return call.generate(runs.size(), [&](size_t i) {
    // Constants first, so that they all fold into one.
    Term constant = identity;
    std::optional<Term> variable;
    for (Term item : runs[i]) {
      if (item.getConstant())
        constant = computeBinary(call, opcode, item, constant);
      else
        variable = variable ? call.binary(opcode, item, *variable) : item;
    }
    return variable ? call.binary(opcode, *variable, constant) : constant;
  });
}

static Terms scan(Call &call, StringAttr name, Term identity, Terms list,
                  Ints groups, int64_t isBackwards) {
  Opcode opcode = associativeOp(call, name);
  MutableArrayRef<Term> result = call.allocate<Term>(list.size());
  llvm::fill(result, identity);
  for (Terms run : split(call, list, groups)) {
    Term *totals = &result.data()[run.begin() - list.begin()];
    for (size_t i = 1, last = run.size() - 1; i < run.size(); ++i) {
      if (isBackwards)
        totals[last - i] = computeBinary(call, opcode, run[last - i + 1],
                                         totals[last - i + 1]);
      else
        totals[i] = computeBinary(call, opcode, totals[i - 1], run[i - 1]);
    }
  }
  return result;
}

static Terms delinearize(Call &call, Terms flat, Terms sizes, Ints groups) {
  if (flat.size() != groups.size())
    return call.fail("there are " + Twine(flat.size()) + " indices for " +
                     Twine(groups.size()) + " groups");
  MutableArrayRef<Term> result = call.allocate<Term>(sizes.size());
  for (auto [position, run] : llvm::zip(flat, split(call, sizes, groups))) {
    Term *index = &result.data()[run.begin() - sizes.begin()];
    // The outermost dim that is not 1 takes what is left, undivided.
    size_t outermost =
        llvm::find_if(run, [](Term size) { return !size.is(1); }) - run.begin();
    Term rest = position;
    for (size_t i = run.size(); i > outermost + 1; --i) {
      // An empty tensor must not divide by zero, wherever the op is moved to.
      Term divisor = computeBinary(call, Opcode::Max, run[i - 1], Term::index(1));
      index[i - 1] = computeBinary(call, Opcode::Rem, rest, divisor);
      rest = computeBinary(call, Opcode::Div, rest, divisor);
    }
    if (outermost < run.size())
      index[outermost] = rest;
  }
  return result;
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
      {native<reduce>("Reduce", "name, identity, list, groups",
                      "Each group joined, in any order, by the op `name`: "
                      "`addi`, `muli`, `andi`, `ori`, `minsi` or `maxsi` of "
                      "`arith`. `groups` lists the lengths of the groups."),
       native<scan>("Scan", "name, identity, list, groups, isBackwards",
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

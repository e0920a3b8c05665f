// Arithmetic over groups of neighbouring items, as reshapes have them.

#include "Natives/Table.h"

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

template <Opcode Code, int64_t Identity>
static Terms foldGroups(Call &call, Terms list, Ints groups) {
  SmallVector<Terms> runs = split(call, list, groups);
  return call.generate(runs.size(), [&](size_t i) {
    // Constants first, so that they all fold into one.
    Term constant = Term::index(Identity), variable = constant;
    for (Term item : runs[i]) {
      Term &total = item.getConstant() ? constant : variable;
      total = call.binary(Code, item, total);
    }
    return call.binary(Code, variable, constant);
  });
}

static Terms strides(Call &call, Terms sizes, Ints groups) {
  MutableArrayRef<Term> result = call.allocate<Term>(sizes.size());
  llvm::fill(result, Term::index(1));
  for (Terms run : split(call, sizes, groups)) {
    Term *stride = &result.data()[run.begin() - sizes.begin()];
    for (size_t i = run.size(); i > 1; --i)
      stride[i - 2] = call.mul(run[i - 1], stride[i - 1]);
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
      Term divisor = call.binary(Opcode::Max, run[i - 1], Term::index(1));
      index[i - 1] = call.binary(Opcode::Rem, rest, divisor);
      rest = call.binary(Opcode::Div, rest, divisor);
    }
    if (outermost < run.size())
      index[outermost] = rest;
  }
  return result;
}

static Terms starts(Call &call, Terms lengths) {
  Term total = Term::index(0);
  return call.generate(lengths.size(), [&](size_t i) {
    return std::exchange(total, call.add(total, lengths[i]));
  });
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

static Terms keptDims(Call &call, Ints full, Ints reduced) {
  SmallVector<int64_t> kept;
  for (auto [dim, size] : llvm::enumerate(full)) {
    if (kept.size() < reduced.size() && reduced[kept.size()] == size)
      kept.push_back(static_cast<int64_t>(dim));
    else if (size != 1)
      return call.decline("a dim that is not 1 would be dropped");
  }
  if (kept.size() != reduced.size())
    return call.decline("a dim would be added");
  return call.indices(kept);
}

static Terms regroup(Call &call, Terms fine, Terms coarse) {
  SmallVector<int64_t> groups;
  for (auto [dim, wanted] : llvm::enumerate(coarse)) {
    // Unit dims that are left over join the last group.
    bool isLast = dim + 1 == coarse.size();
    Term product = Term::index(1);
    int64_t length = 0;
    for (;
         !fine.empty() && (length == 0 || isLast || !product.isSameAs(wanted));
         ++length)
      product = call.mul(product, fine.consume_front());
    if (length == 0 || !product.isSameAs(wanted))
      return call.decline("the sizes are not known to agree");
    groups.push_back(length);
  }
  return call.indices(groups);
}

NativeGroup refold::indexingNatives() {
  return {
      "Indexing",
      {native<foldGroups<Opcode::Add, 0>>(
           "Sums", "list, groups",
           "The sum of each group. `groups` lists the lengths of the groups."),
       native<foldGroups<Opcode::Mul, 1>>("Products", "list, groups",
                                          "The product of each group."),
       native<strides>("Strides", "sizes, groups",
                       "For each size, the product of those after it in its "
                       "group."),
       native<delinearize>(
           "Delinearize", "flat, sizes, groups",
           "Splits each in-bounds index into row-major indices for the sizes "
           "of its group. Never divides by zero."),
       native<starts>("Starts", "lengths",
                      "For each item, the sum of those before it."),
       native<keptDims>("KeptDims", "full, reduced",
                        "The dims of the static sizes `full` that remain in "
                        "`reduced`. Declines unless only unit dims go."),
       native<regroup>("Regroup", "fine, coarse",
                       "Groups of the sizes `fine` whose products are known to "
                       "be `coarse`. Declines if there are none."),
       native<paddedGrid>("PaddedGrid", "sizes, steps, padded",
                          "For every index of an array of sizes `padded`, in "
                          "row-major order: its dot product with `steps` if it "
                          "lies within `sizes`, else -1.")}};
}

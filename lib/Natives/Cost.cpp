#include "Natives/Table.h"
#include "Natives/UseAnalysis.h"

using namespace mlir;
using namespace refold;

static Terms copyBehind(Call &call, Terms tensors) {
  SmallVector<Term> copies;
  for (Term tensor : tensors)
    if (tensor.getValue())
      if (Value copy = UseAnalysis::copyBehind(tensor.getValue()))
        copies.push_back(copy);
  return call.keep<Term>(copies);
}

static Terms measureEach(Call &call, Terms tensors,
                         function_ref<int64_t(Value)> measure) {
  return call.generate(tensors.size(), [&](size_t i) -> Term {
    if (Value tensor = tensors[i].getValue())
      return Term::index(measure(tensor));
    return call.fail("only a matched value can be measured");
  });
}

static Terms reads(Call &call, Terms tensors) {
  return measureEach(call, tensors,
                     [&](Value tensor) { return call.uses->reads(tensor); });
}

static Terms branches(Call &call, Terms tensors) {
  return measureEach(call, tensors,
                     [&](Value tensor) { return call.uses->branches(tensor); });
}

static Terms copied(Call &call, Terms tensors) {
  return measureEach(call, tensors, copiedElements);
}

NativeGroup refold::costNatives() {
  return {
      "Cost",
      {native<copyBehind>("CopyBehind", "tensors",
                          "For each that has one, the nearest view at or "
                          "behind it that bufferization copies."),
       native<reads>("Reads", "tensors",
                     "How many elements of each are read, through all loops "
                     "and views. Huge if a trip count is unknown or the tensor "
                     "has another use."),
       native<copied>("Copied", "views",
                      "How many elements it takes to materialise each, with 32 "
                      "for a dynamic size."),
       native<branches>("Branches", "tensors",
                        "How many branches a read of each has once it skips "
                        "every view.")}};
}

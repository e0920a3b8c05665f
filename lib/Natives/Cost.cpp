#include "Natives/Table.h"
#include "Natives/UseAnalysis.h"

#include "mlir/Dialect/DLTI/DLTI.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "llvm/ADT/SetVector.h"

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

static Terms tests(Call &call, Terms tensors) {
  return measureEach(call, tensors,
                     [&](Value tensor) { return call.uses->tests(tensor); });
}

static bool isCrowded(Call &, Term view, int64_t limit) {
  return view.getValue() &&
         UseAnalysis::isCrowded(view.getValue(), std::max<int64_t>(limit, 0));
}

static bool isSweptOnce(Call &, Term tensor) {
  return tensor.getValue() && UseAnalysis::isSweptOnce(tensor.getValue());
}

static bool isVectorizable(Call &call, Operation *op) {
  return call.uses->isVectorizable(op);
}

static Terms copied(Call &call, Terms tensors) {
  return measureEach(call, tensors, copiedElements);
}

static bool isLanewise(Call &, Operation *op) {
  return op->getNumResults() == 1 && op->getNumRegions() == 0 &&
         llvm::all_of(op->getOperandTypes(), llvm::IsaPred<VectorType>) &&
         op->hasTrait<OpTrait::Elementwise>() && isMemoryEffectFree(op);
}

static Term onlyConsumer(Call &call, Term value, StringAttr name) {
  // Bounded, so that each op of a long chain costs a constant.
  constexpr size_t searchLimit = 32;
  llvm::SmallSetVector<Value, 8> flow;
  if (value.getValue())
    flow.insert(value.getValue());
  Value consumer;
  for (size_t i = 0; i < flow.size(); ++i) {
    for (OpOperand &use : flow[i].getUses()) {
      Operation *user = use.getOwner();
      if (user->getName().getIdentifier() == name &&
          use.getOperandNumber() == 0 && user->getNumResults() == 1)
        consumer = consumer ? consumer : user->getResult(0);
      else if (flow.size() < searchLimit &&
               (isLanewise(call, user) ||
                user->getName().getStringRef() == "vector.shape_cast"))
        flow.insert(user->getResult(0));
      else
        return call.decline("the value has another use");
    }
  }
  return consumer ? Term(consumer) : call.decline("no such op uses the value");
}

/// Searches a DLTI attribute, and within it the CPU before other devices.
static IntegerAttr findEntry(Attribute attribute, StringAttr name) {
  auto spec = dyn_cast_or_null<DLTIQueryInterface>(attribute);
  if (!spec)
    return {};
  if (auto own =
          dyn_cast_or_null<IntegerAttr>(spec.query(name).value_or(Attribute())))
    return own;
  Attribute cpu = spec.query(StringAttr::get(name.getContext(), "CPU"))
                      .value_or(Attribute());
  IntegerAttr found = findEntry(cpu, name);
  if (auto system = dyn_cast<TargetSystemSpecAttr>(attribute))
    for (DataLayoutEntryInterface device : system.getEntries())
      found = found ? found : findEntry(device.getValue(), name);
  return found;
}

static Term targetProperty(Call &, Operation *op, StringAttr name,
                           Term otherwise) {
  for (; op; op = op->getParentOp())
    for (NamedAttribute attribute : op->getDiscardableAttrs())
      if (IntegerAttr found = findEntry(attribute.getValue(), name))
        return Term::index(
            static_cast<int64_t>(found.getValue().getLimitedValue(INT32_MAX)));
  return otherwise;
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
       native<isSweptOnce>("IsSweptOnce", "tensor",
                           "Whether a 1-D tensor has one reader, in a loop "
                           "that reads no element twice."),
       native<copied>("Copied", "views",
                      "How many elements it takes to materialise each, with 32 "
                      "for a dynamic size."),
       native<isLanewise>(
           "IsLanewise", "subject",
           "Whether an op computes one vector, lane by lane, from vectors."),
       native<onlyConsumer>(
           "Consumer", "value, name",
           "The result of an op called `name` whose first operand a matched "
           "value becomes, through lanewise ops and shape casts. Declines if "
           "it has uses of another kind."),
       native<targetProperty>(
           "TargetProperty", "subject, name, otherwise",
           "An integer from the nearest DLTI description around an op."),
       native<branches>("Branches", "tensors",
                        "How many branches a read of each has once it skips "
                        "every view. Each op of a body counts as one."),
       native<tests>("Tests", "tensors",
                     "How many tests, one within the other, a read of each may "
                     "go through once it skips every view."),
       native<isCrowded>(
           "IsCrowded", "view, limit",
           "Whether a view has several users, with over `limit` uses after it "
           "and over `limit` views or parts behind it."),
       native<isVectorizable>(
           "InVectorizableBody", "subject",
           "Whether an op stands directly in a linalg body that stock MLIR can "
           "vectorize, and so must not become a branch.")}};
}

#include "Cost/UseAnalysis.h"
#include "Natives/Arguments.h"
#include "Natives/Traits.h"
#include "Pipeline/IndexWidth.h"

#include "mlir/Dialect/DLTI/DLTI.h"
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

using Measure = int64_t (*)(UseAnalysis &, Value);
static constexpr Choice<Measure> measures[] = {
    {"reads", [](UseAnalysis &uses, Value v) { return uses.reads(v); }},
    {"branches", [](UseAnalysis &uses, Value v) { return uses.branches(v); }},
    {"tests", [](UseAnalysis &uses, Value v) { return uses.tests(v); }},
    {"copied", [](UseAnalysis &, Value v) { return copiedElements(v); }},
    {"sweeps", [](UseAnalysis &, Value v) {
       return UseAnalysis::isSweptOnce(v) ? 1 : UseAnalysis::unbounded;
     }}};

static Terms estimate(Call &call, Keyword quantity, Terms tensors) {
  const Measure *measure = lookUp(quantity, measures);
  if (!measure)
    return refuseKeyword(call, quantity, measures);
  return call.generate(tensors.size(), [&](size_t i) -> Term {
    if (Value tensor = tensors[i].getValue())
      return Term::index((*measure)(*call.uses, tensor));
    return call.fail("only a matched value can be measured");
  });
}

static bool isCrowded(Call &, Term view, int64_t limit) {
  return view.getValue() &&
         UseAnalysis::isCrowded(view.getValue(), std::max<int64_t>(limit, 0));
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
               (isLanewise(user) ||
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

static Term targetProperty(Call &call, Operation *op, Attribute key,
                           Term otherwise) {
  if (auto type = dyn_cast<TypeAttr>(key); type && type.getValue().isIndex()) {
    std::optional<unsigned> bits = statedIndexWidth(op);
    return bits ? Term::index(*bits) : otherwise;
  }
  auto name = dyn_cast<StringAttr>(key);
  if (!name)
    return call.fail(
        refold::detail::describeMismatch(key, "a name or `index`"));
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
      {native<targetProperty>(
           "TargetProperty", "subject, name, otherwise",
           "An integer from the nearest DLTI description around an op. For the "
           "type `index`, its bits."),
       withKeywords<estimate, measures>(
           "Estimate", "quantity, tensors",
           "For each tensor, one of the numbers that the helpers "
           "for cost describe."),
       native<copyBehind>("CopyBehind", "tensors",
                          "For each that has one, the nearest view at or "
                          "behind it that bufferization copies."),
       native<isCrowded>(
           "IsCrowded", "view, limit",
           "Whether a view has several users, with over `limit` uses after it "
           "and over `limit` views or parts behind it."),
       native<onlyConsumer>(
           "Consumer", "value, name",
           "The result of an op called `name` whose first operand a matched "
           "value becomes, through lanewise ops and shape casts. Declines if "
           "it has uses of another kind.")}};
}

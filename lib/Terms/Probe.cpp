#include "Terms/Probe.h"

#include "Terms/Effects.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"

using namespace mlir;
using namespace refold;

namespace {
/// The op of a node on arguments of a scratch block. Its errors go to nobody.
class Probe {
public:
  Probe(const Planner &planner, const Node &node, TypeRange resultTypes)
      : place(OpaqueLoc::get(reinterpret_cast<uintptr_t>(this),
                             TypeID::get<Planner>(),
                             UnknownLoc::get(planner.getContext()))),
        handler(planner.getContext(),
                [this](Diagnostic &diagnostic) {
                  bool isOwn = diagnostic.getLocation() == place;
                  if (isOwn && error.empty())
                    error = diagnostic.str();
                  return success(isOwn);
                }),
        home(ModuleOp::create(place)) {
    OperationState state(place, node.name);
    for (Term operand : node.operands)
      state.addOperands(
          home->getBody()->addArgument(planner.typeOf(operand), place));
    state.addTypes(resultTypes);
    op = Operation::create(state);
    home->push_back(op);
    for (NamedAttribute attribute : node.attributes)
      op->setAttr(attribute.getName(), attribute.getValue());
    isValid =
        op->isRegistered() && succeeded(op->getName().verifyInvariants(op));
  }

  Operation *op;
  bool isValid;
  /// The first error.
  std::string error;

private:
  Location place;
  ScopedDiagnosticHandler handler;
  OwningOpRef<ModuleOp> home;
};
} // namespace

std::string refold::inferResultTypes(const Planner &planner, const Node &node,
                                     SmallVectorImpl<Type> &types) {
  // Inference trusts its operands and attributes, and crashes on wrong ones.
  // The verifier checks the number of results, then those, then result types.
  constexpr size_t resultLimit = 16;
  SmallVector<Type> standIns;
  while (standIns.size() < resultLimit) {
    standIns.push_back(planner.getIndexType());
    Probe probe(planner, node, standIns);
    StringRef error = StringRef(probe.error).split("' op ").second;
    auto inference = dyn_cast<InferTypeOpInterface>(probe.op);
    if (!inference)
      break;
    if (error.starts_with("expected") && error.contains(" results"))
      continue;
    if (error.starts_with("operand") || error.starts_with("requires attr") ||
        error.starts_with("attribute") || error.starts_with("property") ||
        error.starts_with("requires a single operand") ||
        (error.starts_with("expected") && error.contains(" operands")) ||
        error.contains("SegmentSizes"))
      return "is invalid: " + error.str();
    probe.error.clear();
    if (failed(inference.inferReturnTypes(
            planner.getContext(), probe.op->getLoc(), probe.op->getOperands(),
            probe.op->getRawDictionaryAttrs(), probe.op->getPropertiesStorage(),
            probe.op->getRegions(), types)))
      return "cannot infer its result types; " + probe.error;
    return "";
  }
  return "cannot infer its result types; give them: `op<...>(...) -> (type)`";
}

Effects KnownEffects::of(const Planner &planner, const Node &node,
                         bool takesMemref) {
  // An attribute may change the effects, as that of a volatile load does.
  SmallVector<const void *, 16> form = {takesMemref ? this : nullptr};
  for (NamedAttribute attribute : node.attributes)
    form.append({attribute.getName().getAsOpaquePointer(),
                 attribute.getValue().getAsOpaquePointer()});
  auto &forms = byName[node.name];
  if (auto found = forms.find(form); found != forms.end())
    return found->second;

  Probe probe(planner, node, node.types);
  // The next op of this form may have types that make it valid.
  if (!probe.isValid && probe.op->isRegistered())
    return Effects::Writes;
  Effects effects = Effects::Writes;
  if (hasNoEffects(probe.op))
    effects = Effects::None;
  else if (hasSingleEffect<MemoryEffects::Read>(probe.op))
    effects = Effects::Reads;
  return forms[form] = effects;
}

TypedAttr refold::foldOnConstants(const Planner &planner, const Node &node,
                                  ArrayRef<Attribute> operands) {
  Probe probe(planner, node, node.types);
  SmallVector<OpFoldResult> results;
  if (!probe.isValid || failed(probe.op->fold(operands, results)) ||
      results.size() != 1)
    return {};
  auto value = dyn_cast<Attribute>(results[0]);
  if (auto same = dyn_cast_or_null<BlockArgument>(dyn_cast<Value>(results[0])))
    value = operands[same.getArgNumber()];
  return value && arith::ConstantOp::isBuildableWith(value, node.types[0])
             ? cast<TypedAttr>(value)
             : TypedAttr();
}

// The steps that plan a rewrite: new ops, and what they replace.

#include "Driver/Interpreter.h"
#include "Loading/Checks.h"
#include "Support/Definitions.h"
#include "Support/Show.h"
#include "Terms/Probe.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Dominance.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

using namespace mlir;
using namespace refold;

void Interpreter::planAttributes(const Step &step, Node &node) {
  const int *inputs = step.inputs.data() + step.creation.operandCount;
  size_t count = step.keys.size();
  NamedAttribute *attributes = call.reserve<NamedAttribute>(count);
  for (size_t i = 0; i < count; ++i)
    new (attributes + i)
        NamedAttribute(step.keys[i], slots[inputs[i]].attribute());
  node.attributes = {attributes, count};
}

void Interpreter::planAttributesAndParts(const Step &step, Node &node) {
  ArrayRef<int> inputs =
      ArrayRef(step.inputs).drop_front(step.creation.operandCount);
  SmallVector<NamedAttribute, 8> attributes;
  SmallVector<PlannedRegion, 2> regions;
  Operation *original = nullptr;
  for (StringAttr key : step.keys) {
    const Slot &part = slots[inputs.consume_front()];
    if (part.size == Slot::RegionPart)
      regions.push_back(*static_cast<const PlannedRegion *>(part.data));
    else if (part.size == Slot::OriginalPart)
      original = part.op();
    else
      attributes.emplace_back(key, part.attribute());
  }
  auto addSegments = [&](StringRef key, ArrayRef<int> groups) {
    SmallVector<int32_t> sizes;
    for (int group : groups)
      sizes.push_back(static_cast<int32_t>(slots[group].size));
    attributes.emplace_back(key,
                            DenseI32ArrayAttr::get(call.getContext(), sizes));
  };
  if (step.creation.hasOperandSegments)
    addSegments(operandSegments,
                ArrayRef(step.inputs).take_front(step.creation.operandCount));
  if (step.creation.hasResultSegments)
    addSegments(resultSegments, inputs);

  if (original) {
    if (node.name.empty())
      node.name = original->getName().getStringRef();
    if (node.name == original->getName().getStringRef())
      node.original = original;
    for (NamedAttribute inherited : original->getAttrDictionary())
      if (!impl::findAttrUnsorted(attributes.begin(), attributes.end(),
                                  inherited.getName())
               .second)
        attributes.push_back(inherited);
  }
  if (!attributes.empty())
    node.attributes = call.keep<NamedAttribute>(attributes);
  if (!regions.empty())
    node.regions = call.keep<PlannedRegion>(regions);
  for (const PlannedRegion &region : regions)
    node.follow(region.contents);
}

static bool takesMemref(const Planner &planner, const Node &node) {
  return llvm::any_of(node.operands, [&](Term operand) {
    return isa<BaseMemRefType>(planner.typeOf(operand));
  });
}

void Interpreter::takeTurn(Node &node, Effects effects) {
  auto stated = static_cast<int>(running - steps);
  if (call.effectCount == 0)
    hasEffect.assign(done.size(), 0);
  auto noteEffect = [&](int slot) {
    if (effects != Effects::None)
      StepSet::set(hasEffect, slot);
  };
  noteEffect(stated);
  SmallVector<Turn::Level> path = {{stated, stated, 0}};
  for (auto [binder, round] : llvm::reverse(bindings)) {
    auto slot = static_cast<int>(binder - steps);
    if (binder->scope.contains(stated))
      stated = slot;
    else if (!binder->ownEffects.contains(stated))
      continue;
    noteEffect(stated);
    path.push_back({slot, stated, round});
  }
  std::reverse(path.begin(), path.end());
  node.turn =
      call.keep<Turn>(Turn{call.keep<Turn::Level>(path), effects}).data();
  node.effects = std::max(node.effects, effects);
  ++call.effectCount;
  call.writeCount += effects == Effects::Writes;
}

void Interpreter::orderEffects(const Step &step, Node &node) {
  bool isOnMemory = takesMemref(call, node);
  running = &step;
  std::optional<OperationName> name = node.knownName;
  bool hasBody =
      !node.regions.empty() || (name && !hasNoDefinition(*name) &&
                                !name->hasTrait<OpTrait::ZeroRegions>());
  if (hasBody && !isOnMemory) {
    if (call.effectCount != 0)
      takeTurn(node, Effects::None);
    return;
  }
  Effects effects = knownEffects.of(call, node, isOnMemory);
  if (effects != Effects::None)
    takeTurn(node, effects);
}

bool Interpreter::lookUpComputed(Attribute name) {
  auto &[op, isPure] = recentName;
  if (op && op->getIdentifier() == name)
    return true;
  auto text = dyn_cast<StringAttr>(name);
  if (!text || text.empty())
    return call.fail(refold::detail::describeMismatch(name, "an op's name"));
  op = OperationName(text, call.getContext());
  isPure = op->hasTrait<OpTrait::AlwaysSpeculatableImplTrait>();
  return true;
}

Slot Interpreter::create(const Step &step) {
  const Step::Creation &creation = step.creation;
  ArrayRef<int> inputs = step.inputs;
  ArrayRef<int> operands = inputs.take_front(creation.operandCount);
  inputs = inputs.drop_front(operands.size() + step.keys.size());
  Attribute name = creation.hasComputedName
                       ? slots[inputs.consume_front()].attribute()
                       : Attribute();
  Node *node = call.planInPlace(Node::Form::Op, join<Type>(inputs),
                                join<Term>(operands));
  node->source = &step;
  node->knownName = step.name;
  bool isPure = creation.isPure;
  if (name && lookUpComputed(name))
    std::tie(node->knownName, isPure) = recentName;
  if (node->knownName)
    node->name = node->knownName->getStringRef();
  if (creation.hasParts || creation.hasOperandSegments ||
      creation.hasResultSegments)
    planAttributesAndParts(step, *node);
  else
    planAttributes(step, *node);

  if (node->name.empty()) {
    call.fail("a new op needs a name, or `Like` another");
  } else if (creation.infersTypes && step.name && !node->operands.empty() &&
             step.name->hasTrait<OpTrait::SameOperandsAndResultType>() &&
             step.name->hasTrait<OpTrait::OneResult>()) {
    node->types = call.keep<Type>(call.typeOf(node->operands[0]));
  } else if (creation.infersTypes) {
    SmallVector<Type> types;
    if (std::string why = inferResultTypes(call, *node, types); !why.empty())
      call.fail("the new '" + node->name + "' " + why);
    node->types = call.keep<Type>(types);
  }

  if (!isPure && !call.stopped())
    orderEffects(step, *node);
  if (creation.isStatement == Step::Creation::Always ||
      (creation.isStatement == Step::Creation::OnMemory &&
       takesMemref(call, *node)))
    call.statements.push_back(Term::effectOf(node));
  return {Slot::PlannedOp, node};
}

Slot Interpreter::state(const Step &step) {
  for (Term term : input(step).terms())
    if (Node *node = term.getNode();
        node && (node->form == Node::Form::Sequence ||
                 (node->form == Node::Form::Op &&
                  (term.isEffect() || !node->regions.empty() ||
                   takesMemref(call, *node)))))
      call.statements.push_back(Term::effectOf(node));
  return {};
}

Slot Interpreter::replace(const Step &step) {
  Operation *op = input(step).op();
  if (input(step).size == Slot::PlannedOp) {
    call.fail("only a matched op can be replaced or erased");
    return {};
  }
  if (op == slots[0].op())
    op = anchor;
  else if (isa_and_nonnull<vector::MaskOp>(op->getParentOp()))
    call.decline("an op other than the root is masked");
  if (llvm::any_of(planned, [&](const PlannedReplacement &other) {
        return other.op == op;
      }))
    call.decline("one op matches twice, and would be replaced twice");
  planned.insert(op == anchor ? planned.begin() : planned.end(),
                 {&step, op, join<Term>(ArrayRef(step.inputs).drop_front())});
  return {};
}

/// New ops must come before every op whose results they stand in for.
void Interpreter::choosePlace() {
  place = anchor;
  if (planned.size() == 1 && planned[0].op == anchor)
    return;
  call.sight = Call::Sight::Users;
  DominanceInfo dominance;
  auto comesFirst = [&](Operation *a, Operation *b) {
    return a == b || dominance.properlyDominates(a, b, /*enclosingOpOk=*/false);
  };
  for (const PlannedReplacement &other : planned) {
    if (other.terms.empty() || comesFirst(place, other.op))
      continue;
    if (!comesFirst(other.op, place))
      call.decline("none of the ops that are replaced comes before all others");
    place = other.op;
  }
}

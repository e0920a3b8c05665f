// The step for an `op<>` that is built.

#include "Loading/Format.h"
#include "Loading/Translator.h"

#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

using namespace mlir;
using namespace refold;

/// Gives an `op<>` without a name one that the rule computes.
static constexpr StringLiteral nameKey = "refold.name";

/// Whether `value` is a region or the like, and no attribute.
static bool isOpPart(Value value, const NativeTable &natives) {
  Operation *op = value.getDefiningOp();
  while (calleeOf(op) == afterCallName)
    op = op->getOperands().back().getDefiningOp();
  const Native *native = nativeCalledBy(op, natives);
  return native && native->givesOpPart;
}

LogicalResult Translator::describeOp(pdl::OperationOp op, ValueRange operands,
                                     Step &step) {
  FailureOr<OperationName> name =
      resolveOp(*op.getOpName(), op.getContext(), errorAt(op));
  if (failed(name))
    return failure();
  step.name = *name;
  bool hasParts = step.creation.hasParts, statesSegments = false;
  for (auto [key, value] :
       llvm::zip(op.getAttributeValueNames().getAsRange<StringAttr>(),
                 op.getAttributeValues())) {
    statesSegments |= key == operandSegments;
    if (!isOpPart(value, natives) &&
        failed(checkAttributeName(*name, key, errorAt(op))))
      return failure();
  }
  if (name->hasTrait<OpTrait::IsTerminator>() && !isPlanned(op))
    return errorAt(op)()
           << "'" << *name
           << "' is a terminator; give `New(op<...>)` to a `Region`";

  unsigned segments = countSegments(*name, operandSegments);
  step.creation.hasOperandSegments = segments == operands.size() && segments;
  if (segments && !step.creation.hasOperandSegments && !statesSegments &&
      !(hasParts && operands.size() == 1))
    return errorAt(op)() << "'" << *name << "' takes " << segments
                         << " operand groups; pass `()` or `Empty()` for an "
                            "empty one";
  step.creation.hasOperandSegments &= !statesSegments;
  step.creation.hasResultSegments =
      !op.getTypeValues().empty() &&
      countSegments(*name, resultSegments) == op.getTypeValues().size();

  step.creation.isPure = name->hasTrait<OpTrait::AlwaysSpeculatableImplTrait>();
  // What may have an effect stays where the rewrite states it.
  if (isPlanned(op))
    step.creation.isStatement = Step::Creation::Never;
  else if (op->use_empty() ||
           !name->hasInterface<ConditionallySpeculatable>() ||
           (hasParts && !name->hasTrait<OpTrait::ZeroRegions>()))
    step.creation.isStatement = Step::Creation::Always;
  else if (!name->hasTrait<OpTrait::AlwaysSpeculatableImplTrait>())
    step.creation.isStatement = Step::Creation::OnMemory;
  return success();
}

/// For an op whose result types the rule leaves open.
LogicalResult Translator::chooseResultTypes(pdl::OperationOp op, Step &step) {
  if (step.name && step.name->hasTrait<OpTrait::ZeroResults>())
    return success();
  for (Operation *user : op->getUsers()) {
    auto replacement = dyn_cast<pdl::ReplaceOp>(user);
    if (!replacement || replacement.getReplOperation() != op)
      continue;
    std::optional<SmallVector<int>> old = slotsOf(replacement.getOpValue(), op);
    if (!old)
      return failure();
    add(Code::ResultTypes, op, *old);
    step.inputs.push_back(lastSlot());
    return success();
  }
  // Only `-> ()` leaves the list of a planned op empty.
  if (!step.name && op.getTypeValues().empty())
    return success();
  step.creation.infersTypes =
      !step.name || (step.name->hasInterface<InferTypeOpInterface>() &&
                     step.name->hasTrait<OpTrait::ZeroRegions>());
  // PDL cannot tell `-> ()` from no list at all.
  bool mayHaveNone = op.getTypeValues().empty() && step.name &&
                     (op->use_empty() || isPlanned(op)) &&
                     !step.name->hasTrait<OpTrait::OneResult>();
  if (step.creation.infersTypes || mayHaveNone)
    return success();
  return errorAt(op)() << "give the new '" << *step.name
                       << "' its result types: `op<...>(...) -> (type)`";
}

LogicalResult Translator::create(pdl::OperationOp op) {
  ValueRange operands = op.getOperandValues(), types = op.getTypeValues();
  if (isElided(operands) && !slots.contains(operands[0]))
    operands = {};
  Step step{Code::Create, Place(op.getLoc())};
  SmallVector<Value> attributes, name;
  for (auto [key, value] :
       llvm::zip(op.getAttributeValueNames().getAsRange<StringAttr>(),
                 op.getAttributeValues())) {
    bool isPart = isOpPart(value, natives);
    step.creation.hasParts |= isPart;
    if (key == nameKey && !op.getOpName() && !isPart) {
      name = {value};
      continue;
    }
    step.keys.push_back(key);
    attributes.push_back(value);
  }
  step.creation.hasComputedName = !name.empty();
  step.creation.operandCount = operands.size();
  if (op.getOpName() && failed(describeOp(op, operands, step)))
    return failure();
  for (ValueRange part : {operands, ValueRange(attributes), ValueRange(name)}) {
    std::optional<SmallVector<int>> inputs = slotsOf(part, op);
    if (!inputs)
      return failure();
    step.inputs.append(*inputs);
  }

  auto isOpen = [&](Value type) { return !findSlot(type); };
  if (types.empty() || llvm::any_of(types, isOpen)) {
    if (failed(chooseResultTypes(op, step)))
      return failure();
  } else {
    for (Value type : types)
      step.inputs.push_back(slots[type]);
  }
  bool isStatement = step.creation.isStatement == Step::Creation::Always;
  program.steps.push_back(std::move(step));
  int slot = slots[op] = lastSlot();
  if (isStatement)
    demanded.push_back(slot);

  for (auto [index, type] : llvm::enumerate(types)) {
    if (!isOpen(type))
      continue;
    add(Code::ResultTypes, op, slot).group = groupAt(types, index);
    slots[type] = lastSlot();
  }
  return success();
}

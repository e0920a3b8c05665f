// The steps that build a replacement, and the checks that it can be used.

#include "Driver/Interpreter.h"
#include "Natives/Table.h"
#include "Pipeline/AliasFolds.h"
#include "Pipeline/FaultyFolds.h"
#include "Pipeline/LateReads.h"
#include "Pipeline/Lifetimes.h"
#include "Pipeline/PartialTransfers.h"
#include "Pipeline/Vectorizer.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/RegionKindInterface.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"

using namespace mlir;
using namespace refold;

static LogicalResult inferTypes(OperationName name, Location location,
                                ValueRange operands,
                                ArrayRef<NamedAttribute> attributes,
                                SmallVectorImpl<Type> &types) {
  // Inference reads attributes as properties, which only an op can hold.
  OperationState state(location, name);
  state.addAttributes(attributes);
  OwningOpRef<Operation *> probe = Operation::create(state);
  return name.getInterface<InferTypeOpInterface>()->inferReturnTypes(
      location.getContext(), std::nullopt, operands,
      probe.get()->getRawDictionaryAttrs(), probe.get()->getPropertiesStorage(),
      {}, types);
}

Slot Interpreter::create(const Step &step) {
  ArrayRef<unsigned> inputs = step.inputs;
  ArrayRef<unsigned> groups = inputs.take_front(step.operandCount);
  SmallVector<Value> operands = builder.build(join(groups, false).terms());
  inputs = inputs.drop_front(groups.size());

  SmallVector<NamedAttribute> attributes;
  for (Attribute name : cast<ArrayAttr>(step.constant))
    attributes.emplace_back(cast<StringAttr>(name),
                            slots[inputs.consume_front()].attribute());
  if (step.group.bySegments) {
    SmallVector<int32_t> sizes;
    for (unsigned group : groups)
      sizes.push_back(static_cast<int32_t>(slots[group].size));
    attributes.emplace_back("operandSegmentSizes",
                            DenseI32ArrayAttr::get(call.getContext(), sizes));
  }

  SmallVector<Type> types(join(inputs, true).types());
  if (step.infersTypes && !call.stopped() &&
      failed(inferTypes(*step.name, anchor->getLoc(), operands, attributes,
                        types)))
    call.fail("the new '" + show(*step.name) +
              "' lacks an operand or attribute that its type depends on");
  return builder.create(*step.name, operands, types, attributes);
}

Slot Interpreter::replace(const Step &step) {
  replacement = builder.build(join(step.inputs, false).terms());
  if (call.stopped())
    return {};
  auto fail = [&](const Twine &why) {
    call.fail(why);
    return Slot();
  };
  if (anchor->hasTrait<OpTrait::IsTerminator>() ||
      isa<SymbolOpInterface>(anchor))
    return fail("a terminator or a symbol cannot be replaced or erased");
  if (step.inputs.empty() && !anchor->use_empty())
    return fail("the op cannot be erased, because its results are used");
  if (!step.inputs.empty() && !llvm::equal(ValueRange(replacement).getTypes(),
                                           anchor->getResultTypes()))
    return fail("the replacement has the types (" +
                showTypes(ValueRange(replacement)) + ") but the op has (" +
                showTypes(anchor->getResultTypes()) + ")");

  auto goesWithRoot = [&](Value value) {
    Operation *op = value.getDefiningOp();
    if (anchor->getNumRegions() == 0)
      return op == anchor;
    return anchor->isAncestor(op ? op : value.getParentBlock()->getParentOp());
  };
  auto usesRoot = [&](Operation *op) {
    return llvm::any_of(op->getOperands(), goesWithRoot);
  };
  // Most roots have one user, which is far quicker to look at than all new ops.
  bool hasOnlyOldUser =
      anchor->getNumRegions() == 0 && anchor->hasOneUse() &&
      !llvm::is_contained(builder.getCreated(), *anchor->user_begin());
  if (llvm::any_of(replacement, goesWithRoot) ||
      (!hasOnlyOldUser && llvm::any_of(builder.getCreated(), usesRoot))) {
    // In a graph region, the root's own operands may lead back to it.
    call.stop(mayBeGraphRegion(*anchor->getParentRegion())
                  ? Call::Status::Declined
                  : Call::Status::Failed,
              "the replacement uses a value of the op that it replaces");
    return {};
  }
  checkAgainstLaterPasses();
  return {};
}

/// An equal value is not enough: the verifier, the vectorizer and bufferization
/// each ask more of it.
void Interpreter::checkAgainstLaterPasses() {
  for (auto [from, to] : llvm::zip(anchor->getResults(), replacement)) {
    if (isMisreadInPlaceOf(from, to, survey.callers)) {
      // Stock MLIR could no longer drop a write of what was read.
      if (survey.weighsCost && isa<vector::TransferReadOp>(slots[0].op()))
        call.decline("cost: the vector would have to be disguised");
      else
        to = builder.disguise(to);
    }
    if (call.stopped())
      return;
    if (!affineOperands.stayValid(from, to))
      call.decline("an affine op could not take the new index");
  }
  if (builder.hasClones() &&
      !llvm::all_of(builder.getCreated(), isValidIfAffine))
    call.decline("an affine op of the region would not be valid here");
  if (call.stopped())
    return;
  BuiltRewrite rewrite = getRewrite();
  StringRef objection = vectorizerObjectionTo(rewrite, builder.hasClones());
  if (survey.callers.isAmidShapeCalls(anchor) && rewrite.lowersShapeOp())
    objection = "a shape crosses a call; stock MLIR can inline and fold it "
                "only as it is";
  if (objection.empty() && survey.weighsCost && turnsLoadIntoGather(rewrite))
    objection = "cost: the vectorizer would gather where it now loads";
  if (objection.empty())
    objection = aliasFoldObjectionTo(rewrite, survey);
  if (objection.empty())
    objection = partialTransferObjectionTo(rewrite, survey);
  if (objection.empty())
    objection = lateReadObjectionTo(rewrite, survey);
  if (objection.empty())
    objection = lifetimeObjectionTo(rewrite, survey);
  if (!objection.empty())
    call.decline(objection);
}

Interpreter::Outcome Interpreter::build() {
  builder.begin(anchor);
  call.builder = &builder;
  Outcome outcome = run(rule->rewrite);
  if (outcome != Outcome::Applies)
    builder.rollBack();
  return outcome;
}

// The steps that find the ops of a pattern, from its root outwards.

#include "Loading/Format.h"
#include "Loading/Translator.h"
#include "Support/Definitions.h"

#include "llvm/ADT/SmallVectorExtras.h"

using namespace mlir;
using namespace refold;

bool refold::isElided(ValueRange groups) {
  return groups.size() == 1 && groups[0].hasOneUse() &&
         isa<pdl::OperandsOp, pdl::TypesOp>(groups[0].getDefiningOp()) &&
         groups[0].getDefiningOp()->getNumOperands() == 0;
}

Step::Group refold::groupAt(ArrayRef<bool> areRanges, unsigned index) {
  auto count = [](ArrayRef<bool> flags) {
    return static_cast<unsigned>(llvm::count(flags, true));
  };
  return {index, static_cast<unsigned>(areRanges.size()), count(areRanges),
          count(areRanges.take_front(index)), areRanges[index]};
}

Step::Group refold::groupAt(ValueRange groups, unsigned index) {
  return groupAt(
      llvm::map_to_vector(groups.getTypes(), llvm::IsaPred<pdl::RangeType>),
      index);
}

bool Translator::commutes(pdl::OperationOp op) const {
  return isUsedAs(op, [](const Native &native, unsigned) {
    return native.role == Native::Role::Commute;
  });
}

std::optional<OperationName>
Translator::firstProducerOf(pdl::OperationOp op) const {
  if (op.getOperandValues().empty() || commutes(op))
    return std::nullopt;
  auto first = op.getOperandValues()[0].getDefiningOp<pdl::ResultOp>();
  auto producer = first ? slots.find(first.getParent()) : slots.end();
  return producer == slots.end() ? std::nullopt
                                 : program.steps[producer->second].name;
}

void Translator::compare(Value value, int slot, Operation *source) {
  Step step{Code::Equal, Place(source->getLoc()), kindOf(value)};
  step.inputs = {slot};
  step.subject = program.steps[slot].subject;
  if (std::optional<int> wanted = findSlot(value)) {
    step.inputs.push_back(*wanted);
    program.steps.push_back(std::move(step));
  } else {
    postponed.emplace_back(value, std::move(step));
  }
}

/// Makes the pattern's `value` stand for what step `slot` found in the IR.
LogicalResult Translator::bind(Value value, int slot) {
  Operation *op = value.getDefiningOp();
  std::string subject = program.steps[slot].subject;
  if (!slots.contains(value) && isa<pdl::ResultOp, pdl::ResultsOp>(op)) {
    auto producer = op->getOperand(0).getDefiningOp<pdl::OperationOp>();
    if (!producer || isPlanned(producer))
      return errorAt(op)() << "only matched ops can be producers of one";
    if (!slots.contains(producer)) {
      add(Code::Producer, producer, slot).subject = subject;
      if (failed(matchOp(producer, lastSlot())))
        return failure();
    }
    if (failed(evaluateResults(op)))
      return failure();
  }
  if (slots.contains(value) || constantOf(op) || !calleeOf(op).empty()) {
    compare(value, slot, op);
    return success();
  }
  slots[value] = slot;
  if (op->getNumOperands() == 0)
    return success();
  add(isa<pdl::AttributeOp>(op) ? Code::TypeOfAttribute : Code::TypeOfValues,
      op, slot)
      .subject = "the type of " + subject;
  return bind(op->getOperand(0), lastSlot());
}

LogicalResult Translator::matchGroups(pdl::OperationOp op, int slot, Code code,
                                      StringRef of) {
  bool areOperands = code == Code::Operands;
  ValueRange groups = areOperands ? op.getOperandValues() : op.getTypeValues();
  StringRef noun = areOperands ? "operand" : "result type";
  SmallVector<int> inputs = {slot};
  if (areOperands && commutes(op)) {
    if (groups.size() != 2 || groupAt(groups, 0).ranges != 0)
      return errorAt(op)() << "an op that is matched in either order needs two "
                              "single operands";
    add(Code::Order, op);
    inputs.push_back(lastSlot());
  }
  if (isElided(groups))
    return success();
  if (groups.empty()) {
    add(code, op, slot).group = {0, 0, 0, 0, false};
    return success();
  }

  // As in stock PDL, single values count one by one unless ODS says otherwise.
  std::optional<OperationName> name = program.steps[slot].name;
  unsigned ranges = groupAt(groups, 0).ranges;
  bool isDeclared = op->hasAttr(byGroupsAttrName);
  unsigned segments = name ? countSegments(*name, areOperands ? operandSegments
                                                              : resultSegments)
                           : 0;
  bool bySegments =
      (segments == groups.size() && (ranges != 0 || isDeclared)) ||
      (ranges > 1 && name && hasNoDefinition(*name));
  if (ranges > 1 && !bySegments && (segments || !isDeclared)) {
    InFlightDiagnostic error = errorAt(op)();
    error << "several ranges leave it open where one ends; list one range, or ";
    if (segments)
      return error << "all " << segments << " groups";
    return error << "include the op's .td file";
  }
  for (auto [index, group] : llvm::enumerate(groups)) {
    Step &step = add(code, op, inputs);
    step.kind = kindOf(group);
    step.group = groupAt(groups, index);
    step.group.bySegments = bySegments;
    step.subject = (noun + " " + Twine(index) + of).str();
    if (failed(bind(group, lastSlot())))
      return failure();
  }
  return success();
}

LogicalResult Translator::matchOp(pdl::OperationOp op, int slot) {
  slots[op] = slot;
  if (std::optional<StringRef> spelling = op.getOpName()) {
    FailureOr<OperationName> name =
        resolveOp(*spelling, op.getContext(), errorAt(op));
    if (failed(name))
      return failure();
    for (StringAttr key : op.getAttributeValueNames().getAsRange<StringAttr>())
      if (failed(checkAttributeName(*name, key, errorAt(op))))
        return failure();
    program.steps[slot].name = *name;
  }
  std::string of =
      slot == 0 ? "" : (" of `" + op.getOpName().value_or("op") + "`").str();
  if (failed(matchGroups(op, slot, Code::Operands, of)))
    return failure();
  for (auto [name, value] :
       llvm::zip(op.getAttributeValueNames(), op.getAttributeValues())) {
    Step &step = add(Code::Attribute, op, slot);
    step.keys = {cast<StringAttr>(name)};
    step.subject =
        ("attribute `" + cast<StringAttr>(name).getValue() + "`" + of).str();
    if (failed(bind(value, lastSlot())))
      return failure();
  }
  return matchGroups(op, slot, Code::ResultTypes, of);
}

/// For a call that says which value an op computes.
LogicalResult Translator::matchDefiner(Operation *call) {
  auto op = call->getOperand(0).getDefiningOp<pdl::OperationOp>();
  std::optional<SmallVector<int>> value = slotsOf(call->getOperand(1), call);
  if (!value)
    return failure();
  add(Code::Definer, call, *value).subject = "the value";
  int first = lastSlot();
  if (failed(matchOp(op, first)))
    return failure();
  if (call->getNumResults() == 0) {
    llvm::append_range(demanded, llvm::seq(first, lastSlot() + 1));
    return success();
  }
  add(Code::After, call, llvm::to_vector(llvm::seq(first, lastSlot() + 1)));
  slots[call->getResult(0)] = lastSlot();
  return success();
}

/// Finds the ops that the root does not lead to among the users of values that
/// are matched already.
LogicalResult Translator::matchUsers(Block &body) {
  auto isKnown = [&](Value operand) {
    Operation *op = operand.getDefiningOp();
    return slots.contains(operand) || (isa<pdl::ResultOp, pdl::ResultsOp>(op) &&
                                       slots.contains(op->getOperand(0)));
  };
  auto feedsOnlyNewOps = [&](Operation *result) {
    return isa<pdl::ResultOp, pdl::ResultsOp>(result) &&
           llvm::all_of(result->getUsers(),
                        [&](Operation *user) { return isPlanned(user); });
  };
  // Those that wait for `matchDefiner`, and all that leads to them.
  llvm::SmallPtrSet<Operation *, 8> defined;
  for (Operation &op : llvm::reverse(body))
    if (isa<pdl::OperationOp, pdl::ResultOp, pdl::ResultsOp>(op) &&
        (isUsedAs(&op,
                  [](const Native &native, unsigned position) {
                    return native.role == Native::Role::Define && position == 0;
                  }) ||
         llvm::any_of(op.getUsers(),
                      [&](Operation *user) { return defined.contains(user); })))
      defined.insert(&op);
  SmallVector<pdl::OperationOp> left(body.getOps<pdl::OperationOp>());
  while (true) {
    llvm::erase_if(left, [&](pdl::OperationOp op) {
      return slots.contains(op) || isPlanned(op) || defined.contains(op);
    });
    if (left.empty())
      return success();
    auto *next = llvm::find_if(left, [&](pdl::OperationOp op) {
      return llvm::any_of(op.getOperandValues(), isKnown);
    });
    pdl::OperationOp user = next == left.end() ? left.front() : *next;
    if (!user->use_empty() && llvm::all_of(user->getUsers(), feedsOnlyNewOps))
      return errorAt(user)() << "this op would be searched for, not built; put "
                                "it into a `New(...)` of its own";
    if (next == left.end())
      return errorAt(user)() << "this op shares no value with the ops that are "
                                "matched; to build it, write `New(op<...>)`";
    // An empty range has no users to search.
    SmallVector<Value> known =
        llvm::filter_to_vector(user.getOperandValues(), isKnown);
    auto *single = llvm::find_if(
        known, [](Value value) { return kindOf(value) == Kind::Value; });
    Value shared = single == known.end() ? known.front() : *single;
    if (failed(evaluate(shared.getDefiningOp())))
      return failure();
    add(Code::User, user, slots[shared]);
    if (failed(matchOp(user, lastSlot())))
      return failure();
  }
}

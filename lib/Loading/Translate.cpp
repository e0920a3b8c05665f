// The order of translation, and the steps for calls.

#include "Loading/Format.h"
#include "Loading/Translator.h"
#include "Natives/Table.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace refold;

Step &Translator::add(Code code, Operation *source, ArrayRef<int> inputs) {
  Step &step = program.steps.emplace_back(Step{code, Place(source->getLoc())});
  step.inputs.assign(inputs.begin(), inputs.end());
  return step;
}

int Translator::addConstant(Kind kind, Slot content) {
  constants.emplace_back(kind, content);
  return -static_cast<int>(constants.size());
}

/// Most constants were needed only to fold others.
void Translator::keepUsedConstants() {
  SmallVector<int> renumbered(constants.size());
  for (Step &step : program.steps) {
    for (int &input : step.inputs) {
      if (input >= 0)
        continue;
      auto [kind, content] = constants[-input - 1];
      int &slot = renumbered[-input - 1];
      if (slot == 0) {
        program.constantKinds.push_back(kind);
        program.constants.push_back(content);
        slot = -static_cast<int>(program.constants.size());
      }
      input = slot;
    }
  }
  std::reverse(program.constants.begin(), program.constants.end());
  std::reverse(program.constantKinds.begin(), program.constantKinds.end());
}

std::optional<int> Translator::findSlot(Value value) {
  if (auto found = slots.find(value); found != slots.end())
    return found->second;
  Attribute constant = constantOf(value.getDefiningOp());
  if (!constant)
    return std::nullopt;
  Slot content = constant;
  if (kindOf(value) == Kind::Type)
    content = Types(cast<TypeAttr>(constant).getValue()).copy(program.storage);
  return slots[value] = addConstant(kindOf(value), content);
}

std::optional<SmallVector<int>> Translator::slotsOf(ValueRange values,
                                                    Operation *user) {
  SmallVector<int> found;
  for (Value value : values) {
    std::optional<int> slot = findSlot(value);
    if (!slot) {
      errorAt(user)() << "this uses a variable that no matched op binds";
      return std::nullopt;
    }
    found.push_back(*slot);
  }
  return found;
}

bool Translator::isUsedAs(
    Operation *op, function_ref<bool(const Native &, unsigned)> test) const {
  return llvm::any_of(op->getUses(), [&](OpOperand &use) {
    const Native *native = nativeCalledBy(use.getOwner(), natives);
    return native && use.getOperandNumber() < native->passing.size() &&
           test(*native, use.getOperandNumber());
  });
}

bool Translator::isPlanned(Operation *op) const {
  return isa<pdl::OperationOp>(op) &&
         isUsedAs(op, [](const Native &native, unsigned position) {
           return native.passing[position] == Native::Passing::NewOp;
         });
}

/// Every number in a rule comes from such a call, so it is made only once.
bool Translator::foldLiteral(Operation *op, const Native &native,
                             ArrayRef<int> inputs) {
  if (native.role != Native::Role::Literal ||
      llvm::any_of(inputs, [](int slot) { return slot >= 0; }))
    return false;
  SmallVector<Slot> arguments;
  for (int slot : inputs)
    arguments.push_back(constants[-slot - 1].second);
  scratch.reset(nullptr);
  scratch.status = Call::Status::Ok;
  Terms terms =
      native
          .function(scratch, arguments.data(),
                    llvm::to_vector(llvm::seq(static_cast<int>(inputs.size())))
                        .data())
          .terms();
  if (!scratch.stopped())
    slots[op->getResult(0)] =
        addConstant(Kind::ValueRange, terms.copy(program.storage));
  return !scratch.stopped();
}

/// The variant of `native` for the keyword that `call` gives it, or -1.
static int variantFor(const Native &native, Operation *call) {
  if (native.variants.empty())
    return -1;
  size_t position = llvm::find(native.passing, Native::Passing::Keyword) -
                    native.passing.begin();
  auto keyword = dyn_cast_or_null<StringAttr>(
      constantOf(call->getOperand(position).getDefiningOp()));
  for (auto [number, variant] : llvm::enumerate(native.variants))
    if (keyword && keyword == variant.keyword)
      return static_cast<int>(number);
  return -1;
}

LogicalResult Translator::evaluateCall(Operation *op) {
  StringRef name = calleeOf(op);
  bool isNegated = isNegatedCall(op);
  const Native *native = nullptr;
  if (name != afterCallName) {
    native = resolveCall(op, name, natives, errorAt(op));
    if (!native)
      return failure();
    if (isNegated &&
        llvm::is_contained({Native::Role::Define, Native::Role::Commute},
                           native->role))
      return errorAt(op)() << "'" << name
                           << "' is part of the match, and has no opposite";
    if (native->role == Native::Role::Define &&
        !slots.contains(op->getOperand(0)))
      return matchDefiner(op);
  }
  std::optional<SmallVector<int>> inputs = slotsOf(op->getOperands(), op);
  if (!inputs)
    return failure();
  if (!native) {
    if (op->getNumResults() == 0) {
      for (auto [value, slot] : llvm::zip_equal(op->getOperands(), *inputs)) {
        bool isStated =
            isa<pdl::RewriteOp>(op->getParentOp()) &&
            llvm::is_contained({Kind::Value, Kind::ValueRange}, kindOf(value));
        if (isStated)
          add(Code::State, op, slot);
        demanded.push_back(isStated ? lastSlot() : slot);
      }
      return success();
    }
    if (inputs->size() != 1)
      add(Code::After, op, *inputs);
    slots[op->getResult(0)] =
        inputs->size() == 1 ? inputs->front() : lastSlot();
    return success();
  }

  if (isNegated && native->result)
    return errorAt(op)() << "`not` applies to a guard, but '" << name
                         << "' gives a result; write `not Holds(...)`";
  if (native->role == Native::Role::Setting)
    if (auto setting = dyn_cast_or_null<StringAttr>(
            constantOf(op->getOperand(0).getDefiningOp())))
      rule.settings += (rule.settings.empty() ? "" : " ") + setting.str();
  if (foldLiteral(op, *native, *inputs))
    return success();
  Code code =
      native->role == Native::Role::Variable ? Code::Variable : Code::Call;
  if (llvm::is_contained(native->passing, Native::Passing::Placeholders))
    code = Code::Binder;
  Step &step = add(code, op, *inputs);
  step.native = native;
  step.variant = variantFor(*native, op);
  step.isNegated = isNegated;
  program.handlesMask |=
      native->role == Native::Role::Unmask && op->getOperand(0) == root;
  if (op->getNumResults() == 0)
    demanded.push_back(lastSlot());
  else
    slots[op->getResult(0)] = lastSlot();
  return success();
}

LogicalResult Translator::evaluateResults(Operation *op) {
  std::optional<SmallVector<int>> parent = slotsOf(op->getOperands(), op);
  if (!parent)
    return failure();
  auto single = dyn_cast<pdl::ResultOp>(op);
  std::optional<unsigned> index =
      single ? single.getIndex() : cast<pdl::ResultsOp>(op).getIndex();
  Step &step = add(Code::Results, op, *parent);
  step.kind = kindOf(op->getResult(0));
  slots[op->getResult(0)] = lastSlot();
  if (!index)
    return success();

  auto owner = op->getOperand(0).getDefiningOp<pdl::OperationOp>();
  auto declared =
      owner && !single
          ? owner->getAttrOfType<DenseBoolArrayAttr>(resultGroupsAttrName)
          : nullptr;
  if (declared && *index < declared.size()) {
    step.group = groupAt(declared.asArrayRef(), *index);
    step.group.bySegments =
        OperationName(owner.getOpName().value_or(""), op->getContext())
            .hasTrait<OpTrait::AttrSizedResultSegments>();
    return success();
  }
  // With no definition, each result in front counts as a group of its own.
  bool isRange = step.kind == Kind::ValueRange;
  step.group = {*index, *index + (isRange ? 1 : 2), 1, 0, isRange};
  return success();
}

LogicalResult Translator::replace(Operation *op) {
  std::optional<SmallVector<int>> inputs = slotsOf(op->getOperands(), op);
  if (!inputs)
    return failure();
  if (inputs->front() < 0 ||
      program.steps[inputs->front()].code == Code::Create)
    return errorAt(op)() << "only a matched op can be replaced or erased";
  for (auto [value, slot] :
       llvm::drop_begin(llvm::zip_equal(op->getOperands(), *inputs))) {
    if (kindOf(value) == Kind::Op) {
      add(Code::Results, op, slot);
      slot = lastSlot();
    }
  }
  add(Code::Replace, op, *inputs);
  demanded.push_back(lastSlot());
  replacesSomething = true;
  return success();
}

LogicalResult Translator::evaluate(Operation *op) {
  if (op->getNumResults() && slots.contains(op->getResult(0)))
    return success();
  return llvm::TypeSwitch<Operation *, LogicalResult>(op)
      .Case<pdl::ApplyNativeConstraintOp, pdl::ApplyNativeRewriteOp>(
          [&](auto) { return evaluateCall(op); })
      .Case<pdl::ResultOp, pdl::ResultsOp>([&](auto) {
        // `matchDefiner` is yet to find an op that has no slot.
        return slots.contains(op->getOperand(0)) ? evaluateResults(op)
                                                 : success();
      })
      .Case([&](pdl::RangeOp range) {
        std::optional<SmallVector<int>> inputs = slotsOf(op->getOperands(), op);
        if (!inputs)
          return failure();
        add(Code::Join, op, *inputs).kind = kindOf(range);
        slots[range] = lastSlot();
        return success();
      })
      .Case([&](pdl::OperationOp created) {
        return isa<pdl::RewriteOp>(op->getParentOp()) || isPlanned(op)
                   ? create(created)
                   : success();
      })
      .Case<pdl::ReplaceOp, pdl::EraseOp>([&](auto) { return replace(op); })
      // Constants and variables get their slots from their users.
      .Default([](Operation *) { return success(); });
}

LogicalResult Translator::translate(pdl::PatternOp pattern) {
  pdl::RewriteOp rewrite = pattern.getRewriter();
  root = rewrite.getRoot();
  auto rootOp = root ? root.getDefiningOp<pdl::OperationOp>() : nullptr;
  if (!rootOp || rewrite.getBodyRegion().empty() || isPlanned(rootOp))
    return errorAt(pattern)() << "a rule needs a root op and a rewrite";
  Block &match = pattern.getBodyRegion().front();
  Block &actions = rewrite.getBodyRegion().front();
  // Steps are large, so moving them would be a good part of loading.
  size_t opCount =
      match.getOperations().size() + actions.getOperations().size();
  program.steps.reserve(opCount + 16);
  slots.reserve(opCount);

  add(Code::Root, rootOp);
  if (failed(matchOp(rootOp, /*slot=*/0)) || failed(matchUsers(match)))
    return failure();
  llvm::append_range(demanded, llvm::seq(1, lastSlot() + 1));
  rule.root = program.steps[0].name;
  rule.firstProducer = firstProducerOf(rootOp);

  for (Operation &op : match.without_terminator())
    if (failed(evaluate(&op)))
      return failure();
  for (auto &[value, step] : postponed) {
    std::optional<SmallVector<int>> wanted = slotsOf(value, pattern);
    if (!wanted)
      return failure();
    step.inputs.push_back(wanted->front());
    program.steps.push_back(std::move(step));
    demanded.push_back(lastSlot());
  }
  for (Operation &op : actions)
    if (failed(evaluate(&op)))
      return failure();
  if (!replacesSomething)
    return errorAt(rewrite)() << "the rewrite must replace or erase an op";

  keepUsedConstants();
  program.findPlainCalls();
  if (const Step *faulty = schedule(program, demanded))
    return rule.emitError(faulty->place.in(pattern.getContext()))
           << "this has over 1024 choices and loops within each other";
  return success();
}

FailureOr<RuleFile> refold::translateRules(ModuleOp module,
                                           const NativeTable &natives) {
  RuleFile rules;
  Call scratch(module.getContext());
  for (pdl::PatternOp pattern : module.getOps<pdl::PatternOp>()) {
    Rule &rule = rules.emplace_back(
        Rule{pattern.getSymNameAttr(),
             pattern->getAttrOfType<StringAttr>(equationAttrName),
             pattern.getLoc(), pattern.getBenefit()});
    auto program = std::make_shared<Program>();
    auto error = [&](Location where) { return rule.emitError(where); };
    if (failed(parseDeferredLiterals(pattern, error)) ||
        failed(Translator(rule, *program, natives, scratch).translate(pattern)))
      return failure();
    rule.program = std::move(program);
  }
  return rules;
}

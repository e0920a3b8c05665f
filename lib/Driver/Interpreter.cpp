// Which steps of a rule run: in order, on demand, and again after a choice.

#include "Driver/Interpreter.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace refold;
using Code = Step::Code;

Interpreter::Interpreter(MLIRContext *context, DictionaryAttr settings,
                         SharedValues &shared, const Callers &callers)
    : survey(callers), call(context), ranges(call),
      builder(call, shared, callers) {
  call.settings = settings;
  call.evaluator = this;
  call.ranges = &ranges;
  call.uses = &uses;
  auto flag = settings ? settings.getAs<IntegerAttr>("weigh_cost") : nullptr;
  survey.weighsCost = flag && !flag.getValue().isZero();
}

void Interpreter::forget(Operation *op) {
  uses.forget(op);
  ranges.forget(op);
  survey.forget(op);
}

void Interpreter::forgetAll() {
  uses.clear();
  ranges.clear();
  survey.clear();
  affineOperands = {};
}

Slot Interpreter::join(ArrayRef<int> inputs, bool ofTypes) {
  if (inputs.size() == 1)
    return slots[inputs[0]];
  SmallVector<Type> types;
  SmallVector<Term, 8> terms;
  for (int slot : inputs) {
    if (ofTypes)
      llvm::append_range(types, slots[slot].types());
    else
      llvm::append_range(terms, slots[slot].terms());
  }
  return ofTypes ? Slot(call.keep<Type>(types)) : Slot(call.keep<Term>(terms));
}

Slot Interpreter::invoke(const Step &step) {
  Slot result = step.native->function(call, slots, step.inputs.data());
  if (!step.isNegated || call.status == Call::Status::Failed)
    return result;
  if (std::exchange(call.status, Call::Status::Ok) == Call::Status::Ok)
    call.decline("it holds, and the rule wants it not to");
  lastStep = nullptr;
  return {};
}

/// What the native assigns, and all that follows from it, ends with the call.
Slot Interpreter::invokeBinder(const Step &step) {
  llvm::SaveAndRestore innermost(binder, &step);
  size_t before = saved.size();
  for (int slot : step.scope)
    if (stamps[slot] == epoch)
      saved.emplace_back(slots[slot], slot);
  Slot result = invoke(step);
  for (int slot : step.scope)
    stamps[slot] = 0;
  for (auto [content, slot] : llvm::drop_begin(saved, before)) {
    slots[slot] = content;
    stamps[slot] = epoch;
  }
  saved.truncate(before);
  return result;
}

Slot Interpreter::evaluateOther(const Step &step) {
  switch (step.code) {
  case Code::Variable: {
    Slot result = invoke(step);
    for (Term variable : result.terms())
      variable.getNode()->number = &step - steps;
    return result;
  }
  case Code::Binder:
    return invokeBinder(step);
  case Code::After:
    return slots[step.inputs.back()];
  case Code::Join:
    return join(step.inputs, step.kind == Kind::TypeRange);
  case Code::Create:
    return create(step);
  case Code::State:
    return state(step);
  case Code::Replace:
    return replace(step);
  case Code::Call:
    return invoke(step);
  default:
    return inspect(step);
  }
}

LLVM_ATTRIBUTE_ALWAYS_INLINE void Interpreter::execute(int slot) {
  const Step &step = steps[slot];
  // Most steps are plain calls, which are cheap beside the choice of the others.
  slots[slot] = step.code == Code::Call && !step.isNegated
                    ? step.native->function(call, slots, step.inputs.data())
                    : evaluateOther(step);
  stamps[slot] = epoch;
  if (LLVM_UNLIKELY(call.stopped()) && !lastStep)
    lastStep = &step;
}

void Interpreter::demand(int slot) {
  for (int needed : steps[slot].pending) {
    if (stamps[needed] == epoch)
      continue;
    demand(needed);
    if (call.stopped())
      return;
  }
  execute(slot);
}

Terms Interpreter::evaluate(Later argument) {
  if (argument.slot > 0 && stamps[argument.slot] != epoch && !call.stopped())
    demand(argument.slot);
  return call.stopped() ? Terms() : slots[argument.slot].terms();
}

void Interpreter::countRound() {
  constexpr size_t roundLimit = 1 << 24, byteLimit = size_t(1) << 31;
  if (++rounds > roundLimit || call.getBytesUsed() > byteLimit)
    call.fail("the rule takes over 16777216 rounds or 2 GiB for one op");
}

Terms Interpreter::evaluateAnew(Later argument) {
  countRound();
  for (int slot : llvm::drop_begin(binder->scope, binder->variableCount))
    stamps[slot] = 0;
  return evaluate(argument);
}

Placeholders Interpreter::placeholdersAt(int slot) {
  if (slot > 0 && steps[slot].code == Code::Variable)
    return {slot, std::nullopt};
  Terms variables = evaluate({slot});
  ArrayRef<int> own = ArrayRef(binder->scope).take_front(binder->variableCount);
  for (Term term : variables)
    if (!term.getNode() || term.getNode()->form != Node::Form::Variable ||
        !llvm::is_contained(own, term.getNode()->number))
      call.fail("expected a `Variable` that stands for nothing yet");
  return {slot, variables};
}

void Interpreter::assign(const Placeholders &placeholders, Terms values) {
  if (!placeholders.variables) {
    slots[placeholders.slot] = values;
    stamps[placeholders.slot] = epoch;
    return;
  }
  if (placeholders.variables->size() != values.size()) {
    call.fail("there are " + Twine(values.size()) + " values for " +
              Twine(placeholders.variables->size()) + " `Variable`s");
    return;
  }
  for (auto [variable, value] : llvm::zip_equal(*placeholders.variables, values)) {
    Slot &slot = slots[variable.getNode()->number];
    Terms before = slot.terms();
    slot = call.generate(before.size(), [&, &variable = variable,
                                         &value = value](size_t i) {
      return i == variable.getResultNumber() ? value : before[i];
    });
  }
}

/// Goes back to the last step that has another result to give, if there is one.
bool Interpreter::backtrack(size_t &position) {
  const std::vector<int> &order = rule->program->order;
  while (!choices.empty() && call.status == Call::Status::Declined) {
    Choice &choice = choices.back();
    int slot = choice.slot;
    if (steps[slot].code == Code::User ? !choice.nextUse
                                       : slots[slot].terms()[0].is(1)) {
      choices.pop_back();
      continue;
    }
    call.status = Call::Status::Ok;
    countRound();
    lastStep = nullptr;
    position = llvm::lower_bound(order, slot) - order.begin();
    matched.truncate(choice.matchedCount);
    planned.clear();
    call.statements.clear();
    std::fill_n(stamps.begin() + slot + 1, rule->program->steps.size() - slot - 1, 0);
    slots[slot] = steps[slot].code == Code::User ? nextUser(steps[slot], choice)
                                                 : Slot(call.indices(1));
    if (!call.stopped())
      return true;
    lastStep = &steps[slot];
  }
  return false;
}

void Interpreter::run() {
  ArrayRef<int> order = rule->program->order;
  // Of several tries, the one that got furthest tells why the rule declined.
  struct {
    size_t position = 0;
    const Step *step = nullptr;
    std::string reason;
    bool isStated = false;
  } furthest;
  for (size_t position = 0; position < order.size(); ++position) {
    execute(order[position]);
    if (LLVM_UNLIKELY(position + 1 == order.size()) && !call.stopped())
      choosePlace();
    if (LLVM_LIKELY(!call.stopped()))
      continue;
    if (!choices.empty() && (!furthest.step || position > furthest.position))
      furthest = {position, lastStep, call.reason, call.hasStatedReason};
    if (!backtrack(position))
      break;
  }
  if (furthest.step && call.status == Call::Status::Declined) {
    lastStep = furthest.step;
    call.reason = furthest.reason;
    call.hasStatedReason = furthest.isStated;
  }
}

Interpreter::Outcome Interpreter::conclude(Location where) {
  Operation *root = slots[0].op();
  if (call.status == Call::Status::Warned && warned.insert(root).second)
    emitWarning(root->getLoc()) << "'" << root->getName() << "' " << call.reason;
  if (call.status != Call::Status::Failed)
    return call.stopped() ? Outcome::Declines : Outcome::Applies;
  InFlightDiagnostic error = rule->emitError(where);
  // A step of a helper in the prelude goes by the name that the rule calls.
  auto word = dyn_cast<NameLoc>(where);
  if (word && !word.getName().getValue().contains('('))
    error << word.getName().getValue() << ": ";
  else if (lastStep && lastStep->native)
    error << lastStep->native->name << ": ";
  error << call.reason;
  error.attachNote(root->getLoc()) << "while rewriting this op";
  return Outcome::Fails;
}

Interpreter::Outcome Interpreter::match(const Rule &newRule, Operation *root) {
  const Rule *previous = std::exchange(rule, newRule.withSteps());
  if (!rule)
    return Outcome::Fails;
  const Program &program = *rule->program;
  if (rule != previous) {
    size_t constants = program.constants.size(), count = program.steps.size();
    storage.resize(std::max(storage.size(), constants + count));
    stamps.resize(std::max(stamps.size(), count));
    slots = std::copy_n(program.constants.data(), constants, storage.data());
    steps = program.steps.data();
  }
  ++epoch;
  rounds = 0;
  lastStep = nullptr;
  recentSegments = {};
  choices.clear();
  matched.clear();
  planned.clear();
  call.reset(root);
  call.status = Call::Status::Ok;
  call.statements.clear();
  call.sight = Call::Sight::Operands;

  slots[0] = anchor = root;
  if (isa_and_nonnull<vector::MaskOp>(root->getParentOp())) {
    anchor = root->getParentOp();
    if (!program.handlesMask) {
      call.decline("the op is masked, and the rule does not call `MaskOf`");
      return Outcome::Declines;
    }
  }
  run();
  return conclude(lastStep ? lastStep->location : rule->location);
}

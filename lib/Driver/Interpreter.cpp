// Which steps of a rule run: in order, on demand, and again after a choice.

#include "Driver/Interpreter.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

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
  knownOperandSegments.erase(op);
}

void Interpreter::forgetAll() {
  uses.clear();
  ranges.clear();
  survey.clear();
  affineOperands = {};
  knownOperandSegments.clear();
}

Slot Interpreter::invoke(const Step &step) {
  running = &step;
  Slot result = step.native->function(call, slots, step.inputs.data());
  if (!step.isNegated || call.status == Call::Status::Failed)
    return result;
  if (std::exchange(call.status, Call::Status::Ok) == Call::Status::Ok)
    call.decline("it holds, and the rule wants it not to");
  lastStep = nullptr;
  return {};
}

void Interpreter::outdate(const StepSet &set) {
  for (size_t i = 0; i < set.words.size(); ++i)
    done[set.firstWord + i] &= ~set.words[i];
}

/// What the native assigns, and all that follows from it, ends with the call.
Slot Interpreter::invokeBinder(const Step &step) {
  size_t before = saved.size();
  const StepSet &scope = step.scope;
  for (size_t i = 0, word = scope.firstWord; i < scope.words.size();
       ++i, ++word) {
    for (uint64_t bits = done[word] & scope.words[i]; bits; bits &= bits - 1) {
      size_t slot = StepSet::slotAt(word, bits);
      saved.emplace_back(slots[slot], slot);
    }
  }
  bindings.push_back({&step});
  Slot result = step.native->function(call, slots, step.inputs.data());
  bindings.pop_back();
  outdate(scope);
  while (saved.size() > before) {
    auto [content, slot] = saved.pop_back_val();
    setResult(slot, content);
  }
  return result;
}

LLVM_ATTRIBUTE_ALWAYS_INLINE Slot
Interpreter::evaluateByCode(const Step &step) {
  switch (step.code) {
  case Code::Variable: {
    (void)evaluate({step.inputs[0]});
    Slot result = call.stopped() ? Slot() : invoke(step);
    for (Term variable : result.terms())
      variable.getNode()->number = &step - steps;
    return result;
  }
  case Code::Binder:
    return invokeBinder(step);
  case Code::After:
    return slots[step.inputs.back()];
  case Code::Join:
    return step.kind == Kind::TypeRange ? Slot(join<Type>(step.inputs))
                                        : Slot(join<Term>(step.inputs));
  case Code::Create:
    return create(step);
  case Code::State:
    return state(step);
  case Code::Replace:
    return replace(step);
  case Code::Call:
    return invoke(step);
  case Code::Operands:
    return operands(step);
  case Code::Results:
  case Code::ResultTypes:
    return results(step);
  default:
    return inspect(step);
  }
}

Slot Interpreter::evaluateOther(const Step &step) {
  Slot result = evaluateByCode(step);
  if (LLVM_UNLIKELY(tracer) && !call.stopped())
    tracer->didRun(step, slots, result);
  return result;
}

bool Interpreter::runAll(const StepSet &set) {
  Slot *results = slots;
  const PlainCall *calls = plainCalls;
  size_t word = set.firstWord;
  for (uint64_t wanted : set.words) {
    uint64_t left = wanted & ~done[word];
    // A step looks at no later one, so those can count as done already.
    done[word] |= left;
    for (; left; left &= left - 1) {
      size_t slot = StepSet::slotAt(word, left);
      auto [function, inputs] = calls[slot];
      results[slot] = LLVM_LIKELY(function) ? function(call, results, inputs)
                                            : evaluateOther(steps[slot]);
      if (call.stopped()) {
        done[word] &= ~left;
        lastStep = lastStep ? lastStep : &steps[slot];
        return false;
      }
    }
    ++word;
  }
  return true;
}

Terms Interpreter::evaluate(Later argument) {
  int slot = argument.slot;
  if (call.stopped() ||
      (slot > 0 && !isDone(slot) && !runAll(steps[slot].needs)))
    return {};
  return slots[slot].terms();
}

void Interpreter::countRound() {
  constexpr size_t roundLimit = 1 << 24, byteLimit = size_t(1) << 31;
  if (++rounds > roundLimit || call.getBytesUsed() > byteLimit)
    call.fail("the rule takes over 16777216 rounds or 2 GiB for one op");
}

Terms Interpreter::evaluateAnew(Later argument) {
  countRound();
  auto &[binder, round] = bindings.back();
  round = rounds;
  outdate(binder->outdated);
  // Each round has its own effects, even those that look alike in all.
  if (call.effectCount != 0 && binder->ownEffects.meets(hasEffect))
    outdate(binder->ownEffects);
  return evaluate(argument);
}

Placeholders Interpreter::placeholdersAt(int slot) {
  if (slot > 0 && steps[slot].code == Code::Variable)
    return {slot, std::nullopt};
  Terms variables = evaluate({slot});
  for (Term term : variables)
    if (!term.getNode() || term.getNode()->form != Node::Form::Variable ||
        !bindings.back().binder->scope.contains(term.getNode()->number))
      call.fail("expected a `Variable` that stands for nothing yet; give each "
                "loop its own");
  return {slot, variables};
}

void Interpreter::assign(const Placeholders &placeholders, Terms values) {
  if (placeholders.variables)
    assignEach(*placeholders.variables, values);
  else
    setResult(placeholders.slot, values);
}

LLVM_ATTRIBUTE_NOINLINE void Interpreter::assignEach(Terms variables,
                                                     Terms values) {
  if (variables.size() != values.size()) {
    call.fail("there are " + Twine(values.size()) + " values for " +
              Twine(variables.size()) + " `Variable`s");
    return;
  }
  for (auto [variable, value] : llvm::zip_equal(variables, values)) {
    Slot &slot = slots[variable.getNode()->number];
    Terms before = slot.terms();
    slot = call.generate(before.size(), [&](size_t i) {
      return i == variable.getResultNumber() ? value : before[i];
    });
  }
}

/// Goes back to the last step that has another result to give, if there is one.
bool Interpreter::backtrack() {
  while (!choices.empty() && call.status == Call::Status::Declined) {
    Choice &choice = choices.back();
    int slot = choice.slot;
    bool isUser = steps[slot].code == Code::User;
    if (isUser ? !choice.nextUse : slots[slot].terms()[0].is(1)) {
      choices.pop_back();
      continue;
    }
    call.status = Call::Status::Ok;
    countRound();
    matched.truncate(choice.matchedCount);
    planned.clear();
    call.statements.clear();
    size_t word = slot / StepSet::wordSize;
    done[word] &= StepSet::bitOf(slot) - 1;
    std::fill(done.begin() + word + 1, done.end(), 0);
    setResult(slot,
              isUser ? nextUser(steps[slot], choice) : Slot(call.indices(1)));
    lastStep = call.stopped() ? &steps[slot] : nullptr;
    if (!call.stopped())
      return true;
  }
  return false;
}

void Interpreter::run() {
  // Of several tries, the one that got furthest tells why the rule declined.
  const Step *furthest = nullptr;
  std::pair<std::string, bool> reason;
  do {
    if (runAll(program->always))
      choosePlace();
    if (!call.stopped())
      return;
    if (!choices.empty() && call.wantsReasons &&
        (!furthest || lastStep > furthest)) {
      furthest = lastStep;
      reason = {call.reason, call.hasStatedReason};
    }
  } while (backtrack());
  if (furthest && call.status == Call::Status::Declined) {
    lastStep = furthest;
    std::tie(call.reason, call.hasStatedReason) = reason;
  }
}

Interpreter::Outcome Interpreter::conclude(const Step *faulty) {
  Operation *root = slots[0].op();
  if (call.status == Call::Status::Warned && warned.insert(root).second)
    emitWarning(root->getLoc())
        << "'" << root->getName() << "' " << call.reason;
  if (call.status != Call::Status::Failed)
    return call.stopped() ? Outcome::Declines : Outcome::Applies;
  Place where = faulty ? faulty->place : Place(rule->location);
  InFlightDiagnostic error = rule->emitError(where.in(call.getContext()));
  // A step of a helper in the prelude goes by the name that the rule calls.
  if (!where.quote.empty() && !where.quote.contains('('))
    error << where.quote << ": ";
  else if (lastStep && lastStep->native)
    error << lastStep->native->name << ": ";
  error << call.reason;
  error.attachNote(root->getLoc()) << "while rewriting this op";
  return Outcome::Fails;
}

Interpreter::Outcome Interpreter::match(const Rule &newRule, Operation *root) {
  if (rule != &newRule) {
    program = newRule.getProgram();
    rule = program ? &newRule : nullptr;
    if (!rule)
      return Outcome::Fails;
    size_t constants = program->constants.size(), count = program->steps.size();
    storage.resize(std::max(storage.size(), constants + count));
    done.resize(llvm::divideCeil(count, StepSet::wordSize));
    slots = std::copy_n(program->constants.data(), constants, storage.data());
    steps = program->steps.data();
    noPlainCalls.resize(tracer ? count : 0);
    plainCalls = (tracer ? noPlainCalls : program->plainCalls).data();
  }
  if (tracer)
    tracer->willTry(newRule);
  llvm::fill(done, 0);
  rounds = 0;
  lastStep = nullptr;
  choices.clear();
  matched.clear();
  planned.clear();
  call.reset(root);
  call.status = Call::Status::Ok;
  call.statements.clear();
  call.effectCount = call.writeCount = 0;
  call.copiesEffects = false;
  call.sight = Call::Sight::Operands;

  slots[0] = anchor = root;
  if (isa_and_nonnull<vector::MaskOp>(root->getParentOp())) {
    anchor = root->getParentOp();
    if (!program->handlesMask) {
      call.decline("the op is masked, and the rule does not call `MaskOf`");
      return Outcome::Declines;
    }
  }
  run();
  return conclude(lastStep);
}

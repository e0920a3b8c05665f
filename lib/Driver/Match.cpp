// The steps that inspect the IR.

#include "Driver/Interpreter.h"
#include "Natives/Table.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace mlir;
using namespace refold;
using Code = Step::Code;

Interpreter::Interpreter(MLIRContext *context, DictionaryAttr settings,
                         SharedValues &shared, const Callers &callers)
    : survey(callers), call(context), builder(call, shared, callers) {
  call.settings = settings;
  call.uses = &uses;
  auto flag = settings ? settings.getAs<IntegerAttr>("weigh_cost") : nullptr;
  survey.weighsCost = flag && !flag.getValue().isZero();
}

void Interpreter::forget(Operation *op) {
  uses.forget(op);
  survey.forget(op);
}

void Interpreter::forgetAll() {
  uses.clear();
  survey.clear();
  affineOperands = {};
}

Slot Interpreter::decline(function_ref<std::string()> why) {
  call.decline(call.wantsReasons ? why() : "");
  return {};
}

Slot Interpreter::producer(const Step &step) {
  Terms values = input(step).terms();
  Value value = values.empty() ? Value() : values[0].getValue();
  Operation *op = value ? value.getDefiningOp() : nullptr;
  if (op && (!step.name || op->getName() == *step.name))
    return matched.emplace_back(op);
  return decline([&] {
    std::string found = " is absent";
    if (value)
      found = op ? " comes from `" + show(op->getName()) + "`"
                 : " is a block argument";
    return step.subject + found + "; the rule wants " +
           (step.name ? "`" + show(*step.name) + "`" : "an op");
  });
}

/// The start and length of the step's group among `total` items.
std::pair<unsigned, unsigned>
Interpreter::span(const Step &step, unsigned total, StringRef noun) {
  const Step::Group &group = step.group;
  bool hasRange = group.range < group.count;
  unsigned singles = group.count - hasRange;
  if (hasRange ? total < singles : total != singles) {
    decline([&] {
      return ("`" + show(input(step).op()->getName()) + "` has " +
              Twine(total) + " " + noun + "; the rule wants " +
              (hasRange ? "at least " : "") + Twine(singles))
          .str();
    });
    return {0, 0};
  }
  if (group.count == 0)
    return {0, 0};
  if (group.isRange)
    return {group.index, total - singles};
  return {group.index < group.range ? group.index
                                    : total - (group.count - group.index),
          1};
}

Slot Interpreter::operands(const Step &step) {
  Operation *op = input(step).op();
  if (!step.group.bySegments) {
    auto [start, length] = span(step, op->getNumOperands(), "operands");
    return call.values(op->getOperands().slice(start, length));
  }
  // The attribute is made anew each time that it is asked for.
  ArrayRef<int32_t> &sizes = segmentSizes[op];
  if (sizes.empty())
    sizes = op->getAttrOfType<DenseI32ArrayAttr>("operandSegmentSizes");
  int32_t length = sizes[step.group.index];
  if (!step.group.isRange && length != 1)
    return decline([&] {
      return step.subject + " is a group of " + std::to_string(length) +
             "; the rule wants one value";
    });
  return call.values(op->getOperands().slice(
      llvm::sum_of(sizes.take_front(step.group.index)), length));
}

Slot Interpreter::results(const Step &step) {
  Operation *op = input(step).op();
  if (step.code == Code::Results) {
    if (step.group.index < op->getNumResults())
      return call.values(op->getResults().slice(step.group.index, 1));
    call.stop(call.builder ? Call::Status::Failed : Call::Status::Declined,
              "`" + show(op->getName()) + "` has no result " +
                  Twine(step.group.index));
    return {};
  }
  auto [start, length] = span(step, op->getNumResults(), "results");
  ResultRange group = op->getResults().slice(start, length);
  if (step.code == Code::ResultGroup)
    return call.values(group);
  return call.keep<Type>(SmallVector<Type>(group.getTypes()));
}

Slot Interpreter::compare(const Step &step) {
  const Slot &found = input(step, 0), &wanted = input(step, 1);
  auto differ = [&](auto describe) {
    return decline([&] {
      return step.subject + " is " + describe(found) + "; the rule wants " +
             describe(wanted);
    });
  };
  if (step.kind == Kind::Attr)
    return found.attribute() == wanted.attribute()
               ? Slot()
               : differ([](Slot slot) { return show(slot.attribute()); });
  if (step.kind == Kind::Type || step.kind == Kind::TypeRange)
    return found.types() == wanted.types()
               ? Slot()
               : differ([](Slot slot) { return showTypes(slot.types()); });
  auto same = [&](Term a, Term b) {
    return call.typeOf(a) == call.typeOf(b) && a.isSameAs(b);
  };
  if (llvm::equal(found.terms(), wanted.terms(), same))
    return {};
  return decline(
      [&] { return step.subject + " is not the value that the rule wants"; });
}

Slot Interpreter::invoke(const Step &step) {
  Slot result = step.native->function(call, slots.data(), step.inputs.data());
  if (!step.isNegated || call.status == Call::Status::Failed)
    return result;
  if (std::exchange(call.status, Call::Status::Ok) == Call::Status::Ok)
    call.decline("it holds, and the rule wants it not to");
  return {};
}

Slot Interpreter::join(ArrayRef<unsigned> inputs, bool ofTypes) {
  if (inputs.size() == 1)
    return slots[inputs[0]];
  SmallVector<Type> types;
  SmallVector<Term> terms;
  for (unsigned slot : inputs) {
    if (ofTypes)
      llvm::append_range(types, slots[slot].types());
    else
      llvm::append_range(terms, slots[slot].terms());
  }
  return ofTypes ? Slot(call.keep<Type>(types)) : Slot(call.keep<Term>(terms));
}

Slot Interpreter::evaluate(const Step &step) {
  switch (step.code) {
  case Code::Producer:
    return producer(step);
  case Code::Operands:
    return operands(step);
  case Code::Results:
  case Code::ResultGroup:
  case Code::ResultTypes:
    return results(step);
  case Code::Attribute:
    if (Attribute found =
            input(step).op()->getAttr(cast<StringAttr>(step.constant)))
      return found;
    return decline([&] { return step.subject + " is absent"; });
  case Code::TypeOfValues:
    return call.keep<Type>(llvm::map_to_vector(
        input(step).terms(), [&](Term term) { return call.typeOf(term); }));
  case Code::TypeOfAttribute:
    if (auto typed = dyn_cast<TypedAttr>(input(step).attribute()))
      return call.keep<Type>(typed.getType());
    return decline([&] { return step.subject + " is absent"; });
  case Code::Constant:
    if (step.kind == Kind::Type)
      return call.keep<Type>(cast<TypeAttr>(step.constant).getValue());
    return step.constant;
  case Code::Literals:
    return Terms(step.literals);
  case Code::Equal:
    return compare(step);
  case Code::Join:
    return join(step.inputs, step.kind == Kind::TypeRange);
  case Code::Call:
    return invoke(step);
  case Code::Create:
    return create(step);
  case Code::Replace:
    return replace(step);
  }
  llvm_unreachable("unknown step");
}

Interpreter::Outcome Interpreter::run(ArrayRef<Step> steps) {
  Operation *root = slots[0].op();
  for (const Step &step : steps) {
    // Most steps are calls, and they are cheap beside a call of `evaluate`.
    Slot result = step.code == Code::Call ? invoke(step) : evaluate(step);
    if (step.code != Code::Equal)
      slots[step.output] = result;
    if (!call.stopped())
      continue;
    lastStep = &step;
    if (call.status == Call::Status::Warned && warned.insert(root).second)
      emitWarning(root->getLoc())
          << "'" << root->getName() << "' " << call.reason;
    if (call.status != Call::Status::Failed)
      return Outcome::Declines;
    InFlightDiagnostic error = rule->emitError(step.location);
    if (step.native)
      error << step.native->name << ": ";
    error << call.reason;
    error.attachNote(root->getLoc()) << "while rewriting this op";
    return Outcome::Fails;
  }
  return Outcome::Applies;
}

Interpreter::Outcome Interpreter::match(const Rule &newRule, Operation *root) {
  rule = newRule.withSteps();
  if (!rule)
    return Outcome::Fails;
  lastStep = nullptr;
  matched.clear();
  segmentSizes.clear();
  call.reset(root);
  call.status = Call::Status::Ok;
  call.builder = nullptr;

  anchor = root;
  if (isa_and_nonnull<vector::MaskOp>(root->getParentOp())) {
    anchor = root->getParentOp();
    if (!rule->handlesMask) {
      call.decline("the op is masked, and the rule does not call `MaskOf`");
      return Outcome::Declines;
    }
  }
  if (slots.size() < rule->slotCount)
    slots.resize(rule->slotCount);
  slots[0] = root;
  return run(rule->match);
}

// The steps that inspect the IR.

#include "Driver/Interpreter.h"
#include "Loading/Checks.h"
#include "Support/Show.h"

using namespace mlir;
using namespace refold;
using Code = Step::Code;

Slot Interpreter::decline(function_ref<std::string()> why) {
  call.decline(call.wantsReasons ? why() : "");
  return {};
}

Slot Interpreter::producer(const Step &step) {
  Terms values = input(step).terms();
  Value value = values.empty() ? Value() : values[0].getValue();
  Operation *op = value ? value.getDefiningOp() : nullptr;
  if (op && (!step.name || op->getName() == *step.name))
    return step.code == Code::Definer ? op : matched.emplace_back(op);
  return decline([&] {
    std::string found =
        values.empty() ? " is absent" : " is no part of the program";
    if (value)
      found = op ? " comes from `" + show(op->getName()) + "`"
                 : " is a block argument";
    return step.subject + found + "; the rule wants " +
           (step.name ? "`" + show(*step.name) + "`" : "an op");
  });
}

Slot Interpreter::nextUser(const Step &step, Choice &choice) {
  while (OpOperand *use = choice.nextUse) {
    choice.nextUse =
        static_cast<OpOperand *>(use->getNextOperandUsingThisValue());
    if (!step.name || use->getOwner()->getName() == *step.name)
      return use->getOwner();
  }
  return decline([&] {
    return "no " + (step.name ? "`" + show(*step.name) + "`" : "op") +
           " uses the value that the rule wants it to";
  });
}

/// The lengths of the groups that the step chooses among, or null.
DenseI32ArrayAttr Interpreter::segmentsOf(const Step &step) {
  const Slot &owner = input(step);
  if (owner.size == Slot::PlannedOp) {
    for (NamedAttribute attribute : owner.node()->attributes)
      if (attribute.getName() == resultSegments)
        return dyn_cast<DenseI32ArrayAttr>(attribute.getValue());
    return {};
  }
  if (step.code != Code::Operands)
    return owner.op()->getAttrOfType<DenseI32ArrayAttr>(resultSegments);
  auto [known, isNew] = knownOperandSegments.try_emplace(owner.op());
  if (isNew)
    known->second =
        owner.op()->getAttrOfType<DenseI32ArrayAttr>(operandSegments);
  return known->second;
}

std::optional<Span> Interpreter::segment(const Step &step, unsigned total) {
  DenseI32ArrayAttr segments = segmentsOf(step);
  ArrayRef<int32_t> sizes = segments ? segments : ArrayRef<int32_t>();
  if (sizes.size() != step.group.count)
    return std::nullopt;
  Span found;
  uint64_t end = 0;
  for (auto [index, size] : llvm::enumerate(sizes)) {
    if (index == step.group.index)
      found = {end, size};
    // A negative size becomes too large.
    end += static_cast<uint32_t>(size);
  }
  return end == total ? std::optional(found) : std::nullopt;
}

static std::optional<Span> evenShare(const Step::Group &group, unsigned total) {
  unsigned singles = group.count - group.ranges;
  unsigned each = total - singles;
  if (group.ranges > 1)
    each /= group.ranges;
  if (total < singles || singles + each * group.ranges != total)
    return std::nullopt;
  return Span(group.index - group.rangesBefore + group.rangesBefore * each,
              group.isRange ? each : std::min(group.count, 1U));
}

/// Where the step's group lies among `total` items.
LLVM_ATTRIBUTE_ALWAYS_INLINE Span Interpreter::span(const Step &step,
                                                    unsigned total) {
  std::optional<Span> found = step.group.bySegments
                                  ? segment(step, total)
                                  : evenShare(step.group, total);
  if (found && (found->second == 1 ||
                (step.kind != Kind::Value && step.kind != Kind::Type)))
    return *found;
  return refuseGroup(step, total, found);
}

Call::Stop Interpreter::refuseGroup(const Step &step, unsigned total,
                                    std::optional<Span> found) {
  const Step::Group &group = step.group;
  unsigned singles = group.count - group.ranges;
  const Slot &owner = input(step);
  bool isNew = owner.size == Slot::PlannedOp;
  if (!isNew && !call.wantsReasons)
    return call.decline();
  std::string name =
      isNew ? owner.node()->name.str() : show(owner.op()->getName());
  std::string why =
      found ? "a group of " + std::to_string(found->second) +
                  " where the rule wants one"
            : std::to_string(total) +
                  (step.code == Code::Operands ? " operands" : " results") +
                  "; the rule wants " + (group.ranges ? "at least " : "") +
                  std::to_string(singles);
  return call.stop(isNew ? Call::Status::Failed : Call::Status::Declined,
                   "`" + name + "` has " + why);
}

Slot Interpreter::operands(const Step &step) {
  Operation *op = input(step).op();
  auto [start, length] = span(step, op->getNumOperands());
  if (step.inputs.size() == 2 && length == 1 && input(step, 1).terms()[0].is(1))
    start = 1 - start;
  return call.generate(
      length, [op, start](size_t i) { return op->getOperand(start + i); });
}

Slot Interpreter::results(const Step &step) {
  const Slot &owner = input(step);
  if (owner.size == Slot::PlannedOp) {
    auto [start, length] = span(step, owner.node()->types.size());
    if (step.code == Code::ResultTypes)
      return owner.node()->types.slice(start, length);
    return call.generate(
        length, [&](size_t i) { return Term(owner.node(), start + i); });
  }
  Operation *op = owner.op();
  auto [start, length] = span(step, op->getNumResults());
  if (step.code == Code::Results)
    return call.generate(length, [op, start](size_t i) {
      return Value(op->getResult(start + i));
    });
  return call.generate<Type>(length, [op, start](size_t i) {
    return op->getResult(start + i).getType();
  });
}

Slot Interpreter::compare(const Step &step) {
  const Slot &found = input(step, 0), &wanted = input(step, 1);
  auto differ = [&](auto describe) {
    return decline([&] {
      return step.subject + " is " + describe(found) + "; the rule wants " +
             describe(wanted);
    });
  };
  if (step.kind == Kind::Attr && wanted.size != Slot::Plain)
    return decline([&] { return step.subject + " is no region"; });
  if (step.kind == Kind::Attr)
    return found.attribute() == wanted.attribute()
               ? Slot()
               : differ([](Slot slot) { return show(slot.attribute()); });
  if (step.kind == Kind::Type || step.kind == Kind::TypeRange)
    return found.types() == wanted.types()
               ? Slot()
               : differ([](Slot slot) { return showTypes(slot.types()); });
  auto same = [&](Term a, Term b) {
    if (a.getValue() && a.getValue() == b.getValue())
      return true;
    return call.typeOf(a) == call.typeOf(b) && a.isSameAs(b);
  };
  if (llvm::equal(found.terms(), wanted.terms(), same))
    return {};
  return decline(
      [&] { return step.subject + " is not the value that the rule wants"; });
}

Slot Interpreter::inspect(const Step &step) {
  auto slot = static_cast<int>(&step - steps);
  switch (step.code) {
  case Code::Producer:
  case Code::Definer:
    return producer(step);
  case Code::User: {
    Terms values = input(step).terms();
    Value value = values.empty() ? Value() : values[0].getValue();
    call.sight = Call::Sight::Users;
    choices.push_back(
        {slot, matched.size(),
         value && !value.use_empty() ? &*value.use_begin() : nullptr});
    return nextUser(step, choices.back());
  }
  case Code::Order:
    choices.push_back({slot, matched.size(), nullptr});
    return call.indices(int64_t(0));
  case Code::Attribute:
    if (Attribute found = input(step).op()->getAttr(step.keys[0]))
      return found;
    return decline([&] { return step.subject + " is absent"; });
  case Code::TypeOfValues: {
    Terms values = input(step).terms();
    return call.generate<Type>(
        values.size(), [&](size_t i) { return call.typeOf(values[i]); });
  }
  case Code::TypeOfAttribute:
    if (auto typed = dyn_cast<TypedAttr>(input(step).attribute()))
      return call.keep<Type>(typed.getType());
    return decline([&] { return step.subject + " is absent"; });
  case Code::Equal:
    return compare(step);
  default:
    llvm_unreachable("not a step that matches");
  }
}

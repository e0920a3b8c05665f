// Turns PDL patterns into steps.
//
// MLIR's own lowering merges all patterns into one matcher. That loses which
// rule failed and where, costs more to build than most runs take, and aborts on
// mistakes that a rule's author should hear about.

#include "Loading/Checks.h"
#include "Loading/Format.h"
#include "Loading/Rule.h"
#include "Natives/Table.h"

#include "mlir/Dialect/PDL/IR/PDLOps.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace refold;
using Code = Step::Code;

namespace {
class Translator {
public:
  Translator(Rule &rule, const NativeTable &natives, Call &scratch)
      : rule(rule), natives(natives), scratch(scratch), steps(&rule.match) {}

  LogicalResult translate(pdl::PatternOp pattern);

private:
  auto errorAt(Operation *op) {
    return [this, op] { return rule.emitError(op->getLoc()); };
  }
  Step &add(Code code, Operation *source, ArrayRef<unsigned> inputs = {});
  unsigned slotOf(Value value);

  LogicalResult matchOp(pdl::OperationOp op, unsigned slot, StringRef title);
  LogicalResult bind(Value value, const Step &producer);
  LogicalResult bindResultsOf(Operation *results, Value parent, unsigned slot,
                              const std::string &subject);
  void compare(Value value, unsigned slot, Operation *source,
               const std::string &subject);

  LogicalResult evaluate(Operation *op);
  LogicalResult evaluateCall(Operation *op, StringRef name, bool isNegated);
  LogicalResult create(pdl::OperationOp op);
  LogicalResult replaceRoot(Operation *op, Value replaced, ValueRange with);

  Rule &rule;
  const NativeTable &natives;
  Call &scratch;
  std::vector<Step> *steps;
  Value root;
  DenseMap<Value, unsigned> slots;
  /// Comparisons with results of natives, which run after the structure
  /// matched.
  SmallVector<std::pair<Value, Step>, 0> postponed;
};
} // namespace

Step &Translator::add(Code code, Operation *source, ArrayRef<unsigned> inputs) {
  Step &step = steps->emplace_back(Step{code, source->getLoc()});
  step.inputs.assign(inputs.begin(), inputs.end());
  step.output = rule.slotCount++;
  return step;
}

static Attribute constantOf(Operation *op) {
  if (auto attribute = dyn_cast<pdl::AttributeOp>(op))
    return attribute.getValueAttr();
  if (auto type = dyn_cast<pdl::TypeOp>(op))
    return type.getConstantTypeAttr();
  return {};
}

/// Constants are loaded just before their first use, so that a rule that
/// declines early does not pay for them.
unsigned Translator::slotOf(Value value) {
  auto [entry, isNew] = slots.try_emplace(value, rule.slotCount);
  if (isNew) {
    Step &step = add(Code::Constant, value.getDefiningOp());
    step.constant = constantOf(value.getDefiningOp());
    step.kind = kindOf(value);
  }
  return entry->second;
}

void Translator::compare(Value value, unsigned slot, Operation *source,
                         const std::string &subject) {
  Step step{Code::Equal, source->getLoc(), kindOf(value), 0, {slot}};
  step.subject = subject;
  if (!slots.contains(value) && !constantOf(value.getDefiningOp())) {
    postponed.emplace_back(value, std::move(step));
    return;
  }
  step.inputs.push_back(slotOf(value));
  steps->push_back(std::move(step));
}

static Step::Group groupOf(ValueRange groups, unsigned index) {
  auto isRange = [](Value v) { return isa<pdl::RangeType>(v.getType()); };
  unsigned range = llvm::find_if(groups, isRange) - groups.begin();
  return {index, static_cast<unsigned>(groups.size()), range,
          isRange(groups[index])};
}

static size_t countRanges(ValueRange groups) {
  return llvm::count_if(groups.getTypes(), llvm::IsaPred<pdl::RangeType>);
}

LogicalResult Translator::bindResultsOf(Operation *results, Value parent,
                                        unsigned slot,
                                        const std::string &subject) {
  if (!slots.contains(parent)) {
    auto producer = parent.getDefiningOp<pdl::OperationOp>();
    if (!producer)
      return errorAt(results)() << "only ops can be matched as producers";
    add(Code::Producer, producer, slot).subject = subject;
    if (failed(
            matchOp(producer, steps->back().output,
                    ("`" + producer.getOpName().value_or("op") + "`").str())))
      return failure();
  }
  if (failed(evaluate(results)))
    return failure();
  compare(results->getResult(0), slot, results, subject);
  return success();
}

/// Makes the pattern's `value` stand for what `producer` found in the IR.
LogicalResult Translator::bind(Value value, const Step &producer) {
  unsigned slot = producer.output;
  std::string subject = producer.subject;
  Operation *op = value.getDefiningOp();
  if (!slots.contains(value) && isa<pdl::ResultOp, pdl::ResultsOp>(op))
    return bindResultsOf(op, op->getOperand(0), slot, subject);
  if (slots.contains(value) || constantOf(op) ||
      isa<pdl::ApplyNativeConstraintOp>(op)) {
    compare(value, slot, op, subject);
    return success();
  }
  slots[value] = slot;
  if (op->getNumOperands() == 0)
    return success();
  Step &type = add(isa<pdl::AttributeOp>(op) ? Code::TypeOfAttribute
                                             : Code::TypeOfValues,
                   op, slot);
  type.subject = "the type of " + subject;
  return bind(op->getOperand(0), type);
}

/// PDLL adds such a range for operands or results that a rule does not list.
static bool isIgnored(ValueRange groups) {
  return groups.size() == 1 && groups[0].hasOneUse() &&
         isa<pdl::OperandsOp, pdl::TypesOp>(groups[0].getDefiningOp()) &&
         groups[0].getDefiningOp()->getNumOperands() == 0;
}

LogicalResult Translator::matchOp(pdl::OperationOp op, unsigned slot,
                                  StringRef title) {
  slots[op] = slot;
  ValueRange operands = op.getOperandValues(), types = op.getTypeValues();
  unsigned segments = 0;
  if (std::optional<StringRef> spelling = op.getOpName()) {
    FailureOr<OperationName> name =
        resolveOp(*spelling, op.getContext(), errorAt(op));
    if (failed(name) || failed(checkAttributeNames(
                            *name, op.getAttributeValueNames(), errorAt(op))))
      return failure();
    (slot == 0 ? rule.root : steps->back().name) = *name;
    segments = countSegments(*name, op.getContext());
  }
  bool bySegments = segments == operands.size();
  if ((countRanges(operands) > 1 && !bySegments) || countRanges(types) > 1) {
    InFlightDiagnostic error = errorAt(op)();
    error << "several ranges leave it open where one ends; list one range";
    if (segments)
      error << ", or all " << segments << " operand groups";
    return error;
  }

  std::string of = title.empty() ? "" : (" of " + title).str();
  auto bindGroups = [&](ValueRange groups, Code code, StringRef noun) {
    if (isIgnored(groups)) {
      slots[groups[0]] = rule.slotCount++;
      return success();
    }
    if (groups.empty()) {
      Step &none = add(code, op, slot);
      none.group = {0, 0, 0, false};
      none.subject = (noun + "s" + of).str();
    }
    for (auto [index, group] : llvm::enumerate(groups)) {
      Step &step = add(code, op, slot);
      step.group = groupOf(groups, index);
      step.group.bySegments = bySegments && code == Code::Operands;
      step.subject = (noun + " " + Twine(index) + of).str();
      if (failed(bind(group, step)))
        return failure();
    }
    return success();
  };
  if (failed(bindGroups(operands, Code::Operands, "operand")))
    return failure();
  for (auto [name, value] :
       llvm::zip(op.getAttributeValueNames(), op.getAttributeValues())) {
    Step &step = add(Code::Attribute, op, slot);
    step.constant = name;
    step.subject =
        ("attribute `" + cast<StringAttr>(name).getValue() + "`" + of).str();
    if (failed(bind(value, step)))
      return failure();
  }
  return bindGroups(types, Code::ResultTypes, "result type");
}

LogicalResult Translator::evaluateCall(Operation *op, StringRef name,
                                       bool isNegated) {
  const Native *native = resolveCall(op, name, natives, errorAt(op));
  if (!native)
    return failure();
  if (isNegated && native->result)
    return errorAt(op)() << "`not` applies to a guard, but '" << name
                         << "' gives a result; write `not Holds(...)`";
  // Every number in a rule comes this way, so it is converted only once.
  if (name == "Ints") {
    if (Attribute constant = constantOf(op->getOperand(0).getDefiningOp())) {
      scratch.reset(nullptr);
      scratch.status = Call::Status::Ok;
      Slot argument(constant);
      unsigned position = 0;
      Terms numbers = native->function(scratch, &argument, &position).terms();
      if (!scratch.stopped()) {
        add(Code::Literals, op).literals = numbers.vec();
        return success();
      }
    }
  }
  auto inputs = llvm::map_to_vector(op->getOperands(),
                                    [&](Value v) { return slotOf(v); });
  Step &step = add(Code::Call, op, inputs);
  step.native = native;
  step.isNegated = isNegated;
  rule.handlesMask |= name == "MaskOf" && op->getOperand(0) == root;
  return success();
}

LogicalResult Translator::create(pdl::OperationOp op) {
  FailureOr<OperationName> name =
      resolveOp(op.getOpName().value_or(""), op.getContext(), errorAt(op));
  if (failed(name) || failed(checkAttributeNames(
                          *name, op.getAttributeValueNames(), errorAt(op))))
    return failure();
  if (!name->hasTrait<OpTrait::ZeroRegions>() ||
      name->hasTrait<OpTrait::IsTerminator>() ||
      name->hasTrait<OpTrait::AttrSizedResultSegments>())
    return errorAt(op)() << "PDL cannot build '" << *name
                         << "'; the natives `If`, `Loop`, `Tabulate` and "
                            "`Masked` build ops with regions";
  unsigned segments = countSegments(*name, op.getContext());
  if (segments && segments != op.getOperandValues().size())
    return errorAt(op)() << "'" << *name << "' takes " << segments
                         << " operand groups; pass `()` for an empty one";

  auto inputs = llvm::map_to_vector(op->getOperands(),
                                    [&](Value v) { return slotOf(v); });
  bool infersTypes = false;
  if (op.getTypeValues().empty() && !name->hasTrait<OpTrait::ZeroResults>()) {
    auto replacesRoot = [&](Operation *user) {
      auto replace = dyn_cast<pdl::ReplaceOp>(user);
      return replace && replace.getReplOperation() == op;
    };
    if (llvm::any_of(op->getUsers(), replacesRoot))
      inputs.push_back(add(Code::ResultTypes, op, 0U).output);
    else if (infersTypesSafely(*name))
      infersTypes = true;
    else
      return errorAt(op)() << "give the new '" << *name
                           << "' its result types: `op<...>(...) -> (type)`";
  }
  Step &step = add(Code::Create, op, inputs);
  step.name = *name;
  step.constant = op.getAttributeValueNames();
  step.operandCount = op.getOperandValues().size();
  step.group.bySegments = segments != 0;
  step.infersTypes = infersTypes;
  return success();
}

LogicalResult Translator::replaceRoot(Operation *op, Value replaced,
                                      ValueRange with) {
  if (replaced != root)
    return errorAt(op)() << "only the root can be replaced or erased; other "
                            "ops go once nothing uses them";
  if (op->getNextNode())
    return errorAt(op)() << "replacing or erasing the root must come last";
  SmallVector<unsigned> inputs;
  for (Value value : with)
    inputs.push_back(kindOf(value) == Kind::Op
                         ? add(Code::ResultGroup, op, slotOf(value)).output
                         : slotOf(value));
  add(Code::Replace, op, inputs);
  return success();
}

LogicalResult Translator::evaluate(Operation *op) {
  if (constantOf(op) ||
      (op->getNumResults() && slots.contains(op->getResult(0))))
    return success();
  bool isRewriting = steps == &rule.rewrite;
  auto unreachable = [&]() -> LogicalResult {
    return errorAt(op)() << "this is not reached from the root through "
                            "operands; root the rule at the last op it matches";
  };
  LogicalResult status =
      llvm::TypeSwitch<Operation *, LogicalResult>(op)
          .Case([&](pdl::ApplyNativeConstraintOp call) {
            return evaluateCall(op, call.getName(), call.getIsNegated());
          })
          .Case([&](pdl::ApplyNativeRewriteOp call) {
            return evaluateCall(op, call.getName(), /*isNegated=*/false);
          })
          .Case([&](pdl::ResultOp result) {
            add(Code::Results, op, slotOf(result.getParent())).group.index =
                result.getIndex();
            return success();
          })
          .Case([&](pdl::ResultsOp results) {
            // No op that can be matched mixes a range with other results.
            bool isSingle = kindOf(results) == Kind::Value;
            add(isSingle ? Code::Results : Code::ResultGroup, op,
                slotOf(results.getParent()))
                .group.index = isSingle ? results.getIndex().value_or(0) : 0;
            return success();
          })
          .Case([&](pdl::RangeOp range) {
            auto inputs = llvm::map_to_vector(
                op->getOperands(), [&](Value v) { return slotOf(v); });
            add(Code::Join, op, inputs).kind = kindOf(range);
            return success();
          })
          .Case([&](pdl::OperationOp created) {
            return isRewriting ? create(created) : unreachable();
          })
          .Case<pdl::ReplaceOp, pdl::EraseOp>([&](auto) {
            return replaceRoot(op, op->getOperand(0),
                               op->getOperands().drop_front());
          })
          .Default([&](Operation *) { return unreachable(); });
  if (succeeded(status) && op->getNumResults())
    slots[op->getResult(0)] = steps->back().output;
  return status;
}

LogicalResult Translator::translate(pdl::PatternOp pattern) {
  pdl::RewriteOp rewrite = pattern.getRewriter();
  root = rewrite.getRoot();
  auto rootOp = root ? root.getDefiningOp<pdl::OperationOp>() : nullptr;
  if (!rootOp || rewrite.getBodyRegion().empty())
    return errorAt(pattern)() << "a rule needs a root op and a rewrite";
  // Steps are large, so moving them would be a good part of loading.
  rule.match.reserve(pattern.getBodyRegion().front().getOperations().size() +
                     16);
  if (failed(matchOp(rootOp, /*slot=*/0, /*title=*/"")))
    return failure();
  if (StringRef producer = leadingOps(pattern).second; !producer.empty())
    rule.firstProducer = OperationName(producer, pattern.getContext());
  rule.settings = settingsReadBy(pattern);

  for (Operation &op : pattern.getBodyRegion().front().without_terminator())
    if (failed(evaluate(&op)))
      return failure();
  for (auto &[value, step] : postponed) {
    step.inputs.push_back(slotOf(value));
    rule.match.push_back(std::move(step));
  }

  steps = &rule.rewrite;
  for (Operation &op : rewrite.getBodyRegion().front())
    if (failed(evaluate(&op)))
      return failure();
  if (rule.rewrite.empty() || rule.rewrite.back().code != Code::Replace)
    return errorAt(rewrite)() << "the rewrite must replace or erase the root";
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
    auto error = [&](Location where) { return rule.emitError(where); };
    if (failed(parseDeferredLiterals(pattern, error)) ||
        failed(Translator(rule, natives, scratch).translate(pattern)))
      return failure();
  }
  return rules;
}

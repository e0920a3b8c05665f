#include "Driver/Observer.h"
#include "refold/RuleSet.h"

#include "mlir/IR/AsmState.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Remarks.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace mlir;
using namespace refold;

static remark::RemarkOpts optionsFor(const Rule &rule) {
  return remark::RemarkOpts::name(rule.name.getValue()).category("refold");
}

bool RemarkReporter::start(Operation *target) {
  // The engine tells whether a kind of remark is wanted only by taking one.
  auto options = remark::RemarkOpts::name("Start").category("refold");
  bool tracesFirings = bool(remark::passed(target->getLoc(), options));
  return tracesFirings || remark::analysis(target->getLoc(), options);
}

/// Prints a firing with names of its own for the values that it uses. Naming
/// them as the function does would take a walk over it for each firing.
static std::pair<std::string, std::string>
printBeforeAndAfter(const Interpreter &firing) {
  Operation *anchor = firing.getReplacements()[0].op;
  OwningOpRef<ModuleOp> excerpt = ModuleOp::create(anchor->getLoc());
  Block &block = *excerpt->getBody();
  IRMapping copies;
  auto copyOf = [&](Value value) {
    if (copies.contains(value))
      return copies.lookup(value);
    Operation *op = value.getDefiningOp();
    if (op && op->hasTrait<OpTrait::ConstantLike>())
      block.push_front(op->clone(copies));
    else
      copies.map(value, block.addArgument(value.getType(), value.getLoc()));
    return copies.lookup(value);
  };
  auto copy = [&](Operation *op) {
    op->walk([&](Operation *nested) {
      for (Value operand : nested->getOperands())
        if (!op->isAncestor(operand.getParentRegion()->getParentOp()))
          copyOf(operand);
    });
    block.push_back(op->clone(copies));
    return &block.back();
  };

  Operation *before = copy(anchor);
  SmallVector<Operation *> after;
  llvm::SmallPtrSet<Operation *, 16> created(llvm::from_range,
                                             firing.getCreated());
  for (Operation *op : firing.getCreated())
    if (!created.contains(op->getParentOp()))
      after.push_back(copy(op));
  auto results =
      llvm::map_to_vector(firing.getReplacements()[0].values, copyOf);

  AsmState names(*excerpt, OpPrintingFlags().assumeVerified());
  std::pair<std::string, std::string> text;
  llvm::raw_string_ostream first(text.first), second(text.second);
  before->print(first, names);
  for (Operation *op : after) {
    op->print(second, names);
    second << "; ";
  }
  second << "=>";
  for (Value result : results)
    result.printAsOperand(second << ' ', names);
  return text;
}

void RemarkReporter::willFire(const Rule &rule, const Interpreter &firing) {
  ++counts[&rule];
  if (auto trace =
          remark::passed(firing.getAnchor()->getLoc(), optionsFor(rule))) {
    auto [before, after] = printBeforeAndAfter(firing);
    trace << remark::metric("before", before) << remark::metric("then", after);
  }
}

void RemarkReporter::didFinish(const RuleSet &rules, Operation *target,
                               DictionaryAttr) {
  for (const Rule *rule : rules.getRules())
    if (int64_t count = counts.lookup(rule))
      remark::analysis(target->getLoc(), optionsFor(*rule))
          << remark::metric("firings", count);
}

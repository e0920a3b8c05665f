#include "Loading/Library.h"
#include "refold/Registration.h"

#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassRegistry.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace refold;

namespace {
class RefoldPass : public PassWrapper<RefoldPass, OperationPass<>> {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(RefoldPass)

  RefoldPass() = default;
  RefoldPass(const RefoldPass &other)
      : PassWrapper(other), ruleSet(other.ruleSet), excluded(other.excluded),
        settings(other.settings) {}

  StringRef getName() const override { return "Refold"; }
  StringRef getArgument() const override { return "refold"; }
  StringRef getDescription() const override {
    return "Apply refold's rewrite rules";
  }
  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<RefoldDialect>();
    if (rules.empty())
      registerTransformOps(registry);
  }
  LogicalResult initialize(MLIRContext *context) override;
  void runOnOperation() override;

private:
  ListOption<std::string> rules{
      *this, "rules",
      llvm::cl::desc("Families, files, rule names or paths to apply, in place "
                     "of a named sequence")};
  Option<std::string> sequence{*this, "sequence",
                               llvm::cl::desc("The named sequence to run, by "
                                              "default refold_optimize")};
  ListOption<std::string> exclude{
      *this, "exclude",
      llvm::cl::desc("Families, files, rule names or paths to leave out")};
  ListOption<std::string> assignments{
      *this, "settings", llvm::cl::desc("Settings for rules, as name=value")};
  Option<int64_t> maxFirings{*this, "max-firings",
                             llvm::cl::desc("Stop after this many rewrites"),
                             llvm::cl::init(-1)};

  std::optional<RuleSet> ruleSet;
  std::vector<std::string> excluded;
  DictionaryAttr settings;
};
} // namespace

LogicalResult RefoldPass::initialize(MLIRContext *context) {
  Location here = FileLineColLoc::get(context, "<pass options>", 1, 1);
  FailureOr<DictionaryAttr> parsed = parseSettings(assignments, here);
  if (failed(parsed))
    return failure();
  settings = *parsed;
  excluded = rejoinPaths(exclude);
  if (rules.empty())
    return success();
  if (!sequence.empty())
    return emitError(here) << "give either 'rules' or 'sequence'; to run both, "
                              "add the pass twice";
  FailureOr<RuleSet> loaded = RuleSet::load(rejoinPaths(rules), here);
  if (succeeded(loaded) && succeeded(loaded->checkSettings(settings, here)))
    ruleSet = loaded->without(excluded, here);
  return success(ruleSet.has_value());
}

void RefoldPass::runOnOperation() {
  int64_t firingsLeft = maxFirings;
  ApplyOptions options;
  options.settings = settings;
  if (firingsLeft >= 0)
    options.firingsLeft = &firingsLeft;
  StringRef name =
      sequence.empty() ? StringRef("refold_optimize") : sequence.getValue();
  if (failed(ruleSet ? ruleSet->apply(getOperation(), options)
                     : applySequence(name, getOperation(), options, excluded)))
    signalPassFailure();
}

FailureOr<DictionaryAttr>
refold::parseSettings(ArrayRef<std::string> assignments, Location from) {
  Builder builder(from.getContext());
  NamedAttrList settings;
  for (StringRef assignment : assignments) {
    auto [name, text] = assignment.split('=');
    int64_t number = 0;
    bool isTruth = text == "true" || text == "false";
    if (name.empty() || !(isTruth || llvm::to_integer(text, number, 10)))
      return emitError(from)
             << "the setting '" << assignment
             << "' is not name=INTEGER, name=true or name=false";
    settings.set(name, isTruth ? Attribute(builder.getBoolAttr(text == "true"))
                               : builder.getI64IntegerAttr(number));
  }
  return settings.getDictionary(from.getContext());
}

std::unique_ptr<Pass> refold::createRefoldPass() {
  return std::make_unique<RefoldPass>();
}

void refold::registerRefoldPass() { registerPass(createRefoldPass); }

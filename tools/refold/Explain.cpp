// Rewrites the input, then tries each rule once more on every op that is left
// and reports the step at which it gives up.

#include "Commands.h"

#include "Driver/Observer.h"

using namespace mlir;
using namespace refold;

namespace {
/// Remembers each rule set that ran, with its settings.
struct Stages : Observer {
  void didFinish(const RuleSet &rules, Operation *,
                 DictionaryAttr settings) override {
    stages.emplace_back(rules, settings);
  }
  std::vector<std::pair<RuleSet, DictionaryAttr>> stages;
};

struct Finding {
  /// The rules that got past their structure are the likely ones.
  bool reachedGuards;
  std::string text;
};
} // namespace

static Finding tryRule(const Rule &rule, Operation *op,
                       Interpreter &interpreter) {
  using Outcome = Interpreter::Outcome;
  Outcome outcome = interpreter.match(rule, op);
  if (outcome == Outcome::Applies)
    outcome = interpreter.build();
  const Step *step = interpreter.getLastStep();
  Finding finding{outcome == Outcome::Applies || (step && step->native), ""};
  llvm::raw_string_ostream os(finding.text);
  printPlace(os << "  ", rule.location) << rule.name.getValue() << ": ";
  if (outcome == Outcome::Applies) {
    interpreter.rollBack();
    os << "matches only now, after a later step of the sequence";
    return finding;
  }
  if (step && step->native) {
    auto quote = dyn_cast<NameLoc>(step->location);
    auto place = step->location->findInstanceOf<FileLineColLoc>();
    os << '`' << (quote ? quote.getName().getValue() : step->native->name)
       << "` (" << place.getFilename().getValue() << ':' << place.getLine()
       << ") declined: ";
  }
  os << interpreter.getReason();
  return finding;
}

int refold::explainCommand(const Request &request) {
  OwningOpRef<ModuleOp> module = request.parseInput();
  Stages ran;
  if (!module || failed(request.rewrite(*module, ran)))
    return 1;

  std::vector<std::unique_ptr<Interpreter>> interpreters;
  for (const auto &[rules, settings] : ran.stages)
    interpreters
        .emplace_back(std::make_unique<Interpreter>(module->getContext(),
                                                    settings, nullptr))
        ->recordReasons();
  bool foundAny = false;
  module->getBody()->walk<WalkOrder::PreOrder>([&](Operation *op) {
    std::vector<Finding> findings;
    for (auto [stage, interpreter] : llvm::zip(ran.stages, interpreters))
      for (const Rule *rule : stage.first.rootedAt(op->getName()))
        findings.push_back(tryRule(*rule, op, *interpreter));
    if (findings.empty())
      return;
    foundAny = true;
    printPlace(llvm::outs(), op->getLoc())
        << '`' << op->getName() << "` is not rewritten\n";
    for (bool reachedGuards : {true, false})
      for (const Finding &finding : findings)
        if (finding.reachedGuards == reachedGuards)
          llvm::outs() << finding.text << '\n';
  });
  if (!foundAny)
    llvm::outs() << "No op is left that a rule is rooted at.\n";
  return 0;
}

// Rewrites the input, then tries each rule once more on every op that is left
// and reports the step at which it gives up.

#include "Commands.h"

#include "Driver/Observer.h"

#include "mlir/IR/Dominance.h"
#include "llvm/ADT/MapVector.h"

#include <deque>

using namespace mlir;
using namespace refold;

namespace {
/// Remembers what fired, and each rule set that ran with its settings.
struct History : Observer {
  void willFire(const Rule &rule, const Interpreter &firing) override {
    ++firings[rule.name];
    for (Operation *op : firing.getCreated())
      builders[op] = rule.name;
  }
  void didFinish(const RuleSet &rules, Operation *,
                 DictionaryAttr settings) override {
    stages.emplace_back(rules, settings);
  }
  llvm::MapVector<StringAttr, size_t> firings;
  DenseMap<Operation *, StringAttr> builders;
  std::vector<std::pair<RuleSet, DictionaryAttr>> stages;
};

struct Finding {
  /// The likeliest rules come first: those that say why they declined, then
  /// those that got past their structure.
  enum Rank : uint8_t { GaveReason, ReachedGuards, Mismatched } rank;
  std::string text;
};
} // namespace

static Finding tryRule(const Rule &rule, Operation *op,
                       Interpreter &interpreter) {
  using Outcome = Interpreter::Outcome;
  Outcome outcome = interpreter.match(rule, op);
  bool hasMatched = outcome == Outcome::Applies;
  if (hasMatched)
    outcome = interpreter.build();
  const Step *step = interpreter.getLastStep();
  Finding finding{Finding::Mismatched, ""};
  if (step && step->native)
    finding.rank = interpreter.hasStatedReason() ? Finding::GaveReason
                                                 : Finding::ReachedGuards;
  llvm::raw_string_ostream os(finding.text);
  printPlace(os << "  ", rule.location) << rule.name.getValue() << ": ";
  if (outcome == Outcome::Applies) {
    interpreter.rollBack();
    finding.rank = Finding::GaveReason;
    os << "matches only now, after the other rewrites";
    return finding;
  }
  if (step && step->native) {
    const Place &place = step->place;
    os << '`' << (place.quote.empty() ? step->native->name : place.quote)
       << "` (" << place.file << ':' << place.line << ") declined: ";
  } else if (hasMatched) {
    finding.rank = Finding::GaveReason;
    os << "declined: ";
  }
  os << interpreter.getReason();
  return finding;
}

/// Prints why `op` stays. Of an op that a rule built, only stated reasons
/// matter.
static void printFindings(Operation *op, StringAttr builder,
                          std::vector<Finding> findings) {
  llvm::stable_sort(findings, [](const Finding &a, const Finding &b) {
    return a.rank < b.rank;
  });
  if (builder)
    llvm::erase_if(findings, [](const Finding &finding) {
      return finding.rank != Finding::GaveReason;
    });
  if (findings.empty())
    return;
  raw_ostream &os = printPlace(llvm::outs(), op->getLoc());
  os << '`' << op->getName() << '`';
  if (builder)
    os << ", which " << builder.getValue() << " built,";
  os << " is not rewritten\n";
  for (const Finding &finding : findings)
    os << finding.text << '\n';
}

int refold::explainCommand(const Request &request) {
  OwningOpRef<ModuleOp> module = request.parseInput();
  History history;
  if (!module || failed(request.rewrite(*module, history)))
    return 1;

  Callers callers(*module);
  SharedValues shared(/*scope=*/nullptr);
  std::deque<Interpreter> interpreters;
  for (const auto &[rules, settings] : history.stages)
    interpreters.emplace_back(module->getContext(), settings, shared, callers)
        .recordReasons();
  DominanceInfo dominance;
  module->getBody()->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (!dominance.isReachableFromEntry(op->getBlock()))
      return WalkResult::skip();
    std::vector<Finding> findings;
    // Each stage has its own copy of an edited rule.
    llvm::SmallDenseSet<std::pair<StringAttr, Location>, 32> tried;
    for (auto [stage, interpreter] : llvm::zip(history.stages, interpreters))
      for (const Rule *rule : stage.first.rootedAt(op->getName()))
        // A sequence's rule for any op would have its say on every line.
        if ((rule->root || !request.rules.empty()) &&
            tried.insert({rule->name, rule->location}).second)
          findings.push_back(tryRule(*rule, op, interpreter));
    printFindings(op, history.builders.lookup(op), std::move(findings));
    return WalkResult::advance();
  });

  if (history.firings.empty())
    llvm::outs() << "No rule fired.\n";
  for (auto [name, count] : history.firings)
    llvm::outs() << name.getValue() << " fired " << count
                 << (count == 1 ? " time.\n" : " times.\n");
  return 0;
}

#include "Commands.h"

#include "Driver/Observer.h"
#include "Proofs/Instances.h"
#include "Proofs/Prover.h"
#include "refold/Registration.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/Threading.h"
#include "mlir/Parser/Parser.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"

using namespace mlir;
using namespace refold;
using namespace refold::proofs;

namespace {
struct Finding {
  StringAttr rule;
  Location definition, place;
  Verdict verdict;
};

/// Proves each firing before it takes effect.
class Checker : public Observer {
public:
  Checker(const ProofOptions &options, std::function<void(Finding)> report)
      : prover(options.seconds, !options.reproducer.empty()),
        report(std::move(report)) {}

  void willFire(const Rule &rule, const Interpreter &firing) override {
    DictionaryAttr settings = firing.getSettings();
    auto flag = settings ? settings.getAs<IntegerAttr>("reassociate") : nullptr;
    report({rule.name, rule.location, firing.getAnchor()->getLoc(),
            firing.replacesAnchorAlone()
                ? prover.prove({firing.getAnchor(), firing.getCreated(),
                                firing.getReplacements()[0].values,
                                flag && !flag.getValue().isZero()})
                : Verdict{Outcome::Unsupported,
                          "replacing an op other than the root"}});
  }

private:
  Prover prover;
  std::function<void(Finding)> report;
};

/// All that was found out about one rule.
struct Summary {
  void add(const Verdict &verdict) {
    ++counts[llvm::to_underlying(verdict.outcome)];
    worst = std::max(worst, verdict.outcome);
    limits.insert(verdict.limits.begin(), verdict.limits.end());
  }
  Outcome worst = Outcome::Proved;
  std::array<unsigned, 5> counts = {};
  std::set<std::string> limits;
  llvm::SetVector<StringRef> coverage;
};

class Report {
public:
  explicit Report(const ProofOptions &options) : options(options) {}
  /// Prints a finding that is no proof.
  void add(Finding &finding, const Instances *instances = nullptr);
  /// Prints a line for each rule, and gives the exit code.
  int finish();

  llvm::MapVector<StringAttr, Summary> summaries;

private:
  const ProofOptions &options;
  bool hasReproducer = false;
};
} // namespace

void Report::add(Finding &finding, const Instances *instances) {
  Verdict &verdict = finding.verdict;
  Summary &summary = summaries[finding.rule];
  summary.add(verdict);
  if (instances)
    summary.coverage.insert(instances->coverage);
  // Generated instances would repeat one fault many times.
  if (verdict.outcome == Outcome::Proved ||
      (instances && summary.counts[llvm::to_underlying(verdict.outcome)] > 1))
    return;
  raw_ostream &os = llvm::outs();
  printPlace(os, finding.definition)
      << "rule '" << finding.rule.getValue() << "' is "
      << spell(verdict.outcome) << ": " << verdict.detail << '\n';
  if (instances)
    os << "  in " << instances->functionAt(finding.place) << '\n';
  else
    printPlace(os << "  ", finding.place) << "where it fired\n";
  if (verdict.outcome != Outcome::Refuted || options.reproducer.empty() ||
      hasReproducer)
    return;
  FailureOr<std::string> program = lowerForRunner(verdict.reproducer.get());
  hasReproducer =
      succeeded(program) &&
      succeeded(writeFile(options.reproducer, *program, finding.place));
  os << (hasReproducer ? "  " + options.reproducer + " shows it\n"
                       : "  no program is written: it would need a memref, a "
                         "scalable vector, an error shape or a huge tensor\n");
}

int Report::finish() {
  Outcome worst = Outcome::Proved;
  for (auto &[rule, summary] : summaries) {
    raw_ostream &os = llvm::outs() << llvm::left_justify(rule, 30) << ' ';
    if (llvm::sum_of(summary.counts) == 0) {
      os << "not covered: it fires on no instance\n";
      worst = std::max(worst, Outcome::Unknown);
      continue;
    }
    llvm::ListSeparator comma;
    for (auto [outcome, count] : llvm::enumerate(summary.counts))
      if (count)
        os << comma << count << ' ' << spell(static_cast<Outcome>(outcome));
    if (!summary.coverage.empty())
      os << " on " << llvm::join(summary.coverage, "; ");
    if (!summary.limits.empty())
      os << "; with " << llvm::join(summary.limits, ", ");
    os << '\n';
    worst = std::max(worst, summary.worst);
  }
  if (summaries.empty())
    llvm::outs() << "vacuous: no rule fires\n";
  return worst == Outcome::Refuted                        ? 1
         : worst == Outcome::Proved && !summaries.empty() ? 0
                                                          : 2;
}

static LogicalResult checkReproducer(const Request &request,
                                     const ProofOptions &options) {
  std::vector<std::string> inputs = request.rules;
  inputs.push_back(request.input);
  return checkDistinct(options.reproducer, inputs, request.commandLine);
}

int refold::verifyCommand(const Request &request, const ProofOptions &options) {
  if (failed(checkReproducer(request, options)))
    return 2;
  OwningOpRef<ModuleOp> module = request.parseInput();
  Report report(options);
  Checker checker(options, [&](Finding finding) {
    report.add(finding);
    llvm::outs().flush();
  });
  if (!module || failed(request.rewrite(*module, checker)))
    return 2;
  return report.finish();
}

int refold::verifyAllCommand(const Request &request,
                             const ProofOptions &options) {
  MLIRContext *context = request.commandLine.getContext();
  context->loadAllAvailableDialects();
  FailureOr<RuleSet> chosen = request.loadRules();
  if (failed(chosen) || failed(checkReproducer(request, options)))
    return 2;

  std::vector<Instances> all = generateInstances();
  if (options.printsInstances) {
    for (const Instances &instances : all)
      llvm::outs() << "// " << instances.sequence << ": " << instances.coverage
                   << '\n'
                   << instances.text << "// -----\n";
    return 0;
  }
  std::vector<std::vector<Finding>> findings(all.size());
  std::atomic<size_t> done = 0;
  auto proveOne = [&](size_t number) -> LogicalResult {
    const Instances &instances = all[number];
    auto module =
        parseSourceString<ModuleOp>(instances.text, context, "instances");
    Checker checker(options, [&](Finding finding) {
      findings[number].push_back(std::move(finding));
    });
    Request run = request;
    run.sequence = instances.sequence;
    run.settings = parseSettings(instances.settings, request.commandLine)
                       .value_or(nullptr);
    ApplyOptions applying{run.settings, nullptr, nullptr, &checker};
    if (!module ||
        failed(request.rules.empty() ? run.rewrite(*module, checker)
                                     : chosen->apply(*module, applying)))
      return failure();
    llvm::errs() << ("[" + Twine(++done) + "/" + Twine(all.size()) + "] " +
                     instances.coverage + "\n")
                        .str();
    return success();
  };
  if (failed(failableParallelForEachN(context, 0, all.size(), proveOne)))
    return 2;

  Report report(options);
  for (const Rule *rule : chosen->getRules())
    report.summaries[rule->name];
  for (auto [instances, found] : llvm::zip(all, findings))
    for (Finding &finding : found)
      report.add(finding, &instances);
  return report.finish();
}

int refold::evaluateCommand(const Request &request) {
  OwningOpRef<ModuleOp> module = request.parseInput();
  if (!module)
    return 1;
  auto main = module->lookupSymbol<func::FuncOp>("main");
  if (!main || !main.getBody().hasOneBlock() || main.getNumArguments() != 0)
    return failed(
        module->emitError("needs a @main with one block and no arguments"));
  return failed(printByMeaning(main.front(), llvm::outs()));
}

#include "Commands.h"
#include "Report.h"

#include "Loading/Embedded.h"
#include "Proofs/Variants/Examples.h"
#include "refold/Registration.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/Support/ThreadPool.h"
#include "llvm/Support/xxhash.h"

using namespace mlir;
using namespace refold;
using namespace refold::proofs;

namespace {
/// Proves each firing before it takes effect.
class Checker : public Observer {
public:
  Checker(const ProofOptions &options, Report &report)
      : prover(options.seconds, !options.reproducer.empty()), report(report) {}

  void willFire(const Rule &rule, const Interpreter &firing) override {
    report.add({rule.name, rule.location, firing.getAnchor()->getLoc(),
                prover.prove(firingOf(firing))});
    llvm::outs().flush();
  }

private:
  Prover prover;
  Report &report;
};
} // namespace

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
  Checker checker(options, report);
  if (!module || failed(request.rewrite(*module, checker)))
    return 2;
  return report.finish();
}

/// Each rule by itself on all examples. Then all together on each file, since
/// one rule may build what no example has.
static std::vector<Exploration> plan(const Request &request,
                                     const RuleSet &rules,
                                     ArrayRef<OwningOpRef<ModuleOp>> files,
                                     unsigned seed) {
  constexpr unsigned patienceAlone = 400, patienceTogether = 8;
  std::vector<Exploration> explorations;
  std::vector<Operation *> all;
  for (const OwningOpRef<ModuleOp> &file : files)
    llvm::append_range(all, functionsIn(file.get()));
  for (const Rule *rule : rules.getRules())
    explorations.push_back({{rule},
                            [alone = rules.only(rule)](
                                ModuleOp module, const ApplyOptions &options) {
                              return alone.apply(module, options);
                            },
                            all,
                            request.settings,
                            llvm::xxh3_64bits(rule->name.getValue()) + seed,
                            patienceAlone});
  auto together = [&](ModuleOp module, const ApplyOptions &options) {
    return request.rules.empty() ? applySequence(request.sequence, module,
                                                 options, request.exclude)
                                 : rules.apply(module, options);
  };
  for (const OwningOpRef<ModuleOp> &file : files)
    if (rules.getRules().size() > 1)
      explorations.push_back({rules.getRules(), together,
                              functionsIn(file.get()), request.settings, seed,
                              patienceTogether});
  return explorations;
}

static void runAll(std::vector<Exploration> &explorations,
                   const ProofOptions &options) {
  std::atomic<size_t> done = 0;
  llvm::DefaultThreadPool threads;
  for (Exploration &exploration : explorations)
    threads.async([&] {
      Prover prover(options.seconds, !options.reproducer.empty());
      explore(exploration, &prover);
      llvm::errs() << ("[" + Twine(++done) + "/" + Twine(explorations.size()) +
                       "] " +
                       (exploration.rules.size() == 1
                            ? exploration.rules[0]->name.getValue()
                            : "all together") +
                       "\n")
                          .str();
    });
  threads.wait();
}

/// Has `report` ask for each rule to fire, and each branch to be reached. A
/// part of the pack need not reach all of the helpers that it shares, nor need
/// the pack fire on a user's example.
static void expectCoverage(Report &report, const Request &request,
                           const RuleSet &rules) {
  auto isShipped = [](StringRef path) {
    return llvm::any_of(ArrayRef(embeddedFiles, embeddedFileCount),
                        [&](const EmbeddedFile &file) {
                          return path.ends_with("/" + std::string(file.path));
                        });
  };
  bool isWholePack = request.rules.empty() && request.exclude.empty() &&
                     request.input.empty() &&
                     (!request.settings || request.settings.empty());
  for (const Rule *rule : rules.getRules()) {
    if (request.input.empty() || !isShipped(Place(rule->location).file))
      report.expect(*rule);
    for (const Branch &branch : branchesOf(*rule))
      if (isWholePack || !isShipped(branch.file))
        report.unreached.insert(branch);
  }
}

int refold::verifyAllCommand(const Request &request,
                             const ProofOptions &options) {
  MLIRContext *context = request.commandLine.getContext();
  context->loadAllAvailableDialects();
  FailureOr<RuleSet> rules = request.loadRules();
  if (failed(rules) || failed(checkReproducer(request, options)))
    return 2;
  std::vector<OwningOpRef<ModuleOp>> files;
  if (request.input.empty())
    files = parseShippedExamples(context);
  else
    files.push_back(request.parseInput());
  if (!llvm::all_of(files, [](auto &file) { return bool(file); }))
    return 2;

  VariantDiagnostics diagnostics(context);
  std::vector<Exploration> explorations =
      plan(request, *rules, files, options.seed);
  auto hasFailed = [&] {
    return llvm::any_of(explorations, std::mem_fn(&Exploration::hasFailed));
  };
  if (options.printsInstances) {
    for (Exploration &exploration : explorations) {
      exploration.show = [](StringRef text) {
        llvm::outs() << text << "\n// -----\n";
      };
      explore(exploration, nullptr);
    }
    return hasFailed() ? 2 : 0;
  }
  runAll(explorations, options);

  Report report(options);
  expectCoverage(report, request, *rules);
  for (Exploration &exploration : explorations) {
    for (Finding &finding : exploration.findings)
      report.add(std::move(finding));
    for (const Branch &branch : exploration.reached)
      report.unreached.erase(branch);
  }
  int code = report.finish();
  return code == 0 && hasFailed() ? 2 : code;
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

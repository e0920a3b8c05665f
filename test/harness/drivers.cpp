// refold-drivers walk|greedy|convert|convert-eagerly SELECTORS FILE [OP...]
//
// Runs rules under one of MLIR's own drivers, for which each OP is illegal.

#include "refold/Native.h"
#include "refold/RuleSet.h"

#include "mlir/IR/Verifier.h"
#include "mlir/InitAllDialects.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Transforms/DialectConversion.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;

static LogicalResult drive(StringRef driver, ModuleOp module,
                           const FrozenRewritePatternSet &patterns,
                           ArrayRef<char *> illegal) {
  if (driver == "greedy")
    return applyPatternsGreedily(module, patterns);
  if (driver == "walk") {
    walkAndApplyPatterns(module, patterns);
    return success();
  }
  ConversionTarget target(*module.getContext());
  target.markUnknownOpDynamicallyLegal([](Operation *) { return true; });
  for (const char *name : illegal)
    target.addIllegalOp(OperationName(name, module.getContext()));
  ConversionConfig config;
  config.allowPatternRollback = driver == "convert";
  return applyPartialConversion(module, target, patterns, config);
}

/// Has the name of a native that the shipped rules call, and must go on
/// calling.
static int64_t order(refold::Call &call, int64_t) {
  return call.fail("a shipped rule has called the host's native");
}

int main(int argc, char **argv) {
  if (argc < 4)
    return 2;
  DialectRegistry registry;
  registerAllDialects(registry);
  refold::registerNatives(registry,
                          refold::native<order>("Order", "number", ""));
  MLIRContext context(registry);
  auto module = parseSourceFile<ModuleOp>(argv[3], &context);
  std::vector<std::string> selectors;
  for (StringRef selector : llvm::split(argv[2], ','))
    selectors.push_back(selector.str());
  auto rules = refold::RuleSet::load(selectors, UnknownLoc::get(&context));
  if (!module || failed(rules))
    return 2;
  RewritePatternSet patterns(&context);
  rules->addTo(patterns);
  LogicalResult outcome = drive(argv[1], *module, std::move(patterns),
                                ArrayRef(argv + 4, argv + argc));
  if (failed(verify(*module)))
    return 2;
  llvm::outs() << (succeeded(outcome) ? "// done\n" : "// failed\n") << *module;
  return 0;
}

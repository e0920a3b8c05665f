#include "Proofs/Variants/Examples.h"

#include "Proofs/Variants/Variation.h"

#include "mlir/Parser/Parser.h"

using namespace mlir;
using namespace refold;

static constexpr std::pair<StringLiteral, StringLiteral> tests[] = {
#include "Examples.inc"
};

std::vector<Operation *> proofs::functionsIn(ModuleOp module) {
  std::vector<Operation *> functions;
  module.walk([&](func::FuncOp function) {
    if (!function.isExternal())
      functions.push_back(function);
  });
  return functions;
}

/// Some tests are about the limits on size.
static bool isHuge(Operation *function) {
  constexpr int64_t opLimit = 100, laneLimit = 4096;
  int64_t ops = 0;
  function->walk([&](Operation *op) { ops += 1 + op->getNumOperands() / 8; });
  return ops > opLimit || proofs::mostLanesIn(function) > laneLimit;
}

std::vector<OwningOpRef<ModuleOp>>
proofs::parseShippedExamples(MLIRContext *context) {
  std::vector<OwningOpRef<ModuleOp>> modules;
  for (auto [path, text] : tests) {
    OwningOpRef<ModuleOp> module =
        parseSourceString<ModuleOp>(text, context, path);
    for (Operation *function :
         module ? functionsIn(*module) : std::vector<Operation *>())
      if (isHuge(function))
        cast<func::FuncOp>(function).eraseBody();
    modules.push_back(std::move(module));
  }
  return modules;
}

// toyc FILE: applies Toy's own rule, then all of refold, and prints the result.

#include "ToyDialect.h"
#include "toy.rules.h"

#include "refold/Registration.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/InitAllDialects.h"
#include "mlir/Parser/Parser.h"

using namespace mlir;

int main(int argc, char **argv) {
  DialectRegistry registry;
  registerAllDialects(registry);
  registerToy(registry);
  MLIRContext context(registry);

  auto module = parseSourceFile<ModuleOp>(argc > 1 ? argv[1] : "-", &context);
  FailureOr<refold::RuleSet> rules =
      refold::RuleSet::load(toy_rules, sizeof(toy_rules), &context);
  if (!module || failed(rules) || failed(rules->apply(*module)) ||
      failed(refold::applySequence("refold_optimize", *module)))
    return 1;
  llvm::outs() << *module << '\n';
  return 0;
}

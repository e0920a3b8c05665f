// refold-api-timer c|c++ SEQUENCE FILE
//
// Prints the milliseconds that an API takes to run SEQUENCE in a fresh context.

#include "refold-c/Refold.h"
#include "refold/Registration.h"

#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Support.h"
#include "mlir/InitAllDialects.h"
#include "mlir/Parser/Parser.h"

#include <chrono>

using namespace mlir;

int main(int argc, char **argv) {
  if (argc != 4)
    return 2;
  DialectRegistry registry;
  registerAllDialects(registry);
  MLIRContext context(registry);
  OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(argv[3], &context);
  if (!module)
    return 1;

  StringRef sequence = argv[2];
  Operation *target = *module;
  auto start = std::chrono::steady_clock::now();
  LogicalResult result =
      StringRef(argv[1]) == "c"
          ? unwrap(refoldApplySequence(wrap(sequence), wrap(target), {}))
          : refold::applySequence(sequence, target);
  std::chrono::duration<double, std::milli> time =
      std::chrono::steady_clock::now() - start;
  llvm::outs() << time.count() << '\n';
  return failed(result);
}

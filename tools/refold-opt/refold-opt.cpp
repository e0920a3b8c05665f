// `mlir-opt` with refold built in.

#include "refold/Registration.h"

#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"

int main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  mlir::registerAllDialects(registry);
  mlir::registerAllExtensions(registry);
  mlir::registerAllPasses();
  refold::registerTransformOps(registry);
  refold::registerRefoldPass();
  return mlir::asMainReturnCode(
      mlir::MlirOptMain(argc, argv, "refold's optimizer driver\n", registry));
}

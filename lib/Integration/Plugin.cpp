// The entry points that `mlir-opt` looks for in a plugin.

#include "refold/Registration.h"

#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"

using namespace mlir;

extern "C" DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Refold", REFOLD_VERSION,
          [](DialectRegistry *registry) {
            refold::registerTransformOps(*registry);
          }};
}

extern "C" PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Refold", REFOLD_VERSION,
          refold::registerRefoldPass};
}

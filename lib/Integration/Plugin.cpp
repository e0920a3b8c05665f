// The entry points that `mlir-opt` looks for in a plugin.

#include "refold/Registration.h"

#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"

#include <dlfcn.h>

using namespace mlir;

/// Ends a host that has another MLIR, which would only warn and then crash.
static uint32_t apiVersionForHost() {
  // A plain call would reach the LLVM that this library brings along.
  using GetVersion = void (*)(unsigned *, unsigned *, unsigned *);
  unsigned major = LLVM_VERSION_MAJOR, minor = 0, patch = 0;
  if (void *symbol = dlsym(RTLD_DEFAULT, "LLVMGetVersion"))
    reinterpret_cast<GetVersion>(symbol)(&major, &minor, &patch);
  if (major != LLVM_VERSION_MAJOR)
    llvm::reportFatalUsageError("refold was built for MLIR " +
                                Twine(LLVM_VERSION_MAJOR) +
                                ", but this program uses MLIR " + Twine(major));
  return MLIR_PLUGIN_API_VERSION;
}

extern "C" DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {apiVersionForHost(), "Refold", REFOLD_VERSION,
          [](DialectRegistry *registry) {
            refold::registerTransformOps(*registry);
          }};
}

extern "C" PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {apiVersionForHost(), "Refold", REFOLD_VERSION,
          refold::registerRefoldPass};
}

#include "ToyDialect.h"

#include "refold/Native.h"

#include "mlir/IR/OpDefinition.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"

using namespace mlir;

namespace {
/// The product of two indices.
struct ScaleOp : Op<ScaleOp, OpTrait::OneResult, OpTrait::NOperands<2>::Impl> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ScaleOp)
  using Op::Op;
  static StringRef getOperationName() { return "toy.scale"; }
  static ArrayRef<StringRef> getAttributeNames() { return {}; }
};

struct ToyDialect : Dialect {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ToyDialect)
  static StringRef getDialectNamespace() { return "toy"; }
  explicit ToyDialect(MLIRContext *context)
      : Dialect(getDialectNamespace(), context, TypeID::get<ToyDialect>()) {
    addOperations<ScaleOp>();
  }
};
} // namespace

static int64_t exactLog2(refold::Call &call, int64_t number) {
  if (!llvm::isPowerOf2_64(number))
    return call.decline("the number is no power of two");
  return llvm::Log2_64(number);
}

void registerToy(DialectRegistry &registry) {
  registry.insert<ToyDialect>();
  refold::registerNatives(
      registry, refold::native<exactLog2>("Log2", "number",
                                          "The exponent of a power of two."));
}

extern "C" DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Toy", "1",
          [](DialectRegistry *registry) { registerToy(*registry); }};
}

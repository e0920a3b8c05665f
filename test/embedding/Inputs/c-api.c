// c-api FILE SEQUENCE: rewrites FILE through the C API, in two contexts at
// once.

#include "refold-c/Refold.h"

#include "mlir-c/RegisterEverything.h"

#include <stdio.h>

static void print(MlirStringRef text, void *stream) {
  (void)fwrite(text.data, 1, text.length, stream);
}

static MlirModule parse(const char *path) {
  MlirDialectRegistry registry = mlirDialectRegistryCreate();
  mlirRegisterAllDialects(registry);
  MlirContext context = mlirContextCreateWithRegistry(registry, true);
  mlirDialectRegistryDestroy(registry);
  return mlirModuleCreateParseFromFile(context,
                                       mlirStringRefCreateFromCString(path));
}

static void printAndDestroy(MlirModule module) {
  MlirContext context = mlirModuleGetContext(module);
  mlirOperationPrint(mlirModuleGetOperation(module), print, stdout);
  mlirModuleDestroy(module);
  mlirContextDestroy(context);
}

int main(int argc, char **argv) {
  if (argc != 3)
    return 2;
  MlirModule first = parse(argv[1]);
  MlirModule second = parse(argv[1]);
  MlirContext context = mlirModuleGetContext(first);
  MlirStringRef selector = mlirStringRefCreateFromCString("tensor");
  RefoldRuleSet rules = refoldRuleSetLoad(context, 1, &selector);
  MlirAttribute none = {nullptr};
  MlirAttribute misspelt = mlirAttributeParseGet(
      context, mlirStringRefCreateFromCString("{weigh_costs = true}"));
  if (refoldRuleSetIsNull(rules) ||
      mlirLogicalResultIsSuccess(
          refoldRuleSetApply(rules, mlirModuleGetOperation(first), misspelt)) ||
      !refoldRuleSetIsNull(refoldRuleSetLoadCompiled(context, selector)) ||
      mlirLogicalResultIsFailure(
          refoldApplySequence(mlirStringRefCreateFromCString(argv[2]),
                              mlirModuleGetOperation(second), none)) ||
      mlirLogicalResultIsFailure(
          refoldRuleSetApply(rules, mlirModuleGetOperation(first), none)))
    return 1;
  refoldRuleSetDestroy(rules);
  printAndDestroy(first);
  printAndDestroy(second);
  return 0;
}

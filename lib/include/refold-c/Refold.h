// The C API: loading rules and applying them. Errors go to the context's
// diagnostic handlers.

#ifndef REFOLD_C_REFOLD_H
#define REFOLD_C_REFOLD_H

#include "mlir-c/IR.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Must be destroyed before its context. Any number of threads may apply it.
typedef struct RefoldRuleSet {
  void *ptr;
} RefoldRuleSet;

static inline bool refoldRuleSetIsNull(RefoldRuleSet rules) {
  return !rules.ptr;
}

/// Loads families, files, rule names or paths. Null after an error.
MLIR_CAPI_EXPORTED RefoldRuleSet refoldRuleSetLoad(
    MlirContext context, intptr_t count, const MlirStringRef *selectors);

/// Loads what `refold compile` wrote. Null after an error.
MLIR_CAPI_EXPORTED RefoldRuleSet refoldRuleSetLoadCompiled(MlirContext context,
                                                           MlirStringRef bytes);

MLIR_CAPI_EXPORTED void refoldRuleSetDestroy(RefoldRuleSet rules);

/// Rewrites the ops in `target`. `settings` is a dictionary, or null.
MLIR_CAPI_EXPORTED MlirLogicalResult refoldRuleSetApply(RefoldRuleSet rules,
                                                        MlirOperation target,
                                                        MlirAttribute settings);

/// Runs a named sequence, such as "refold_optimize".
MLIR_CAPI_EXPORTED MlirLogicalResult refoldApplySequence(
    MlirStringRef name, MlirOperation target, MlirAttribute settings);

MLIR_CAPI_EXPORTED void
refoldRegisterTransformOps(MlirDialectRegistry registry);
MLIR_CAPI_EXPORTED void refoldRegisterPass(void);

#ifdef __cplusplus
}
#endif

#endif // REFOLD_C_REFOLD_H

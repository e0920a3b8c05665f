#ifndef REFOLD_TRANSFORM_OPS
#define REFOLD_TRANSFORM_OPS

include "mlir/Dialect/Transform/IR/TransformDialect.td"
include "mlir/Dialect/Transform/Interfaces/TransformInterfaces.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def ApplyRulesOp : Op<Transform_Dialect, "refold.apply_rules",
    [DeclareOpInterfaceMethods<TransformOpInterface>,
     DeclareOpInterfaceMethods<MemoryEffectsOpInterface>]> {
  let summary = "Applies rules inside each target until none applies";
  let description = [{
    Reads its handle and consumes none. A handle to a replaced op follows the
    replacement if its type allows, and loses the op otherwise. Transform ops
    are never rewritten. Any error is a definite failure.
  }];
  let arguments = (ins TransformHandleTypeInterface:$target,
                       StrArrayAttr:$rules,
                       OptionalAttr<StrArrayAttr>:$exclude,
                       OptionalAttr<DictionaryAttr>:$settings,
                       OptionalAttr<ConfinedAttr<I64Attr, [IntNonNegative]>>:$max_firings);
  let assemblyFormat = "$rules `to` $target attr-dict `:` type($target)";
  let cppNamespace = "::refold";
}

def ApplyRulePatternsOp : Op<Transform_Dialect, "apply_patterns.refold.rules",
    [DeclareOpInterfaceMethods<PatternDescriptorOpInterface,
                               ["populatePatternsWithState"]>]> {
  let summary = "Adds rules to the patterns of a `transform.apply_patterns`";
  let arguments = (ins StrArrayAttr:$rules,
                       OptionalAttr<StrArrayAttr>:$exclude,
                       OptionalAttr<DictionaryAttr>:$settings);
  let assemblyFormat = "$rules attr-dict";
  let cppNamespace = "::refold";
}

#endif // REFOLD_TRANSFORM_OPS

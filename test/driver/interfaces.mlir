// Every interface does the same job.
// RUN: rm -rf %t && split-file %s %t
// RUN: refold-opt %t/in.mlir --refold | FileCheck %s
// RUN: refold-opt %t/in.mlir --refold=rules=ExtractOfExpand | FileCheck %s
// RUN: mlir-opt %t/in.mlir --load-pass-plugin=%libRefold --pass-pipeline='builtin.module(refold)' | FileCheck %s
// RUN: mlir-opt %t/in.mlir --load-pass-plugin=%libRefold --pass-pipeline='builtin.module(func.func(refold{rules=tensor}))' | FileCheck %s
// RUN: %mlir-opt-with-scripts %t/in.mlir --transform-interpreter=entry-point=refold_optimize | FileCheck %s
// RUN: %mlir-opt %t/in.mlir --transform-preload-library=transform-library-paths=%t/patterns.mlir --transform-interpreter | FileCheck %s

// CHECK-NOT: expand_shape
// CHECK: tensor.extract %arg0[

// Rules can be left out, and a run can stop early.
// RUN: refold-opt %t/in.mlir --refold=exclude=ExtractOfExpand | FileCheck %s --check-prefix=NONE
// RUN: refold-opt %t/in.mlir --refold=max-firings=0 | FileCheck %s --check-prefix=NONE
// RUN: refold-opt %t/in.mlir --refold=max-firings=1 | FileCheck %s --check-prefix=ONE
// RUN: %mlir-opt-with-scripts %t/in.mlir --transform-interpreter=entry-point=refold_optimize \
// RUN:   --mlir-disable-threading --mlir-debug-counter=refold-rule-count=1 | FileCheck %s --check-prefix=ONE
// RUN: %mlir-opt %t/in.mlir --transform-preload-library=transform-library-paths=%t/one.mlir --transform-interpreter \
// RUN:   | FileCheck %s --check-prefix=ONE
// NONE-COUNT-2: tensor.extract %expanded
// ONE: tensor.extract %arg0[
// ONE: tensor.extract %expanded

// RUN: refold-opt %t/in.mlir --refold --remarks-filter=refold -o /dev/null 2>&1 | FileCheck %s --check-prefix=TRACE
// TRACE: in.mlir:3:8: remark: [Passed] ExtractOfExpand {{.*}}before="{{.*}}tensor.extract %arg0[%arg1, %arg1]{{.*}}then="{{.*}}arith.muli
// TRACE: remark: [Analysis] ExtractOfExpand {{.*}}firings=2
// RUN: refold-opt %t/in.mlir --refold --log-actions-to=- -o /dev/null | FileCheck %s --check-prefix=ACTION
// ACTION: `refold-rule` ExtractOfExpand

//--- in.mlir
func.func @f(%t: tensor<12xf32>, %i: index) -> (f32, f32) {
  %v = tensor.expand_shape %t [[0, 1]] output_shape [3, 4] : tensor<12xf32> into tensor<3x4xf32>
  %x = tensor.extract %v[%i, %i] : tensor<3x4xf32>
  %y = tensor.extract %v[%i, %i] : tensor<3x4xf32>
  return %x, %y : f32, f32
}

//--- patterns.mlir
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    transform.apply_patterns to %root {
      transform.apply_patterns.refold.rules ["tensor"]
      transform.apply_patterns.tensor.fold_tensor_empty
    } : !transform.any_op
    transform.yield
  }
}

//--- one.mlir
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    transform.refold.apply_rules ["tensor"] to %root
        {max_firings = 1, exclude = ["DimOfExpand"]} : !transform.any_op
    transform.yield
  }
}

// RUN: %mlir-opt-with-scripts %s --transform-interpreter=entry-point=refold_lower_shapes_checked -o %t
// RUN: FileCheck %s < %t
// RUN: not %execute < %t 2>&1 | FileCheck %s --check-prefix=ABORTS
// RUN: %mlir-opt-with-scripts %s --transform-interpreter=entry-point=refold_lower_shapes \
// RUN:   | FileCheck %s --check-prefix=UNCHECKED

// CHECK: cf.assert %{{.*}}, "an error shape or size was converted to extents or an index"
// UNCHECKED-NOT: cf.assert
func.func @extents(%a: tensor<1xindex>, %b: tensor<1xindex>) -> tensor<?xindex> {
  %0 = shape.broadcast %a, %b : tensor<1xindex>, tensor<1xindex> -> !shape.shape
  %1 = shape.to_extent_tensor %0 : !shape.shape -> tensor<?xindex>
  return %1 : tensor<?xindex>
}

// ABORTS: mlir-runner exited with -6
func.func @main() {
  %a = arith.constant dense<[2]> : tensor<1xindex>
  %b = arith.constant dense<[3]> : tensor<1xindex>
  %r = func.call @extents(%a, %b) : (tensor<1xindex>, tensor<1xindex>) -> tensor<?xindex>
  return
}

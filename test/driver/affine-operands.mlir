// An index that an affine op uses must stay a valid symbol.
// RUN: refold-opt %s --refold=sequence=refold_lower_shapes | FileCheck %s

// CHECK-LABEL: func @bound(
// CHECK: shape.dim
// CHECK: affine.for
func.func @bound(%t: tensor<*xf32>, %i: index) {
  affine.for %outer = 0 to 4 {
    %n = shape.dim %t, %i : tensor<*xf32>, index -> index
    %m = arith.addi %n, %n : index
    affine.for %inner = 0 to %m {
      vector.print %inner : index
    }
  }
  return
}

// An index that an affine op uses must stay a valid symbol, which a read is not.
// RUN: refold-opt %s --refold=rules=tensor | FileCheck %s

// CHECK: tensor.dim %reshape
// CHECK: affine.for
func.func @bound(%t: tensor<?xf32>, %s: tensor<1xindex>) {
  %c0 = arith.constant 0 : index
  %v = tensor.reshape %t(%s) : (tensor<?xf32>, tensor<1xindex>) -> tensor<?xf32>
  affine.for %outer = 0 to 4 {
    %n = tensor.dim %v, %c0 : tensor<?xf32>
    affine.for %inner = 0 to %n {
      vector.print %inner : index
    }
  }
  return
}

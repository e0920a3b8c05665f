// LLVM packs a vector of i1 into bits, but an array of them into bytes, so four
// reads of one element are not one read of four.
// RUN: %mlir-opt-with-scripts %s %every-family | %execute | FileCheck %s
// CHECK: ( ( 1 ), ( 0 ), ( 1 ), ( 1 ) )
func.func @main() {
  %t = arith.constant dense<[true,false,true,true]> : tensor<4xi1>
  %p = arith.constant 0 : i1
  %c0 = arith.constant 0 : index
  %q = tensor.expand_shape %t [[0,1]] output_shape [4,1] : tensor<4xi1> into tensor<4x1xi1>
  %e = vector.transfer_read %q[%c0,%c0], %p {in_bounds=[true,true]} : tensor<4x1xi1>, vector<4x1xi1>
  %x = arith.extui %e : vector<4x1xi1> to vector<4x1xi32>
  vector.print %x : vector<4x1xi32>
  return
}

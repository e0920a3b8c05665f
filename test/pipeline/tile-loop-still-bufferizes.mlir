// RUN: %every-pipeline %s

// An ordinary tile loop must still bufferize in place.
// PRINTS: ( 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6, 6 )
func.func @subject(%t: tensor<16xi32>) -> tensor<16xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %r = scf.for %i = %c0 to %c4 step %c1 iter_args(%a = %t) -> tensor<16xi32> {
    %e = tensor.expand_shape %a [[0, 1]] output_shape [4, 4] : tensor<16xi32> into tensor<4x4xi32>
    %s = tensor.extract_slice %e[%i, 0][1, 4][1, 1] : tensor<4x4xi32> to tensor<4xi32>
    %f = linalg.add ins(%s, %s : tensor<4xi32>, tensor<4xi32>) outs(%s : tensor<4xi32>) -> tensor<4xi32>
    %u = tensor.insert_slice %f into %e[%i, 0][1, 4][1, 1] : tensor<4xi32> into tensor<4x4xi32>
    %c = tensor.collapse_shape %u [[0, 1]] : tensor<4x4xi32> into tensor<16xi32>
    scf.yield %c : tensor<16xi32>
  }
  return %r : tensor<16xi32>
}
func.func @main() {
  %c0 = arith.constant 0 : index
  %z = arith.constant 0 : i32
  %t = arith.constant dense<3> : tensor<16xi32>
  %w = call @subject(%t) : (tensor<16xi32>) -> tensor<16xi32>
  %r = vector.transfer_read %w[%c0], %z : tensor<16xi32>, vector<16xi32>
  vector.print %r : vector<16xi32>
  return
}

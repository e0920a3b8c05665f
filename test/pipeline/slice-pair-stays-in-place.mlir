// RUN: %every-pipeline %s

// Bufferization pairs the two slices only while both are of the same tensor.
// PRINTS: 6
func.func @subject(%t: tensor<64xi32>, %i: index) -> tensor<8x8xi32> {
  %rows = tensor.expand_shape %t [[0, 1]] output_shape [8, 8] : tensor<64xi32> into tensor<8x8xi32>
  %row = tensor.extract_slice %rows[%i, 0] [1, 8] [1, 1] : tensor<8x8xi32> to tensor<8xi32>
  %twice = linalg.add ins(%row, %row : tensor<8xi32>, tensor<8xi32>) outs(%row : tensor<8xi32>) -> tensor<8xi32>
  %new = tensor.insert_slice %twice into %rows[%i, 0] [1, 8] [1, 1] : tensor<8xi32> into tensor<8x8xi32>
  return %new : tensor<8x8xi32>
}
func.func @main() {
  %c2 = arith.constant 2 : index
  %t = arith.constant dense<3> : tensor<64xi32>
  %r = call @subject(%t, %c2) : (tensor<64xi32>, index) -> tensor<8x8xi32>
  %x = tensor.extract %r[%c2, %c2] : tensor<8x8xi32>
  vector.print %x : i32
  return
}

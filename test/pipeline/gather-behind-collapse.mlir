// RUN: %every-pipeline %s

// The collapse copies the tile, and only that copy can be gathered from.
// PRINTS: ( 0, 28, 37, 46 )
func.func @subject(%t: tensor<8x8xi32>) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %tile = tensor.extract_slice %t[2, 2] [4, 4] [1, 1] : tensor<8x8xi32> to tensor<4x4xi32>
  %flat = tensor.collapse_shape %tile [[0, 1]] : tensor<4x4xi32> into tensor<16xi32>
  %new = tensor.insert %zero into %flat[%c0] : tensor<16xi32>
  %rows = tensor.expand_shape %new [[0, 1]] output_shape [4, 4] : tensor<16xi32> into tensor<4x4xi32>
  %e = tensor.empty() : tensor<4xi32>
  %g = linalg.map outs(%e : tensor<4xi32>) (%old: i32) {
    %j = linalg.index 0 : index
    %x = tensor.extract %rows[%j, %j] : tensor<4x4xi32>
    linalg.yield %x : i32
  }
  %v = vector.transfer_read %g[%c0], %zero : tensor<4xi32>, vector<4xi32>
  vector.print %v : vector<4xi32>
  return
}
func.func @main() {
  %t = arith.constant dense<[[1, 2, 3, 4, 5, 6, 7, 8],
      [9, 10, 11, 12, 13, 14, 15, 16],
      [17, 18, 19, 20, 21, 22, 23, 24],
      [25, 26, 27, 28, 29, 30, 31, 32],
      [33, 34, 35, 36, 37, 38, 39, 40],
      [41, 42, 43, 44, 45, 46, 47, 48],
      [49, 50, 51, 52, 53, 54, 55, 56],
      [57, 58, 59, 60, 61, 62, 63, 64]]> : tensor<8x8xi32>
  call @subject(%t) : (tensor<8x8xi32>) -> ()
  return
}

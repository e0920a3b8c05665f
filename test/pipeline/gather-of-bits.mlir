// RUN: %every-pipeline %s

// A gather of `i1` must not become a load, which takes the bits for packed.
// PRINTS: ( 1, 0, 0, 1 )
func.func @subject(%t: tensor<4xi1>) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %column = tensor.expand_shape %t [[0, 1]] output_shape [4, 1] : tensor<4xi1> into tensor<4x1xi1>
  %e = tensor.empty() : tensor<4xi32>
  %g = linalg.map outs(%e : tensor<4xi32>) (%old: i32) {
    %j = linalg.index 0 : index
    %bit = tensor.extract %column[%j, %c0] : tensor<4x1xi1>
    %x = arith.extui %bit : i1 to i32
    linalg.yield %x : i32
  }
  %v = vector.transfer_read %g[%c0], %zero : tensor<4xi32>, vector<4xi32>
  vector.print %v : vector<4xi32>
  return
}
func.func @main() {
  %t = arith.constant dense<[true, false, false, true]> : tensor<4xi1>
  call @subject(%t) : (tensor<4xi1>) -> ()
  return
}

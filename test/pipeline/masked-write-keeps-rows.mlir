// RUN: %every-pipeline %s

// Masked-off rows keep their values; stock bufferization loses them if the write seems to cover the whole tensor.
// PRINTS: ( ( -1, -1 ), ( 3, 4 ), ( 5, 6 ), ( 7, 8 ) )
func.func @subject(%t: tensor<4x2xi32>, %v: vector<4x2xi32>, %n: index) -> (tensor<1x4x2xi32>, i32) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %m = vector.create_mask %n, %c2 : vector<4x2xi1>
  %e = tensor.expand_shape %t [[0, 1], [2]] output_shape [1, 4, 2] : tensor<4x2xi32> into tensor<1x4x2xi32>
  %w = vector.transfer_write %v, %e[%c0, %c0, %c0], %m {in_bounds = [true, true]} : vector<4x2xi32>, tensor<1x4x2xi32>
  %old = tensor.extract %t[%c0, %c0] : tensor<4x2xi32>
  return %w, %old : tensor<1x4x2xi32>, i32
}
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %z = arith.constant 0 : i32
  %t = arith.constant dense<[[1, 2], [3, 4], [5, 6], [7, 8]]> : tensor<4x2xi32>
  %v = arith.constant dense<-1> : vector<4x2xi32>
  %w, %old = call @subject(%t, %v, %c1) : (tensor<4x2xi32>, vector<4x2xi32>, index) -> (tensor<1x4x2xi32>, i32)
  %r = vector.transfer_read %w[%c0, %c0, %c0], %z : tensor<1x4x2xi32>, vector<4x2xi32>
  vector.print %r : vector<4x2xi32>
  return
}

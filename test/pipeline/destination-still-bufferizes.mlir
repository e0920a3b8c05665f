// RUN: %every-pipeline %s

// A longer life for the source must not make a required in-place write impossible.
// PRINTS: 2
func.func @subject(%t: tensor<4xi32>, %new: tensor<4xi32>, %i: index) -> (tensor<4xi32>, i32) {
  %z = arith.constant 0 : i32
  %p = tensor.pad %t low[1] high[1] { ^bb0(%k: index): tensor.yield %z : i32 } : tensor<4xi32> to tensor<6xi32>
  %r = bufferization.materialize_in_destination %new in %t : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  %x = tensor.extract %p[%i] : tensor<6xi32>
  return %r, %x : tensor<4xi32>, i32
}
func.func @main() {
  %c2 = arith.constant 2 : index
  %t = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi32>
  %u = arith.constant dense<9> : tensor<4xi32>
  %r:2 = call @subject(%t, %u, %c2) : (tensor<4xi32>, tensor<4xi32>, index) -> (tensor<4xi32>, i32)
  vector.print %r#1 : i32
  return
}

// RUN: %every-pipeline %s

// Fusion and vectorization must still see a gather as a gather.
// PRINTS: ( 5, 2, 7, 4 )
func.func @subject(%t: tensor<8xi32>, %ids: tensor<4xindex>) -> tensor<4xi32> {
  %z = arith.constant 0 : i32
  %tt = tensor.expand_shape %t [[0,1]] output_shape [2,4] : tensor<8xi32> into tensor<2x4xi32>
  %e = tensor.empty() : tensor<4xi32>
  %r = linalg.generic {indexing_maps = [affine_map<(j) -> (j)>], iterator_types = ["parallel"]} outs(%e : tensor<4xi32>) {
  ^bb0(%o: i32):
    %j = linalg.index 0 : index
    %q = tensor.extract %ids[%j] : tensor<4xindex>
    %x = func.call @at(%t, %q, %j) : (tensor<8xi32>, index, index) -> i32
    linalg.yield %x : i32
  } -> tensor<4xi32>
  return %r : tensor<4xi32>
}
func.func private @at(%t: tensor<8xi32>, %q: index, %j: index) -> i32 {
  %tt = tensor.expand_shape %t [[0,1]] output_shape [2,4] : tensor<8xi32> into tensor<2x4xi32>
  %y = tensor.extract %tt[%q, %j] : tensor<2x4xi32>
  return %y : i32
}
func.func @main() {
  %c0 = arith.constant 0 : index
  %z = arith.constant 0 : i32
  %a0 = arith.constant dense<[1, 2, 3, 4, 5, 6, 7, 8]> : tensor<8xi32>
  %a1 = arith.constant dense<[1, 0, 1, 0]> : tensor<4xindex>
  %r:1 = call @subject(%a0, %a1) : (tensor<8xi32>, tensor<4xindex>) -> (tensor<4xi32>)
  %p0 = vector.transfer_read %r#0[%c0], %z : tensor<4xi32>, vector<4xi32>
  vector.print %p0 : vector<4xi32>
  return
}

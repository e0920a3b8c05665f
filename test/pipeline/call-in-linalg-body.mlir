// RUN: %every-pipeline %s

// Once its call is inlined the body can be vectorized, so the read must not branch.
// PRINTS: ( ( 0, 0, 5 ), ( 0, 0, 5 ) )
func.func private @id(%a: index) -> index {
  return %a : index
}

func.func @subject(%t: tensor<16xi32>, %ids: tensor<3xindex>) attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %z = arith.constant 0 : i32
  %e = tensor.empty() : tensor<2x3xi32>
  %p = tensor.expand_shape %t [[0, 1]] output_shape [4, 4] : tensor<16xi32> into tensor<4x4xi32>
  %pp = tensor.pad %p low[1, 1] high[0, 0] { ^bb0(%a: index, %b: index): tensor.yield %z : i32 } : tensor<4x4xi32> to tensor<5x5xi32>
  %g = linalg.generic {indexing_maps=[affine_map<(i, j)->(j)>, affine_map<(i, j)->(i, j)>], iterator_types=["parallel", "parallel"]} ins(%ids: tensor<3xindex>) outs(%e: tensor<2x3xi32>) attrs = {gather, plane} {
  ^bb0(%k: index, %o: i32):
    %j = linalg.index 1 : index
    %j2 = func.call @id(%j) : (index)->index
    %x = tensor.extract %pp[%k, %j2] : tensor<5x5xi32>
    linalg.yield %x : i32
  } -> tensor<2x3xi32>
  %gr = vector.transfer_read %g[%c0, %c0], %z : tensor<2x3xi32>, vector<2x3xi32>
  vector.print %gr : vector<2x3xi32>
  return
}

func.func @main() {
  %t = arith.constant dense<[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]> : tensor<16xi32>
  %ids = arith.constant dense<[3, 0, 2]> : tensor<3xindex>
  call @subject(%t, %ids) : (tensor<16xi32>, tensor<3xindex>)->()
  return
}

// RUN: %every-pipeline %s

// out[j] = view[ids[j], j]. Stock's vectorizer takes the flat index ids[j] * 4 + j for a contiguous load.
// PRINTS: ( 4, 1, 6, 3 )
func.func @subject(%flat: tensor<8xi32>, %ids: tensor<4xindex>) -> tensor<4xi32> {
  %m = tensor.expand_shape %flat [[0, 1]] output_shape [2, 4] : tensor<8xi32> into tensor<2x4xi32>
  %e = tensor.empty() : tensor<4xi32>
  %r = linalg.generic {indexing_maps = [affine_map<(j) -> (j)>, affine_map<(j) -> (j)>], iterator_types = ["parallel"]}
      ins(%ids : tensor<4xindex>) outs(%e : tensor<4xi32>) {
  ^bb0(%row: index, %o: i32):
    %j = linalg.index 0 : index
    %x = tensor.extract %m[%row, %j] : tensor<2x4xi32>
    linalg.yield %x : i32
  } -> tensor<4xi32>
  return %r : tensor<4xi32>
}
func.func @main() {
  %flat = arith.constant dense<[0, 1, 2, 3, 4, 5, 6, 7]> : tensor<8xi32>
  %ids = arith.constant dense<[1, 0, 1, 0]> : tensor<4xindex>
  %r = call @subject(%flat, %ids) : (tensor<8xi32>, tensor<4xindex>) -> tensor<4xi32>
  %c0 = arith.constant 0 : index
  %z = arith.constant 0 : i32
  %v = vector.transfer_read %r[%c0], %z {in_bounds = [true]} : tensor<4xi32>, vector<4xi32>
  vector.print %v : vector<4xi32>
  return
}

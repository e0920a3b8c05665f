// RUN: %every-pipeline %s

// The block argument is a strided slice, of which the collapse takes a copy.
// PRINTS: ( ( 6, 7, 10 ), ( 6, 10, 14 ) )
func.func @subject(%t: tensor<4x4xi32>) attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %z = arith.constant 0 : i32
  %v = tensor.extract_slice %t[1, 1][3, 2][1, 1] : tensor<4x4xi32> to tensor<3x2xi32>
  cf.br ^n(%v : tensor<3x2xi32>)
^n(%w: tensor<3x2xi32>):
  %fl = tensor.collapse_shape %w [[0, 1]] : tensor<3x2xi32> into tensor<6xi32>
  %e = tensor.empty() : tensor<2x3xi32>
  %g = linalg.generic {indexing_maps=[affine_map<(i, j)->(i, j)>], iterator_types=["parallel", "parallel"]} outs(%e: tensor<2x3xi32>) attrs = {gather, plane} {
  ^bb0(%o: i32):
    %gi = linalg.index 0 : index
    %gj = linalg.index 1 : index
    %gk = arith.muli %gi, %gj : index
    %gl = arith.addi %gk, %gj : index
    %gx = tensor.extract %fl[%gl] : tensor<6xi32>
    linalg.yield %gx : i32
  } -> tensor<2x3xi32>
  %gr = vector.transfer_read %g[%c0, %c0], %z : tensor<2x3xi32>, vector<2x3xi32>
  vector.print %gr : vector<2x3xi32>
  return
}

func.func @main() {
  %t = arith.constant dense<[[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12], [13, 14, 15, 16]]> : tensor<4x4xi32>
  call @subject(%t) : (tensor<4x4xi32>) -> ()
  return
}

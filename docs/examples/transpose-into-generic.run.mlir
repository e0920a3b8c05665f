#id = affine_map<(i, j, k) -> (i, j, k)>
func.func @combine(%rows: tensor<3xi32>, %t: tensor<2x3x2xi32>) -> tensor<3x2x2xi32> {
  %ten = arith.constant 10 : i32
  %init = tensor.empty() : tensor<3x2x2xi32>
  %0 = linalg.transpose ins(%t : tensor<2x3x2xi32>) outs(%init : tensor<3x2x2xi32>)
      permutation = [1, 2, 0]
  %1 = linalg.generic {indexing_maps = [affine_map<(i, j, k) -> (i)>, #id, #id],
                       iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%rows, %0 : tensor<3xi32>, tensor<3x2x2xi32>) outs(%init : tensor<3x2x2xi32>) {
  ^bb0(%row: i32, %x: i32, %out: i32):
    %index = linalg.index 2 : index
    %k = arith.index_cast %index : index to i32
    %tens = arith.muli %x, %ten : i32
    %low = arith.addi %tens, %k : i32
    %sum = arith.addi %row, %low : i32
    linalg.yield %sum : i32
  } -> tensor<3x2x2xi32>
  return %1 : tensor<3x2x2xi32>
}

func.func @main() {
  %rows = arith.constant dense<[100, 200, 300]> : tensor<3xi32>
  %t = arith.constant dense<[[[1, 2], [3, 4], [5, 6]], [[7, 8], [9, 10], [11, 12]]]>
      : tensor<2x3x2xi32>
  %r = call @combine(%rows, %t) : (tensor<3xi32>, tensor<2x3x2xi32>) -> tensor<3x2x2xi32>
  %c0 = arith.constant 0 : index
  %pad = arith.constant 0 : i32
  %v = vector.transfer_read %r[%c0, %c0, %c0], %pad : tensor<3x2x2xi32>, vector<3x2x2xi32>
  // r[i][j][k] = rows[i] + 10 * t[k][i][j] + k
  // CHECK: ( ( ( 110, 171 ), ( 120, 181 ) ), ( ( 230, 291 ), ( 240, 301 ) ),
  // CHECK-SAME: ( ( 350, 411 ), ( 360, 421 ) ) )
  vector.print %v : vector<3x2x2xi32>
  return
}

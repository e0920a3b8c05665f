func.func @twice(%t: tensor<2x3x2xi32>) -> tensor<3x2x2xi32> {
  %a = tensor.empty() : tensor<3x2x2xi32>
  %b = tensor.empty() : tensor<3x2x2xi32>
  %0 = linalg.transpose ins(%t : tensor<2x3x2xi32>) outs(%a : tensor<3x2x2xi32>)
      permutation = [1, 0, 2]
  %1 = linalg.transpose ins(%0 : tensor<3x2x2xi32>) outs(%b : tensor<3x2x2xi32>)
      permutation = [0, 2, 1]
  return %1 : tensor<3x2x2xi32>
}

func.func @main() {
  %t = arith.constant dense<[[[1, 2], [3, 4], [5, 6]], [[7, 8], [9, 10], [11, 12]]]>
      : tensor<2x3x2xi32>
  %r = call @twice(%t) : (tensor<2x3x2xi32>) -> tensor<3x2x2xi32>
  %c0 = arith.constant 0 : index
  %pad = arith.constant 0 : i32
  %v = vector.transfer_read %r[%c0, %c0, %c0], %pad : tensor<3x2x2xi32>, vector<3x2x2xi32>
  // r[j][k][i] = t[i][j][k]
  // CHECK: ( ( ( 1, 7 ), ( 2, 8 ) ), ( ( 3, 9 ), ( 4, 10 ) ), ( ( 5, 11 ), ( 6, 12 ) ) )
  vector.print %v : vector<3x2x2xi32>
  return
}

#matvec = {
  indexing_maps = [affine_map<(b, m, k) -> (b, m, k)>, affine_map<(b, m, k) -> (b, k)>,
                   affine_map<(b, m, k) -> (b, m)>],
  iterator_types = ["parallel", "parallel", "reduction"]}

func.func @matvec(%x: vector<2x3x2xi32>, %y: vector<2x3xi32>, %c: vector<3x2xi32>)
    -> vector<3x2xi32> {
  %0 = vector.transpose %x, [1, 2, 0] : vector<2x3x2xi32> to vector<3x2x2xi32>
  %1 = vector.transpose %y, [1, 0] : vector<2x3xi32> to vector<3x2xi32>
  %2 = vector.contract #matvec %0, %1, %c : vector<3x2x2xi32>, vector<3x2xi32> into vector<3x2xi32>
  return %2 : vector<3x2xi32>
}

func.func @main() {
  %x = arith.constant dense<[[[1, 2], [3, 4], [5, 6]], [[7, 8], [9, 10], [11, 12]]]>
      : vector<2x3x2xi32>
  %y = arith.constant dense<[[1, 2, 3], [5, 7, 11]]> : vector<2x3xi32>
  %c = arith.constant dense<[[100, 100], [200, 200], [300, 300]]> : vector<3x2xi32>
  %r = call @matvec(%x, %y, %c)
      : (vector<2x3x2xi32>, vector<2x3xi32>, vector<3x2xi32>) -> vector<3x2xi32>
  // r[b][m] = c[b][m] + the sum over k of x[k][b][m] * y[k][b]
  // CHECK: ( ( 136, 142 ), ( 269, 278 ), ( 436, 450 ) )
  vector.print %r : vector<3x2xi32>
  return
}

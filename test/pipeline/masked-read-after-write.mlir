// RUN: %every-pipeline %s

// Canonicalization hands a written vector to the next read and overlooks a mask around it.
// PRINTS: ( 101, 0, 0, 0, 0, 0, 0, 0 )
func.func @subject(%t: tensor<8xi32>, %v: vector<2x4xi32>, %k: index) -> vector<8xi32> {
  %c0 = arith.constant 0 : index
  %z = arith.constant 0 : i32
  %a = tensor.expand_shape %t [[0,1]] output_shape [2,4] : tensor<8xi32> into tensor<2x4xi32>
  %w = vector.transfer_write %v, %a[%c0,%c0] {in_bounds=[true,true]} : vector<2x4xi32>, tensor<2x4xi32>
  %f = tensor.collapse_shape %w [[0,1]] : tensor<2x4xi32> into tensor<8xi32>
  %m = vector.create_mask %k : vector<8xi1>
  %r = vector.mask %m { vector.transfer_read %f[%c0], %z {in_bounds=[true]} : tensor<8xi32>, vector<8xi32> } : vector<8xi1> -> vector<8xi32>
  return %r : vector<8xi32>
}
func.func @main() {
  %c0 = arith.constant 0 : index
  %z = arith.constant 0 : i32
  %a0 = arith.constant dense<[1, 2, 3, 4, 5, 6, 7, 8]> : tensor<8xi32>
  %a1 = arith.constant dense<[[101, 102, 103, 104], [105, 106, 107, 108]]> : vector<2x4xi32>
  %a2 = arith.constant 1 : index
  %r:1 = call @subject(%a0, %a1, %a2) : (tensor<8xi32>, vector<2x4xi32>, index) -> (vector<8xi32>)
  vector.print %r#0 : vector<8xi32>
  return
}

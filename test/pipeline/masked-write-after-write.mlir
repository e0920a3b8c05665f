// RUN: %every-pipeline %s

// Canonicalization drops a write that the next one covers, and overlooks a mask around it.
// PRINTS: ( 1, 2, 3, 4, 201, 102, 103, 104, 9, 10, 11, 12, 13, 14, 15, 16 )
func.func @subject(%t: tensor<16xi32>, %v: vector<1x4xi32>, %u: vector<4xi32>, %k: index) -> tensor<16xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %z = arith.constant 0 : i32
  %a = tensor.expand_shape %t [[0,1]] output_shape [4,4] : tensor<16xi32> into tensor<4x4xi32>
  %w = vector.transfer_write %v, %a[%c1,%c0] {in_bounds=[true,true]} : vector<1x4xi32>, tensor<4x4xi32>
  %f = tensor.collapse_shape %w [[0,1]] : tensor<4x4xi32> into tensor<16xi32>
  %m = vector.create_mask %k : vector<4xi1>
  %r = vector.mask %m { vector.transfer_write %u, %f[%c4] {in_bounds=[true]} : vector<4xi32>, tensor<16xi32> } : vector<4xi1> -> tensor<16xi32>
  return %r : tensor<16xi32>
}
func.func @main() {
  %c0 = arith.constant 0 : index
  %z = arith.constant 0 : i32
  %a0 = arith.constant dense<[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16]> : tensor<16xi32>
  %a1 = arith.constant dense<[[101, 102, 103, 104]]> : vector<1x4xi32>
  %a2 = arith.constant dense<[201, 202, 203, 204]> : vector<4xi32>
  %a3 = arith.constant 1 : index
  %r:1 = call @subject(%a0, %a1, %a2, %a3) : (tensor<16xi32>, vector<1x4xi32>, vector<4xi32>, index) -> (tensor<16xi32>)
  %p0 = vector.transfer_read %r#0[%c0], %z : tensor<16xi32>, vector<16xi32>
  vector.print %p0 : vector<16xi32>
  return
}

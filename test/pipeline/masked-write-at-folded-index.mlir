// RUN: %every-pipeline %s
// RUN: %python %S/Inputs/lengthen.py %s 300 > %t && %every-pipeline %t

// With its index known to be 0, the masked write would pass for a whole one.
// PRINTS: ( 101, 4, 6, 8 )
func.func @subject(%t: tensor<4xi32>, %v: vector<4xi32>, %count: index) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %offsets = arith.constant dense<[0, 4]> : tensor<2xindex>
  %twice = tensor.concat dim(0) %offsets, %offsets : (tensor<2xindex>, tensor<2xindex>) -> tensor<4xindex>
  %offset = tensor.extract %twice[%c0] : tensor<4xindex>
  %i = arith.addi %offset, %c0 : index // REPEATED
  %mask = vector.create_mask %count : vector<4xi1>
  %new = vector.transfer_write %v, %t[%i], %mask {in_bounds = [true]} : vector<4xi32>, tensor<4xi32>
  %sum = arith.addi %new, %t : tensor<4xi32>
  %r = vector.transfer_read %sum[%c0], %zero : tensor<4xi32>, vector<4xi32>
  vector.print %r : vector<4xi32>
  return
}
func.func @main() {
  %c1 = arith.constant 1 : index
  %t = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi32>
  %v = arith.constant dense<100> : vector<4xi32>
  call @subject(%t, %v, %c1) : (tensor<4xi32>, vector<4xi32>, index) -> ()
  return
}

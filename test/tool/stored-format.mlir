// Each Inputs/format-N.mlirbc was compiled once from Inputs/stored.pdll. It must load
// in every later release, so it is never compiled again.
// RUN: export REFOLD_PDLL=/nonexistent
// RUN: refold-opt %s --refold=rules=%S/Inputs/format-1.mlirbc | FileCheck %s
// RUN: refold-opt %s --refold=rules=%S/Inputs/format-2.mlirbc | FileCheck %s

// Inputs/format-1 has a rule for each native of that version, and the pack of release 0.1.0.
// RUN: cd %S/Inputs/format-1
// RUN: refold list --rules=every-native.mlirbc | count 130
// RUN: refold list --rules=tensor.mlirbc,shape.mlirbc,vector-fold.mlirbc,vector-prepare.mlirbc,vector-lower.mlirbc | count 147

// CHECK: %[[ROW:.*]] = arith.muli %arg1, %c4
// CHECK: %[[FLAT:.*]] = arith.addi %arg2, %[[ROW]]
// CHECK: %[[X:.*]] = tensor.extract %arg0[%[[FLAT]]]
// CHECK-NEXT: return %[[X]]
func.func @f(%t: tensor<12xf32>, %i: index, %j: index) -> f32 {
  %v = tensor.expand_shape %t [[0, 1]] output_shape [3, 4] : tensor<12xf32> into tensor<3x4xf32>
  %x = tensor.extract %v[%i, %j] : tensor<3x4xf32>
  %y = arith.negf %x fastmath<nnan> : f32
  return %y : f32
}

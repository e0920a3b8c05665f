// A use does not move to an op that stock MLIR would have merged away.
// RUN: refold-opt %s --refold=rules=tensor | FileCheck %s --check-prefixes=CHECK,FOLD
// RUN: refold-opt %s --refold | FileCheck %s --check-prefixes=CHECK,COST

// CHECK-LABEL: func @reshape_of_fill(
// CHECK: %[[VIEW:.*]] = tensor.expand_shape
// CHECK: vector.transfer_read %[[VIEW]]
func.func @reshape_of_fill(%t: tensor<8xf32>, %x: f32, %i: index) -> (tensor<2x4xf32>, vector<4xf32>) {
  %c0 = arith.constant 0 : index
  %full = linalg.fill ins(%x : f32) outs(%t : tensor<8xf32>) -> tensor<8xf32>
  %rows = tensor.expand_shape %full [[0, 1]] output_shape [2, 4] : tensor<8xf32> into tensor<2x4xf32>
  %v = vector.transfer_read %rows[%i, %c0], %x {in_bounds = [true]} : tensor<2x4xf32>, vector<4xf32>
  return %rows, %v : tensor<2x4xf32>, vector<4xf32>
}

// CHECK-LABEL: func @cancelling_reshapes(
// FOLD: tensor.extract %arg0
// COST: %[[VIEW:.*]] = tensor.expand_shape
// COST: tensor.extract %[[VIEW]]
func.func @cancelling_reshapes(%t: tensor<?x2xf32>, %n: index, %i: index) -> f32 {
  %flat = tensor.collapse_shape %t [[0, 1]] : tensor<?x2xf32> into tensor<?xf32>
  %rows = tensor.expand_shape %flat [[0, 1, 2]] output_shape [%n, 1, 2] : tensor<?xf32> into tensor<?x1x2xf32>
  %x = tensor.extract %rows[%i, %i, %i] : tensor<?x1x2xf32>
  return %x : f32
}

// CHECK-LABEL: func @reshape_of_update(
// FOLD-NOT: tensor.expand_shape
// COST: tensor.expand_shape
// CHECK: return
func.func @reshape_of_update(%t: tensor<8xf32>, %i: index) -> f32 {
  %twice = linalg.add ins(%t, %t : tensor<8xf32>, tensor<8xf32>) outs(%t : tensor<8xf32>) -> tensor<8xf32>
  %rows = tensor.expand_shape %twice [[0, 1]] output_shape [2, 4] : tensor<8xf32> into tensor<2x4xf32>
  %x = tensor.extract %rows[%i, %i] : tensor<2x4xf32>
  return %x : f32
}

// CHECK-LABEL: func @reshape_of_new_tensor(
// CHECK-NOT: tensor.expand_shape
// CHECK: return
func.func @reshape_of_new_tensor(%t: tensor<8xf32>, %i: index) -> f32 {
  %e = tensor.empty() : tensor<8xf32>
  %twice = linalg.add ins(%t, %t : tensor<8xf32>, tensor<8xf32>) outs(%e : tensor<8xf32>) -> tensor<8xf32>
  %rows = tensor.expand_shape %twice [[0, 1]] output_shape [2, 4] : tensor<8xf32> into tensor<2x4xf32>
  %x = tensor.extract %rows[%i, %i] : tensor<2x4xf32>
  return %x : f32
}

// CHECK-LABEL: func @view_that_stays(
// CHECK: %[[PAD:.*]] = tensor.pad
// CHECK: %[[VIEW:.*]] = tensor.cast
// FOLD: scf.if
// COST: tensor.extract %[[VIEW]]
func.func @view_that_stays(%t: tensor<4xf32>, %n: index, %i: index, %y: f32) -> (tensor<4xf32>, f32) {
  %padded = tensor.pad %t low[%n] high[%n] {
  ^bb0(%j: index):
    tensor.yield %y : f32
  } : tensor<4xf32> to tensor<?xf32>
  %same = tensor.cast %padded : tensor<?xf32> to tensor<4xf32>
  %x = tensor.extract %same[%i] : tensor<4xf32>
  return %same, %x : tensor<4xf32>, f32
}

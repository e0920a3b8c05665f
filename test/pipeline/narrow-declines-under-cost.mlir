// A copy that is due whatever we do, or that the program asks for, keeps no read behind.
// RUN: refold-opt %s --refold | FileCheck %s --implicit-check-not=tensor.concat --implicit-check-not=_shape

// CHECK-LABEL: func @elementwise_comes_first(
func.func @elementwise_comes_first(%t: tensor<4xf32>, %i: index) -> (f32, tensor<4xf32>) {
  %sum = arith.addf %t, %t : tensor<4xf32>
  %two = tensor.concat dim(0) %t, %t : (tensor<4xf32>, tensor<4xf32>) -> tensor<8xf32>
  %x = tensor.extract %two[%i] : tensor<8xf32>
  return %x, %sum : f32, tensor<4xf32>
}

// CHECK-LABEL: func @selected_source(
func.func @selected_source(%t: tensor<4xf32>, %u: tensor<4xf32>, %c: i1, %i: index) -> f32 {
  %one = arith.select %c, %t, %u : tensor<4xf32>
  %two = tensor.concat dim(0) %one, %one : (tensor<4xf32>, tensor<4xf32>) -> tensor<8xf32>
  %x = tensor.extract %two[%i] : tensor<8xf32>
  return %x : f32
}

// CHECK-LABEL: func @only_a_copy_is_updated(
func.func @only_a_copy_is_updated(%t: tensor<4xf32>, %i: index, %y: f32) -> (f32, tensor<4xf32>) {
  %two = tensor.concat dim(0) %t, %t : (tensor<4xf32>, tensor<4xf32>) -> tensor<8xf32>
  %e = tensor.empty() : tensor<4xf32>
  %copy = linalg.copy ins(%t : tensor<4xf32>) outs(%e : tensor<4xf32>) -> tensor<4xf32>
  %new = tensor.insert %y into %copy[%i] : tensor<4xf32>
  %x = tensor.extract %two[%i] : tensor<8xf32>
  return %x, %new : f32, tensor<4xf32>
}

// CHECK-LABEL: func @shared_accumulator(
func.func @shared_accumulator(%t: tensor<8x8xf32>, %zeros: tensor<8x8xf32>, %i: index) -> f32 {
  %square = linalg.matmul ins(%t, %t : tensor<8x8xf32>, tensor<8x8xf32>) outs(%zeros : tensor<8x8xf32>) -> tensor<8x8xf32>
  %cube = linalg.matmul ins(%square, %t : tensor<8x8xf32>, tensor<8x8xf32>) outs(%zeros : tensor<8x8xf32>) -> tensor<8x8xf32>
  %view = tensor.expand_shape %cube [[0, 1], [2]] output_shape [2, 4, 8] : tensor<8x8xf32> into tensor<2x4x8xf32>
  %x = tensor.extract %view[%i, %i, %i] : tensor<2x4x8xf32>
  return %x : f32
}

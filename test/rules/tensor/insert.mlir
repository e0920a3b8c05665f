// RUN: %check-rules %s tensor | FileCheck %s

// FIRES: InsertIntoExpand
// CHECK-LABEL: func @between_expand_and_collapse(
// CHECK-NOT: _shape
// CHECK: %[[R:.*]] = tensor.insert %arg1 into %arg0[
// CHECK-NEXT: return %[[R]]
func.func @between_expand_and_collapse(%t: tensor<12xf32>, %e: f32, %i: index) -> tensor<12xf32> {
  %0 = tensor.expand_shape %t [[0, 1]] output_shape [3, 4] : tensor<12xf32> into tensor<3x4xf32>
  %1 = tensor.insert %e into %0[%i, %i] : tensor<3x4xf32>
  %2 = tensor.collapse_shape %1 [[0, 1]] : tensor<3x4xf32> into tensor<12xf32>
  return %2 : tensor<12xf32>
}

// FIRES: InsertIntoCollapse
// CHECK-LABEL: func @between_collapse_and_expand(
// CHECK-NOT: _shape
// CHECK: %[[R:.*]] = tensor.insert %arg1 into %arg0[
// CHECK-NEXT: return %[[R]]
func.func @between_collapse_and_expand(%t: tensor<3x4xf32>, %e: f32, %i: index) -> tensor<3x4xf32> {
  %0 = tensor.collapse_shape %t [[0, 1]] : tensor<3x4xf32> into tensor<12xf32>
  %1 = tensor.insert %e into %0[%i] : tensor<12xf32>
  %2 = tensor.expand_shape %1 [[0, 1]] output_shape [3, 4] : tensor<12xf32> into tensor<3x4xf32>
  return %2 : tensor<3x4xf32>
}

// DECLINES: InsertIntoExpand InsertIntoCollapse: the tensor has an encoding
func.func @encoded(%a: tensor<4xf32, "e">, %b: tensor<2x2xf32, "e">, %e: f32, %i: index) {
  %0 = tensor.expand_shape %a [[0, 1]] output_shape [2, 2] : tensor<4xf32, "e"> into tensor<2x2xf32, "e">
  %1 = tensor.insert %e into %0[%i, %i] : tensor<2x2xf32, "e">
  %2 = tensor.collapse_shape %b [[0, 1]] : tensor<2x2xf32, "e"> into tensor<4xf32, "e">
  %3 = tensor.insert %e into %2[%i] : tensor<4xf32, "e">
  return
}

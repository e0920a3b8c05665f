// RUN: %check-rules %s tensor | FileCheck %s

// FIRES: SliceOfExpand
// CHECK-LABEL: func @column(
// CHECK-NEXT: tensor.extract_slice %arg0[1] [3] [4] : tensor<12xf32> to tensor<3xf32>
func.func @column(%t: tensor<12xf32>) -> tensor<3xf32> {
  %0 = tensor.expand_shape %t [[0, 1]] output_shape [3, 4] : tensor<12xf32> into tensor<3x4xf32>
  %1 = tensor.extract_slice %0[0, 1] [3, 1] [1, 1] : tensor<3x4xf32> to tensor<3xf32>
  return %1 : tensor<3xf32>
}

// FIRES: SliceOfCollapse
// CHECK-LABEL: func @within_a_row(
// CHECK-NEXT: tensor.extract_slice %arg0[1, 1] [1, 3] [1, 1] : tensor<3x4xf32> to tensor<3xf32>
func.func @within_a_row(%t: tensor<3x4xf32>) -> tensor<3xf32> {
  %0 = tensor.collapse_shape %t [[0, 1]] : tensor<3x4xf32> into tensor<12xf32>
  %1 = tensor.extract_slice %0[5] [3] [1] : tensor<12xf32> to tensor<3xf32>
  return %1 : tensor<3xf32>
}

// DECLINES: SliceOfExpand SliceOfCollapse
func.func @no_slices_of_the_source(%a: tensor<12xf32>, %b: tensor<3x4xf32>) -> (tensor<2x2xf32>, tensor<3xf32>) {
  %0 = tensor.expand_shape %a [[0, 1]] output_shape [3, 4] : tensor<12xf32> into tensor<3x4xf32>
  %1 = tensor.extract_slice %0[0, 1] [2, 2] [1, 1] : tensor<3x4xf32> to tensor<2x2xf32>
  %2 = tensor.collapse_shape %b [[0, 1]] : tensor<3x4xf32> into tensor<12xf32>
  %3 = tensor.extract_slice %2[2] [3] [1] : tensor<12xf32> to tensor<3xf32>
  return %1, %3 : tensor<2x2xf32>, tensor<3xf32>
}

// Valid while it never runs; as a static offset it would not verify.
// DECLINES: SliceOfExpand
func.func @out_of_bounds(%t: tensor<12xf32>) -> tensor<3xf32> {
  %c9 = arith.constant 9 : index
  %0 = tensor.expand_shape %t [[0, 1]] output_shape [3, 4] : tensor<12xf32> into tensor<3x4xf32>
  %1 = tensor.extract_slice %0[%c9, 1] [3, 1] [1, 1] : tensor<3x4xf32> to tensor<3xf32>
  return %1 : tensor<3xf32>
}

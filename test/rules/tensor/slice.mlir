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

// DECLINES: SliceOfExpand: the slice spans several dims of one group
// DECLINES: SliceOfCollapse: the slice may cross the end of a row
func.func @no_slices_of_the_source(%a: tensor<12xf32>, %b: tensor<3x4xf32>) -> (tensor<2x2xf32>, tensor<3xf32>) {
  %0 = tensor.expand_shape %a [[0, 1]] output_shape [3, 4] : tensor<12xf32> into tensor<3x4xf32>
  %1 = tensor.extract_slice %0[0, 1] [2, 2] [1, 1] : tensor<3x4xf32> to tensor<2x2xf32>
  %2 = tensor.collapse_shape %b [[0, 1]] : tensor<3x4xf32> into tensor<12xf32>
  %3 = tensor.extract_slice %2[2] [3] [1] : tensor<12xf32> to tensor<3xf32>
  return %1, %3 : tensor<2x2xf32>, tensor<3xf32>
}

// Valid while it never runs; as a static offset it would not verify.
// DECLINES: SliceOfExpand: Not(Below(offsets, limits))
func.func @out_of_bounds(%t: tensor<12xf32>) -> tensor<3xf32> {
  %c9 = arith.constant 9 : index
  %0 = tensor.expand_shape %t [[0, 1]] output_shape [3, 4] : tensor<12xf32> into tensor<3x4xf32>
  %1 = tensor.extract_slice %0[%c9, 1] [3, 1] [1, 1] : tensor<3x4xf32> to tensor<3xf32>
  return %1 : tensor<3xf32>
}

// FIRES: SliceOfSlice
// CHECK-LABEL: func @of_a_slice(
// CHECK-NEXT: tensor.extract_slice %arg0[1, 5] [1, 2] [1, 6] : tensor<3x20xf32> to tensor<2xf32>
func.func @of_a_slice(%t: tensor<3x20xf32>) -> tensor<2xf32> {
  %0 = tensor.extract_slice %t[1, 3] [1, 8] [1, 2] : tensor<3x20xf32> to tensor<8xf32>
  %1 = tensor.extract_slice %0[1] [2] [3] : tensor<8xf32> to tensor<2xf32>
  return %1 : tensor<2xf32>
}

// Of 1x4x1, `--fold-memref-alias-ops` would take the first dim for the dropped one.
// DECLINES: SliceOfSlice: stock MLIR could mistake which unit dims are dropped
func.func @unit_dims_on_both_sides(%t: tensor<?x?x?xf32>) -> tensor<1x4xf32> {
  %0 = tensor.extract_slice %t[0, 0, 2] [3, 8, 1] [1, 1, 1] : tensor<?x?x?xf32> to tensor<3x8xf32>
  %1 = tensor.extract_slice %0[1, 1] [1, 4] [1, 1] : tensor<3x8xf32> to tensor<1x4xf32>
  return %1 : tensor<1x4xf32>
}

// DECLINES: SliceOfCollapse: the slice steps along several dims at once
func.func @diagonal(%t: tensor<3x4xf32>) -> tensor<3xf32> {
  %0 = tensor.collapse_shape %t [[0, 1]] : tensor<3x4xf32> into tensor<12xf32>
  %1 = tensor.extract_slice %0[0] [3] [5] : tensor<12xf32> to tensor<3xf32>
  return %1 : tensor<3xf32>
}

// DECLINES: SliceOfCollapse: IsNegative(old.strides)
func.func @backwards(%t: tensor<?x4xf32>) -> tensor<2xf32> {
  %0 = tensor.collapse_shape %t [[0, 1]] : tensor<?x4xf32> into tensor<?xf32>
  %1 = tensor.extract_slice %0[5] [2] [-4] : tensor<?xf32> to tensor<2xf32>
  return %1 : tensor<2xf32>
}

// DECLINES: SliceOfCollapse: IsPositive(Length(view.groups))
func.func @rank_zero(%t: tensor<1x1xf32>) -> tensor<f32> {
  %0 = tensor.collapse_shape %t [] : tensor<1x1xf32> into tensor<f32>
  %1 = tensor.extract_slice %0[] [] [] : tensor<f32> to tensor<f32>
  return %1 : tensor<f32>
}

// Valid while it never runs; as a static offset it would not verify.
// DECLINES: SliceOfSlice: IsNegative(offsets)
func.func @before_the_start(%t: tensor<?xf32>) -> tensor<2xf32> {
  %minus = arith.constant -5 : index
  %0 = tensor.extract_slice %t[1] [4] [1] : tensor<?xf32> to tensor<4xf32>
  %1 = tensor.extract_slice %0[%minus] [2] [1] : tensor<4xf32> to tensor<2xf32>
  return %1 : tensor<2xf32>
}

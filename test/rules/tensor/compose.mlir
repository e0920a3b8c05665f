// RUN: %check-rules %s tensor | FileCheck %s

// FIRES: CollapseOfCollapse ExpandOfExpand
// CHECK-LABEL: func @same_direction(
// CHECK-NEXT: tensor.collapse_shape %arg0 {{\[\[}}0, 1, 2]]
// CHECK-NEXT: tensor.expand_shape %arg1 {{\[\[}}0, 1, 2]] output_shape [2, 3, 4]
// CHECK-NEXT: return
func.func @same_direction(%a: tensor<2x3x4xf32>, %b: tensor<24xf32>) -> (tensor<24xf32>, tensor<2x3x4xf32>) {
  %0 = tensor.collapse_shape %a [[0, 1], [2]] : tensor<2x3x4xf32> into tensor<6x4xf32>
  %1 = tensor.collapse_shape %0 [[0, 1]] : tensor<6x4xf32> into tensor<24xf32>
  %2 = tensor.expand_shape %b [[0, 1]] output_shape [6, 4] : tensor<24xf32> into tensor<6x4xf32>
  %3 = tensor.expand_shape %2 [[0, 1], [2]] output_shape [2, 3, 4] : tensor<6x4xf32> into tensor<2x3x4xf32>
  return %1, %3 : tensor<24xf32>, tensor<2x3x4xf32>
}

// FIRES: CollapseUndoesExpand CollapseOfExpandToCollapse CollapseOfExpandToExpand
// CHECK-LABEL: func @collapse_of_expand(
// CHECK-NEXT: %[[ONE:.*]] = tensor.collapse_shape %arg0 {{\[\[}}0, 1]]
// CHECK-NEXT: %[[THREE:.*]] = tensor.expand_shape %arg0 {{\[\[}}0, 1], [2]] output_shape [%arg1, 3, 4]
// CHECK-NEXT: return %arg0, %[[ONE]], %[[THREE]]
func.func @collapse_of_expand(%t: tensor<?x4xf32>, %n: index) -> (tensor<?x4xf32>, tensor<?xf32>, tensor<?x3x4xf32>) {
  %e = tensor.expand_shape %t [[0, 1], [2, 3]] output_shape [%n, 3, 2, 2] : tensor<?x4xf32> into tensor<?x3x2x2xf32>
  %0 = tensor.collapse_shape %e [[0, 1], [2, 3]] : tensor<?x3x2x2xf32> into tensor<?x4xf32>
  %1 = tensor.collapse_shape %e [[0, 1, 2, 3]] : tensor<?x3x2x2xf32> into tensor<?xf32>
  %2 = tensor.collapse_shape %e [[0], [1], [2, 3]] : tensor<?x3x2x2xf32> into tensor<?x3x4xf32>
  return %0, %1, %2 : tensor<?x4xf32>, tensor<?xf32>, tensor<?x3x4xf32>
}

// FIRES: ExpandUndoesCollapse ExpandOfCollapseToCollapse ExpandOfCollapseToExpand
// CHECK-LABEL: func @expand_of_collapse(
// CHECK: %[[TWO:.*]] = tensor.collapse_shape %arg0 {{\[\[}}0], [1, 2]]
// CHECK-NEXT: %[[FOUR:.*]] = tensor.expand_shape %arg0 {{\[\[}}0], [1], [2, 3]]
// CHECK-NEXT: return %arg0, %[[TWO]], %[[FOUR]]
func.func @expand_of_collapse(%t: tensor<?x3x4xf32>, %unknown: index) -> (tensor<?x3x4xf32>, tensor<?x12xf32>, tensor<?x3x2x2xf32>) {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %t, %c0 : tensor<?x3x4xf32>
  %c = tensor.collapse_shape %t [[0, 1, 2]] : tensor<?x3x4xf32> into tensor<?xf32>
  %0 = tensor.expand_shape %c [[0, 1, 2]] output_shape [%unknown, 3, 4] : tensor<?xf32> into tensor<?x3x4xf32>
  %1 = tensor.expand_shape %c [[0, 1]] output_shape [%n, 12] : tensor<?xf32> into tensor<?x12xf32>
  %2 = tensor.expand_shape %c [[0, 1, 2, 3]] output_shape [%n, 3, 2, 2] : tensor<?xf32> into tensor<?x3x2x2xf32>
  return %0, %1, %2 : tensor<?x3x4xf32>, tensor<?x12xf32>, tensor<?x3x2x2xf32>
}

// FIRES: ReshapeOfReshape
// CHECK-LABEL: func @reshape(
// CHECK-NEXT: tensor.reshape %arg0(%arg1)
func.func @reshape(%t: tensor<?x?xf32>, %s: tensor<3xindex>) -> tensor<?x?x?xf32> {
  %0 = tensor.collapse_shape %t [[0, 1]] : tensor<?x?xf32> into tensor<?xf32>
  %1 = tensor.reshape %0(%s) : (tensor<?xf32>, tensor<3xindex>) -> tensor<?x?x?xf32>
  return %1 : tensor<?x?x?xf32>
}

// The types are equal, but 2x6 may come back as 3x4, and 5x0 as 7x0.
// DECLINES: ExpandUndoesCollapse: the sizes are not known to agree
// DECLINES: ExpandOfCollapseToCollapse: Less(Length(outer.sizes), Rank(inner.source))
// DECLINES: ExpandOfCollapseToExpand: Less(Rank(inner.source), Length(outer.sizes))
func.func @equal_types(%t: tensor<?x?xf32>, %u: tensor<?x0xf32>, %a: index, %b: index) -> (tensor<?x?xf32>, tensor<?x0xf32>) {
  %0 = tensor.collapse_shape %t [[0, 1]] : tensor<?x?xf32> into tensor<?xf32>
  %1 = tensor.expand_shape %0 [[0, 1]] output_shape [%a, %b] : tensor<?xf32> into tensor<?x?xf32>
  %2 = tensor.collapse_shape %u [[0, 1]] : tensor<?x0xf32> into tensor<?xf32>
  %3 = tensor.expand_shape %2 [[0, 1]] output_shape [%a, 0] : tensor<?xf32> into tensor<?x0xf32>
  return %1, %3 : tensor<?x?xf32>, tensor<?x0xf32>
}

// DECLINES: CollapseOfExpandToCollapse CollapseOfExpandToExpand: the groups overlap
// DECLINES: ReshapeOfReshape: IsReshaped(inner.0)
func.func @overlapping_groups(%t: tensor<6x4xf32>, %s: tensor<1xindex>) -> (tensor<2x12xf32>, tensor<?xf32>) {
  %0 = tensor.expand_shape %t [[0, 1], [2]] output_shape [2, 3, 4] : tensor<6x4xf32> into tensor<2x3x4xf32>
  %1 = tensor.collapse_shape %0 [[0], [1, 2]] : tensor<2x3x4xf32> into tensor<2x12xf32>
  %2 = arith.negf %t : tensor<6x4xf32>
  %3 = tensor.reshape %2(%s) : (tensor<6x4xf32>, tensor<1xindex>) -> tensor<?xf32>
  return %1, %3 : tensor<2x12xf32>, tensor<?xf32>
}

// DECLINES: CollapseOfCollapse ExpandOfExpand CollapseUndoesExpand: the tensor has an encoding
func.func @encoded(%a: tensor<2x3x4xf32, "e">, %b: tensor<24xf32, "e">) {
  %0 = tensor.collapse_shape %a [[0, 1], [2]] : tensor<2x3x4xf32, "e"> into tensor<6x4xf32, "e">
  %1 = tensor.collapse_shape %0 [[0, 1]] : tensor<6x4xf32, "e"> into tensor<24xf32, "e">
  %2 = tensor.expand_shape %b [[0, 1]] output_shape [6, 4] : tensor<24xf32, "e"> into tensor<6x4xf32, "e">
  %3 = tensor.expand_shape %2 [[0, 1], [2]] output_shape [2, 3, 4] : tensor<6x4xf32, "e"> into tensor<2x3x4xf32, "e">
  %4 = tensor.collapse_shape %2 [[0, 1]] : tensor<6x4xf32, "e"> into tensor<24xf32, "e">
  return
}

// 3x2x4 comes back as 6x2x2.
// DECLINES: ExpandUndoesCollapse: SameList(inner.groups, outer.groups)
func.func @other_groups(%t: tensor<?x2x?xf32>, %a: index, %b: index) -> tensor<?x2x?xf32> {
  %0 = tensor.collapse_shape %t [[0, 1], [2]] : tensor<?x2x?xf32> into tensor<?x?xf32>
  %1 = tensor.expand_shape %0 [[0], [1, 2]] output_shape [%a, 2, %b] : tensor<?x?xf32> into tensor<?x2x?xf32>
  return %1 : tensor<?x2x?xf32>
}

// DECLINES: ExpandOfCollapseToCollapse: the sizes are not known to agree
func.func @no_products_of_the_source(%t: tensor<2x3x4xf32>) -> tensor<3x8xf32> {
  %0 = tensor.collapse_shape %t [[0, 1, 2]] : tensor<2x3x4xf32> into tensor<24xf32>
  %1 = tensor.expand_shape %0 [[0, 1]] output_shape [3, 8] : tensor<24xf32> into tensor<3x8xf32>
  return %1 : tensor<3x8xf32>
}

// DECLINES: ExpandOfCollapseToExpand: the sizes are not known to agree
func.func @no_factors_of_the_source(%t: tensor<3x8xf32>) -> tensor<2x3x4xf32> {
  %0 = tensor.collapse_shape %t [[0, 1]] : tensor<3x8xf32> into tensor<24xf32>
  %1 = tensor.expand_shape %0 [[0, 1, 2]] output_shape [2, 3, 4] : tensor<24xf32> into tensor<2x3x4xf32>
  return %1 : tensor<2x3x4xf32>
}

// A collapse of 3x4 into a dynamic dim would not verify.
// DECLINES: ExpandOfCollapseToCollapse: IsNegative(StaticSizes(fine))
func.func @static_group_of_dynamic_size(%t: tensor<?x3x4xf32>) -> tensor<?x?xf32> {
  %c0 = arith.constant 0 : index
  %c12 = arith.constant 12 : index
  %n = tensor.dim %t, %c0 : tensor<?x3x4xf32>
  %0 = tensor.collapse_shape %t [[0, 1, 2]] : tensor<?x3x4xf32> into tensor<?xf32>
  %1 = tensor.expand_shape %0 [[0, 1]] output_shape [%n, %c12] : tensor<?xf32> into tensor<?x?xf32>
  return %1 : tensor<?x?xf32>
}

// DECLINES: ReshapeOfReshape: IsRankOne(inner.0)
func.func @from_one_dim_to_one(%t: tensor<?x?xf32>, %s: tensor<1xindex>) -> tensor<?xf32> {
  %0 = tensor.collapse_shape %t [[0, 1]] : tensor<?x?xf32> into tensor<?xf32>
  %1 = tensor.reshape %0(%s) : (tensor<?xf32>, tensor<1xindex>) -> tensor<?xf32>
  return %1 : tensor<?xf32>
}

// Valid while it never runs; as one reshape it would not verify.
// DECLINES: ReshapeOfReshape: Equal(First(counts), Last(counts))
func.func @counts_contradict(%t: tensor<6xf32>, %s: tensor<2xindex>) -> tensor<2x2xf32> {
  %0 = tensor.reshape %t(%s) : (tensor<6xf32>, tensor<2xindex>) -> tensor<?x?xf32>
  %1 = tensor.reshape %0(%s) : (tensor<?x?xf32>, tensor<2xindex>) -> tensor<2x2xf32>
  return %1 : tensor<2x2xf32>
}

// FIRES: ReshapeOfReshape
// CHECK-LABEL: func @from_unknown_rank(
// CHECK-NEXT: tensor.reshape %arg0(%arg2)
func.func @from_unknown_rank(%t: tensor<*xf32>, %a: tensor<2xindex>, %b: tensor<3xindex>) -> tensor<?x?x?xf32> {
  %0 = tensor.reshape %t(%a) : (tensor<*xf32>, tensor<2xindex>) -> tensor<?x?xf32>
  %1 = tensor.reshape %0(%b) : (tensor<?x?xf32>, tensor<3xindex>) -> tensor<?x?x?xf32>
  return %1 : tensor<?x?x?xf32>
}

// DECLINES: ReshapeOfReshape CollapseOfCollapse: the tensor has an encoding
func.func @encoded_result(%t: tensor<2x3x2xf32>, %s: tensor<3xindex>) -> (tensor<12xf32, "e">, tensor<?x?x?xf32, "e">) {
  %0 = tensor.collapse_shape %t [[0, 1], [2]] : tensor<2x3x2xf32> into tensor<6x2xf32>
  %1 = tensor.collapse_shape %0 [[0, 1]] : tensor<6x2xf32> into tensor<12xf32, "e">
  %2 = tensor.reshape %0(%s) : (tensor<6x2xf32>, tensor<3xindex>) -> tensor<?x?x?xf32, "e">
  return %1, %2 : tensor<12xf32, "e">, tensor<?x?x?xf32, "e">
}

// RUN: %check-rules %s tensor | FileCheck %s

// FIRES: ExtractOfExpand
// CHECK-LABEL: func @expand(
// CHECK-SAME: %[[T:[a-z0-9]+]]: tensor<?xf32>, %[[A:[a-z0-9]+]]: index, %[[B:[a-z0-9]+]]: index, %[[I:[a-z0-9]+]]: index, %[[L:[a-z0-9]+]]: index
// CHECK-DAG: %[[S1:.*]] = arith.muli %c8, %[[B]]
// CHECK-DAG: %[[S0:.*]] = arith.muli %[[A]], %[[S1]]
// CHECK-DAG: %[[X0:.*]] = arith.muli %[[I]], %[[S0]]
// CHECK-DAG: %[[X2:.*]] = arith.muli %c5, %[[B]]
// CHECK-DAG: %[[Y1:.*]] = arith.addi %[[S1]], %[[X0]]
// CHECK-DAG: %[[Y2:.*]] = arith.addi %[[X2]], %[[Y1]]
// CHECK: %[[FLAT:.*]] = arith.addi %[[L]], %[[Y2]]
// CHECK-NEXT: tensor.extract %[[T]][%[[FLAT]]]
func.func @expand(%t: tensor<?xf32>, %a: index, %b: index, %i: index, %l: index) -> f32 {
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %v = tensor.expand_shape %t [[0, 1, 2, 3]] output_shape [3, %a, 8, %b] : tensor<?xf32> into tensor<3x?x8x?xf32>
  %x = tensor.extract %v[%i, %c1, %c5, %l] : tensor<3x?x8x?xf32>
  return %x : f32
}

// FIRES: ExtractOfCollapse
// CHECK-LABEL: func @collapse(
// CHECK: %[[SIZE:.*]] = tensor.dim %arg0, %c2
// CHECK: %[[SAFE:.*]] = arith.maxsi %[[SIZE]], %c1
// CHECK: %[[Q:.*]] = arith.divui %arg2, %[[SAFE]]
// CHECK: %[[R:.*]] = arith.remui %arg2, %[[SAFE]]
// CHECK-NEXT: tensor.extract %arg0[%arg1, %[[Q]], %[[R]]]
func.func @collapse(%t: tensor<?x?x?xf32>, %i: index, %j: index) -> f32 {
  %v = tensor.collapse_shape %t [[0], [1, 2]] : tensor<?x?x?xf32> into tensor<?x?xf32>
  %x = tensor.extract %v[%i, %j] : tensor<?x?xf32>
  return %x : f32
}

// CHECK-LABEL: func @constants_fold(
// CHECK-NOT: arith.{{div|rem|mul|add}}
// CHECK: tensor.extract %arg0[%c2, %c3]
func.func @constants_fold(%t: tensor<3x4xf32>) -> f32 {
  %c11 = arith.constant 11 : index
  %v = tensor.collapse_shape %t [[0, 1]] : tensor<3x4xf32> into tensor<12xf32>
  %x = tensor.extract %v[%c11] : tensor<12xf32>
  return %x : f32
}

// FIRES: ExtractOfReshape ExtractOfSlice ExtractOfLinalgTranspose ExtractOfLinalgBroadcast
// CHECK-LABEL: func @chain(
// CHECK-NOT: {{tensor.reshape|extract_slice|linalg\.}}
// CHECK: tensor.extract %arg0[
// CHECK-NEXT: return
func.func @chain(%t: tensor<6xf32>, %a: tensor<6x4xf32>, %b: tensor<4x6xf32>, %s: tensor<2xi32>, %i: index) -> f32 {
  %0 = linalg.broadcast ins(%t : tensor<6xf32>) outs(%a : tensor<6x4xf32>) dimensions = [1]
  %1 = linalg.transpose ins(%0 : tensor<6x4xf32>) outs(%b : tensor<4x6xf32>) permutation = [1, 0]
  %2 = tensor.extract_slice %1[%i, 1] [1, 3] [1, 2] : tensor<4x6xf32> to tensor<3xf32>
  %3 = tensor.reshape %2(%s) : (tensor<3xf32>, tensor<2xi32>) -> tensor<3x1xf32>
  %x = tensor.extract %3[%i, %i] : tensor<3x1xf32>
  return %x : f32
}

// FIRES: ExtractOfSplat
// CHECK-LABEL: func @splat(
// CHECK-NEXT: return %arg0
func.func @splat(%e: f32, %n: index, %i: index) -> f32 {
  %v = tensor.splat %e[%n] : tensor<?xf32>
  %x = tensor.extract %v[%i] : tensor<?xf32>
  return %x : f32
}

// The generic form can give these ops any body.
// DECLINES: ExtractOfLinalgTranspose: PassesThrough
func.func @transpose_that_computes(%t: tensor<2x3xi32>, %init: tensor<3x2xi32>, %i: index, %j: index) -> i32 {
  %v = "linalg.transpose"(%t, %init) <{permutation = array<i64: 1, 0>}> ({
  ^bb0(%new: i32, %old: i32):
    %sum = arith.addi %new, %old : i32
    linalg.yield %sum : i32
  }) : (tensor<2x3xi32>, tensor<3x2xi32>) -> tensor<3x2xi32>
  %x = tensor.extract %v[%i, %j] : tensor<3x2xi32>
  return %x : i32
}

// DECLINES: ExtractOfLinalgBroadcast: PassesThrough
func.func @broadcast_that_keeps(%t: tensor<3xi32>, %init: tensor<3x2xi32>, %i: index, %j: index) -> i32 {
  %v = "linalg.broadcast"(%t, %init) <{dimensions = array<i64: 1>}> ({
  ^bb0(%new: i32, %old: i32):
    linalg.yield %old : i32
  }) : (tensor<3xi32>, tensor<3x2xi32>) -> tensor<3x2xi32>
  %x = tensor.extract %v[%i, %j] : tensor<3x2xi32>
  return %x : i32
}

!e1 = tensor<4xf32, "e">
!e2 = tensor<2x2xf32, "e">

// DECLINES: ExtractOfExpand ExtractOfCollapse ExtractOfReshape: the tensor has an encoding
// DECLINES: ExtractOfSlice ExtractOfLinalgTranspose: the tensor has an encoding
// DECLINES: ExtractOfLinalgBroadcast ExtractOfSplat: the tensor has an encoding
func.func @encoded(%a: !e1, %b: !e2, %s: tensor<1xindex>, %e: f32, %i: index) {
  %0 = tensor.expand_shape %a [[0, 1]] output_shape [2, 2] : !e1 into !e2
  %x0 = tensor.extract %0[%i, %i] : !e2
  %1 = tensor.collapse_shape %b [[0, 1]] : !e2 into !e1
  %x1 = tensor.extract %1[%i] : !e1
  %2 = tensor.reshape %b(%s) : (!e2, tensor<1xindex>) -> !e1
  %x2 = tensor.extract %2[%i] : !e1
  %3 = tensor.extract_slice %a[0] [2] [1] : !e1 to tensor<2xf32, "e">
  %x3 = tensor.extract %3[%i] : tensor<2xf32, "e">
  %4 = linalg.transpose ins(%b : !e2) outs(%b : !e2) permutation = [1, 0]
  %x4 = tensor.extract %4[%i, %i] : !e2
  %5 = linalg.broadcast ins(%3 : tensor<2xf32, "e">) outs(%b : !e2) dimensions = [0]
  %x5 = tensor.extract %5[%i, %i] : !e2
  %6 = tensor.splat %e : !e1
  %x6 = tensor.extract %6[%i] : !e1
  return
}

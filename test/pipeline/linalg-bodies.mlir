// Reads in a linalg body fold, and the vectorizer still takes the body.
// RUN: %mlir-opt %s --transform-interpreter | FileCheck %s --implicit-check-not=tensor.expand_shape

// A row of the source is still a plain load.
// CHECK-LABEL: func @contiguous(
// CHECK-NOT: vector.gather
// CHECK: vector.transfer_read %arg0[
func.func @contiguous(%t: tensor<?xf32>, %n: index, %row: index, %out: tensor<4xf32>) -> tensor<4xf32> {
  %rows = tensor.expand_shape %t [[0, 1]] output_shape [%n, 4] : tensor<?xf32> into tensor<?x4xf32>
  %r = linalg.map outs(%out : tensor<4xf32>) (%old: f32) {
    %j = linalg.index 0 : index
    %x = tensor.extract %rows[%row, %j] : tensor<?x4xf32>
    linalg.yield %x : f32
  }
  return %r : tensor<4xf32>
}

// CHECK-LABEL: func @diagonal(
// CHECK: vector.gather %arg0[
func.func @diagonal(%t: tensor<16xf32>, %out: tensor<4xf32>) -> tensor<4xf32> {
  %rows = tensor.expand_shape %t [[0, 1]] output_shape [4, 4] : tensor<16xf32> into tensor<4x4xf32>
  %r = linalg.map outs(%out : tensor<4xf32>) (%old: f32) {
    %j = linalg.index 0 : index
    %x = tensor.extract %rows[%j, %j] : tensor<4x4xf32>
    linalg.yield %x : f32
  }
  return %r : tensor<4xf32>
}

// CHECK-LABEL: func @padded(
// CHECK-NOT: tensor.pad
// CHECK: vector.gather %arg0[
func.func @padded(%t: tensor<2xf32>, %fill: f32, %out: tensor<4xf32>) -> tensor<4xf32> {
  %wide = tensor.pad %t low[1] high[1] { ^bb0(%k: index): tensor.yield %fill : f32 } : tensor<2xf32> to tensor<4xf32>
  %r = linalg.map outs(%out : tensor<4xf32>) (%old: f32) {
    %j = linalg.index 0 : index
    %x = tensor.extract %wide[%j] : tensor<4xf32>
    linalg.yield %x : f32
  }
  return %r : tensor<4xf32>
}

// An empty source has no place to read at without a branch.
// CHECK-LABEL: func @maybe_empty(
// CHECK: tensor.pad
func.func @maybe_empty(%t: tensor<?xf32>, %fill: f32, %out: tensor<4xf32>) -> tensor<4xf32> {
  %wide = tensor.pad %t low[2] high[2] { ^bb0(%k: index): tensor.yield %fill : f32 } : tensor<?xf32> to tensor<?xf32>
  %r = linalg.map outs(%out : tensor<4xf32>) (%old: f32) {
    %j = linalg.index 0 : index
    %x = tensor.extract %wide[%j] : tensor<?xf32>
    linalg.yield %x : f32
  }
  return %r : tensor<4xf32>
}

// The sizes are asked for in front of the body.
// CHECK-LABEL: func @dynamic_sizes(
// CHECK: vector.gather %arg0[
func.func @dynamic_sizes(%t: tensor<?x?xf32>, %out: tensor<4xf32>) -> tensor<4xf32> {
  %flat = tensor.collapse_shape %t [[0, 1]] : tensor<?x?xf32> into tensor<?xf32>
  %r = linalg.map outs(%out : tensor<4xf32>) (%old: f32) {
    %j = linalg.index 0 : index
    %x = tensor.extract %flat[%j] : tensor<?xf32>
    linalg.yield %x : f32
  }
  return %r : tensor<4xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %functions = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %functions {
      transform.apply_patterns.refold.rules ["tensor"]
    } : !transform.any_op
    %bodies = transform.structured.match ops{["linalg.map"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.structured.vectorize %bodies {vectorize_nd_extract} : !transform.any_op
    transform.yield
  }
}

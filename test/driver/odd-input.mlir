// The verifier accepts each of these, so the rules must leave them, and not fail.
// RUN: refold-opt %s --refold=sequence=refold_lower_shapes_checked --refold=rules=tensor \
// RUN:   | FileCheck %s

// CHECK: shape.assuming_all
%cycle = shape.assuming_all %cycle

// CHECK-LABEL: func @contradicting_ends(
// CHECK-COUNT-2: tensor.reshape
func.func @contradicting_ends(%t: tensor<4xf32>, %s: tensor<1xindex>) -> tensor<5xf32> {
  %a = tensor.reshape %t(%s) : (tensor<4xf32>, tensor<1xindex>) -> tensor<?xf32>
  %b = tensor.reshape %a(%s) : (tensor<?xf32>, tensor<1xindex>) -> tensor<5xf32>
  return %b : tensor<5xf32>
}

// CHECK-LABEL: func @other_elements(
// CHECK: tensor.pad
// CHECK: linalg.pack
func.func @other_elements(%t: tensor<4xf32>, %init: tensor<2x2xf64>, %i: index, %x: f64) -> (f64, f64) {
  %padded = tensor.pad %t low[1] high[1] {
  ^bb0(%j: index):
    tensor.yield %x : f64
  } : tensor<4xf32> to tensor<6xf64>
  %packed = linalg.pack %t inner_dims_pos = [0] inner_tiles = [2] into %init : tensor<4xf32> -> tensor<2x2xf64>
  %a = tensor.extract %padded[%i] : tensor<6xf64>
  %b = tensor.extract %packed[%i, %i] : tensor<2x2xf64>
  return %a, %b : f64, f64
}

// CHECK-LABEL: func @shapes(
// CHECK: shape.reduce
// CHECK: shape.num_elements
// CHECK: shape.assuming
func.func @shapes(%s: tensor<2xindex>, %x: index) -> (!shape.size, !shape.size) {
  %a = "shape.reduce"(%s, %x) ({
  ^bb0(%i: index, %extent: index, %total: index):
    %size = shape.index_to_size %extent
    shape.yield %size : !shape.size
  }) : (tensor<2xindex>, index) -> !shape.size
  %square = "shape.const_shape"() {shape = dense<1> : tensor<2x2xindex>} : () -> !shape.shape
  %b = shape.num_elements %square : !shape.shape -> !shape.size
  %passes = shape.const_witness true
  "shape.assuming"(%passes) ({
  ^bb0(%unbound: index):
    vector.print %unbound : index
    shape.assuming_yield
  }) : (!shape.witness) -> ()
  return %a, %b : !shape.size, !shape.size
}

// CHECK-LABEL: func @no_effects_allowed(
// CHECK: shape.get_extent
func.func @no_effects_allowed(%m: memref<4xi32>, %s: tensor<?xindex>, %i: index) {
  %old = memref.generic_atomic_rmw %m[%i] : memref<4xi32> {
  ^bb0(%current: i32):
    %extent = shape.get_extent %s, %i : tensor<?xindex>, index -> index
    %new = arith.index_cast %extent : index to i32
    memref.atomic_yield %new : i32
  }
  return
}

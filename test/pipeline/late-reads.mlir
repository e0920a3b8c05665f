// RUN: refold-opt %s --refold=sequence=refold_fold_tensors | FileCheck %s

#map = affine_map<(i) -> (i)>

// Nothing changes what the body reads.
// CHECK-LABEL: func @unchanged_input
// CHECK-NOT: tensor.{{generate|expand_shape}}
func.func @unchanged_input(%m: memref<8xi32>, %other: tensor<8xi32>, %i: index, %new: i32)
    -> (i32, tensor<8xi32>) {
  %t = bufferization.to_tensor %m restrict : memref<8xi32> to tensor<8xi32>
  %g = tensor.generate {
  ^bb0(%j: index):
    %e = tensor.extract %t[%j] : tensor<8xi32>
    tensor.yield %e : i32
  } : tensor<8xi32>
  %updated = tensor.insert %new into %other[%i] : tensor<8xi32>
  %v = tensor.expand_shape %g [[0, 1]] output_shape [2, 4] : tensor<8xi32> into tensor<2x4xi32>
  %x = tensor.extract %v[%i, %i] : tensor<2x4xi32>
  memref.store %new, %m[%i] : memref<8xi32>
  return %x, %updated : i32, tensor<8xi32>
}

// Each of the two reads takes in the body, and the second comes after the store.
// CHECK-LABEL: func @two_readers
// CHECK: tensor.concat
func.func @two_readers(%m: memref<4xi32>, %i: index) -> i32 {
  %t = bufferization.to_tensor %m restrict : memref<4xi32> to tensor<4xi32>
  %copy = tensor.concat dim(0) %t, %t : (tensor<4xi32>, tensor<4xi32>) -> tensor<8xi32>
  %g = tensor.generate {
  ^bb0(%j: index):
    %e = tensor.extract %copy[%j] : tensor<8xi32>
    tensor.yield %e : i32
  } : tensor<8xi32>
  %x = tensor.extract %g[%i] : tensor<8xi32>
  memref.store %x, %m[%i] : memref<4xi32>
  %y = tensor.extract %g[%i] : tensor<8xi32>
  return %y : i32
}

// Fusion would move the body into the caller, after its store.
// CHECK-LABEL: func @fused_by_caller
// CHECK: tensor.concat
func.func @fused_by_caller(%t: tensor<4xi32>, %init: tensor<8xi32>) -> tensor<8xi32> {
  %copy = tensor.concat dim(0) %t, %t : (tensor<4xi32>, tensor<4xi32>) -> tensor<8xi32>
  %r = linalg.generic {indexing_maps = [#map], iterator_types = ["parallel"]} outs(%init : tensor<8xi32>) {
  ^bb0(%old: i32):
    %j = linalg.index 0 : index
    %x = tensor.extract %copy[%j] : tensor<8xi32>
    linalg.yield %x : i32
  } -> tensor<8xi32>
  return %r : tensor<8xi32>
}

func.func @caller(%m: memref<4xi32>, %init: tensor<8xi32>, %i: index, %new: i32) -> tensor<8xi32> {
  %t = bufferization.to_tensor %m restrict : memref<4xi32> to tensor<4xi32>
  %r = call @fused_by_caller(%t, %init) : (tensor<4xi32>, tensor<8xi32>) -> tensor<8xi32>
  memref.store %new, %m[%i] : memref<4xi32>
  %twice = arith.addi %r, %r : tensor<8xi32>
  return %twice : tensor<8xi32>
}

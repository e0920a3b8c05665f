// A read stays behind only where its source may change before it.
// RUN: refold-opt %s --refold=rules=tensor | FileCheck %s --implicit-check-not=tensor.concat

// CHECK-LABEL: func @update_comes_later(
func.func @update_comes_later(%t: tensor<4xf32>, %i: index) -> tensor<4xf32> {
  %two = tensor.concat dim(0) %t, %t : (tensor<4xf32>, tensor<4xf32>) -> tensor<8xf32>
  %x = tensor.extract %two[%i] : tensor<8xf32>
  %new = tensor.insert %x into %t[%i] : tensor<4xf32>
  return %new : tensor<4xf32>
}

// CHECK-LABEL: func @update_comes_first(
// CHECK: tensor.concat
func.func @update_comes_first(%t: tensor<4xf32>, %i: index, %y: f32) -> (tensor<4xf32>, f32) {
  %two = tensor.concat dim(0) %t, %t : (tensor<4xf32>, tensor<4xf32>) -> tensor<8xf32>
  %new = tensor.insert %y into %t[%i] : tensor<4xf32>
  %x = tensor.extract %two[%i] : tensor<8xf32>
  return %new, %x : tensor<4xf32>, f32
}

// CHECK-LABEL: func @update_in_the_other_branch(
func.func @update_in_the_other_branch(%t: tensor<4xf32>, %i: index, %y: f32, %c: i1) -> tensor<4xf32> {
  %two = tensor.concat dim(0) %t, %t : (tensor<4xf32>, tensor<4xf32>) -> tensor<8xf32>
  %r = scf.if %c -> tensor<4xf32> {
    %new = tensor.insert %y into %t[%i] : tensor<4xf32>
    scf.yield %new : tensor<4xf32>
  } else {
    %x = tensor.extract %two[%i] : tensor<8xf32>
    vector.print %x : f32
    scf.yield %t : tensor<4xf32>
  }
  return %r : tensor<4xf32>
}

// CHECK-LABEL: func @loop_carries_another(
func.func @loop_carries_another(%t: tensor<4xf32>, %u: tensor<8xf32>, %n: index, %step: index) -> tensor<8xf32> {
  %two = tensor.concat dim(0) %t, %t : (tensor<4xf32>, tensor<4xf32>) -> tensor<8xf32>
  %r = scf.for %i = %step to %n step %step iter_args(%old = %u) -> tensor<8xf32> {
    %x = tensor.extract %two[%i] : tensor<8xf32>
    %new = tensor.insert %x into %old[%i] : tensor<8xf32>
    scf.yield %new : tensor<8xf32>
  }
  return %r : tensor<8xf32>
}

// CHECK-LABEL: func @store_to_another_allocation(
func.func @store_to_another_allocation(%m: memref<4xf32>, %i: index, %y: f32) -> f32 {
  %other = memref.alloc() : memref<4xf32>
  %t = bufferization.to_tensor %m restrict : memref<4xf32> to tensor<4xf32>
  %two = tensor.concat dim(0) %t, %t : (tensor<4xf32>, tensor<4xf32>) -> tensor<8xf32>
  memref.store %y, %other[%i] : memref<4xf32>
  %x = tensor.extract %two[%i] : tensor<8xf32>
  memref.store %y, %m[%i] : memref<4xf32>
  return %x : f32
}

// The two arguments may be one buffer. The read still skips the view in front of the copy.
// CHECK-LABEL: func @store_to_another_argument(
// CHECK: %[[COPY:.*]] = tensor.concat
// CHECK: tensor.extract %[[COPY]][
func.func @store_to_another_argument(%m: memref<4xf32>, %other: memref<4xf32>, %i: index, %y: f32) -> f32 {
  %t = bufferization.to_tensor %m restrict : memref<4xf32> to tensor<4xf32>
  %two = tensor.concat dim(0) %t, %t : (tensor<4xf32>, tensor<4xf32>) -> tensor<8xf32>
  %rows = tensor.expand_shape %two [[0, 1]] output_shape [2, 4] : tensor<8xf32> into tensor<2x4xf32>
  memref.store %y, %other[%i] : memref<4xf32>
  %x = tensor.extract %rows[%i, %i] : tensor<2x4xf32>
  return %x : f32
}

// These views are the buffer itself, so a read of them would see the store anyway.
// CHECK-LABEL: func @store_behind_no_copy(
// CHECK-NOT: _shape
// CHECK: return
func.func @store_behind_no_copy(%m: memref<2x6xf32>, %other: memref<4xf32>, %i: index, %y: f32) -> f32 {
  %t = bufferization.to_tensor %m restrict : memref<2x6xf32> to tensor<2x6xf32>
  %flat = tensor.collapse_shape %t [[0, 1]] : tensor<2x6xf32> into tensor<12xf32>
  %rows = tensor.expand_shape %flat [[0, 1]] output_shape [3, 4] : tensor<12xf32> into tensor<3x4xf32>
  memref.store %y, %other[%i] : memref<4xf32>
  %x = tensor.extract %rows[%i, %i] : tensor<3x4xf32>
  return %x : f32
}

// CHECK-LABEL: func @store_in_a_later_block(
// CHECK: tensor.concat
func.func @store_in_a_later_block(%m: memref<4xf32>, %i: index, %again: i1) {
  %t = bufferization.to_tensor %m restrict : memref<4xf32> to tensor<4xf32>
  %two = tensor.concat dim(0) %t, %t : (tensor<4xf32>, tensor<4xf32>) -> tensor<8xf32>
  cf.br ^read
^read:
  %x = tensor.extract %two[%i] : tensor<8xf32>
  cf.br ^store
^store:
  memref.store %x, %m[%i] : memref<4xf32>
  cf.cond_br %again, ^read, ^done
^done:
  return
}

// CHECK-LABEL: func @plain_argument(
func.func @plain_argument(%t: tensor<4xf32>, %m: memref<4xf32>, %i: index, %y: f32) -> f32 {
  %two = tensor.concat dim(0) %t, %t : (tensor<4xf32>, tensor<4xf32>) -> tensor<8xf32>
  memref.store %y, %m[%i] : memref<4xf32>
  %x = tensor.extract %two[%i] : tensor<8xf32>
  return %x : f32
}

// CHECK-LABEL: func @lent_argument(
// CHECK: tensor.concat
func.func @lent_argument(%t: tensor<4xf32>, %m: memref<4xf32>, %i: index, %y: f32) -> f32 {
  %two = tensor.concat dim(0) %t, %t : (tensor<4xf32>, tensor<4xf32>) -> tensor<8xf32>
  memref.store %y, %m[%i] : memref<4xf32>
  %x = tensor.extract %two[%i] : tensor<8xf32>
  return %x : f32
}
func.func @lender(%m: memref<4xf32>, %i: index, %y: f32) -> f32 {
  %t = bufferization.to_tensor %m restrict : memref<4xf32> to tensor<4xf32>
  %x = call @lent_argument(%t, %m, %i, %y) : (tensor<4xf32>, memref<4xf32>, index, f32) -> f32
  return %x : f32
}

// CHECK-LABEL: func @one_empty_for_all(
func.func @one_empty_for_all(%t: tensor<4xf32>, %i: index) -> (tensor<4xf32>, f32) {
  %e = tensor.empty() : tensor<4xf32>
  %sum = linalg.add ins(%t, %t : tensor<4xf32>, tensor<4xf32>) outs(%e : tensor<4xf32>) -> tensor<4xf32>
  %two = tensor.concat dim(0) %sum, %sum : (tensor<4xf32>, tensor<4xf32>) -> tensor<8xf32>
  %square = linalg.mul ins(%t, %t : tensor<4xf32>, tensor<4xf32>) outs(%e : tensor<4xf32>) -> tensor<4xf32>
  %x = tensor.extract %two[%i] : tensor<8xf32>
  return %square, %x : tensor<4xf32>, f32
}

// CHECK-LABEL: func @destination_updated_later(
// CHECK-NOT: tensor.insert_slice
// CHECK: return
func.func @destination_updated_later(%t: tensor<4xf32>, %part: tensor<2xf32>, %i: index) -> tensor<4xf32> {
  %both = tensor.insert_slice %part into %t[1] [2] [1] : tensor<2xf32> into tensor<4xf32>
  %x = tensor.extract %both[%i] : tensor<4xf32>
  %new = tensor.insert %x into %t[%i] : tensor<4xf32>
  return %new : tensor<4xf32>
}

// The vectorizer takes no complex number, so this body may branch.
// CHECK-LABEL: func @never_vectorized(
func.func @never_vectorized(%t: tensor<?xcomplex<f32>>, %out: tensor<4xcomplex<f32>>) -> tensor<4xcomplex<f32>> {
  %two = tensor.concat dim(0) %t, %t : (tensor<?xcomplex<f32>>, tensor<?xcomplex<f32>>) -> tensor<?xcomplex<f32>>
  %r = linalg.map outs(%out : tensor<4xcomplex<f32>>) (%old: complex<f32>) {
    %j = linalg.index 0 : index
    %x = tensor.extract %two[%j] : tensor<?xcomplex<f32>>
    linalg.yield %x : complex<f32>
  }
  return %r : tensor<4xcomplex<f32>>
}

// An index that an affine op uses must stay a valid symbol, which a read is not.
// RUN: refold-opt %s --refold=rules=tensor | FileCheck %s

// CHECK: tensor.dim %reshape
// CHECK: affine.for
func.func @bound(%t: tensor<?xf32>, %s: tensor<1xindex>) {
  %c0 = arith.constant 0 : index
  %v = tensor.reshape %t(%s) : (tensor<?xf32>, tensor<1xindex>) -> tensor<?xf32>
  affine.for %outer = 0 to 4 {
    %n = tensor.dim %v, %c0 : tensor<?xf32>
    affine.for %inner = 0 to %n {
      vector.print %inner : index
    }
  }
  return
}

// `affine.apply` takes no loop counter as a symbol.
// CHECK-LABEL: func @dim_is_a_counter(
// CHECK: tensor.dim
func.func @dim_is_a_counter(%t: tensor<?xf32>, %m: memref<?xindex>) {
  %c0 = arith.constant 0 : index
  affine.for %i = 1 to 8 {
    %s = tensor.extract_slice %t[0] [%i] [1] : tensor<?xf32> to tensor<?xf32>
    %d = tensor.dim %s, %c0 : tensor<?xf32>
    %n = affine.apply affine_map<()[s0] -> (s0 ceildiv 4)>()[%d]
    memref.store %n, %m[%i] : memref<?xindex>
  }
  return
}

// CHECK-LABEL: func @inlined_body(
// CHECK: tensor.extract
func.func @inlined_body(%m: memref<8xindex>) {
  %g = tensor.generate {
  ^bb0(%j: index):
    %n = affine.apply affine_map<()[s0] -> (s0 * 2)>()[%j]
    tensor.yield %n : index
  } : tensor<8xindex>
  affine.for %i = 0 to 8 {
    %e = tensor.extract %g[%i] : tensor<8xindex>
    affine.store %e, %m[%i] : memref<8xindex>
  }
  return
}

// The rewrite is taken back whole, with the loop that it had copied.
// CHECK-LABEL: func @inlined_loop(
// CHECK-COUNT-1: affine.for
// CHECK-NOT: affine.for
// CHECK: tensor.extract
func.func @inlined_loop(%i: index) -> index {
  %t = tensor.generate {
  ^bb0(%j: index):
    %sum = affine.for %k = 0 to 4 iter_args(%total = %j) -> index {
      %next = arith.addi %total, %k : index
      affine.yield %next : index
    }
    tensor.yield %sum : index
  } : tensor<4xindex>
  %x = tensor.extract %t[%i] : tensor<4xindex>
  return %x : index
}

// RUN: refold-opt %s --refold=rules=shape | FileCheck %s --check-prefix=UNWRAP
// UNWRAP-LABEL: func @unwrapped_body(
// UNWRAP: shape.assuming
// UNWRAP-NEXT: vector.print
func.func @unwrapped_body() {
  %passes = shape.const_witness true
  affine.for %i = 0 to 4 {
    %same = shape.assuming %passes -> index {
      vector.print %i : index
      shape.assuming_yield %i : index
    }
    %next = affine.apply affine_map<()[s] -> (s + 1)>()[%same]
    vector.print %next : index
  }
  return
}

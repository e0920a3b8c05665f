// A pass on functions cannot look at their callers.
// RUN: refold-opt %s --pass-pipeline='builtin.module(func.func(refold{rules=tensor}))' | FileCheck %s

// CHECK-LABEL: func private @kernel
// CHECK-NOT: _shape
// CHECK: return
func.func private @kernel(%t: tensor<?x?xf32>, %u: tensor<?xf32>, %n: index) -> vector<4xf32> {
  %c0 = arith.constant 0 : index
  %flat = tensor.collapse_shape %t [[0, 1]] : tensor<?x?xf32> into tensor<?xf32>
  %x = tensor.extract %flat[%n] : tensor<?xf32>
  %rows = tensor.expand_shape %u [[0, 1]] output_shape [%n, 4] : tensor<?xf32> into tensor<?x4xf32>
  %v = vector.transfer_read %rows[%n, %c0], %x {in_bounds = [true]} : tensor<?x4xf32>, vector<4xf32>
  return %v : vector<4xf32>
}

// CHECK-LABEL: func private @sum
// CHECK-NOT: _shape
// CHECK: return
func.func private @sum(%t: tensor<?x?xf32>, %n: index, %start: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %flat = tensor.collapse_shape %t [[0, 1]] : tensor<?x?xf32> into tensor<?xf32>
  %sum = scf.for %i = %c0 to %n step %c1 iter_args(%old = %start) -> f32 {
    %x = tensor.extract %flat[%i] : tensor<?xf32>
    %new = arith.addf %old, %x : f32
    scf.yield %new : f32
  }
  return %sum : f32
}

// Inlined into a linalg body, this read would gather from a tensor that may be strided.
// CHECK-LABEL: func private @element
// CHECK: tensor.collapse_shape
func.func private @element(%t: tensor<?x?xf32>, %i: index) -> f32 {
  %flat = tensor.collapse_shape %t [[0, 1]] : tensor<?x?xf32> into tensor<?xf32>
  %x = tensor.extract %flat[%i] : tensor<?xf32>
  return %x : f32
}

// The argument may be a truncated index, and the result may be widened again.
// CHECK-LABEL: func private @narrow
// CHECK-NOT: tensor.from_elements
// CHECK: arith.muli %arg0
// CHECK: %[[SAME:.*]] = arith.subi
// CHECK: return %[[SAME]], %arg1
func.func private @narrow(%low: i8, %signed: si8) -> (i8, si8) {
  %c0 = arith.constant 0 : index
  %t = tensor.from_elements %low : tensor<1xi8>
  %x = tensor.extract %t[%c0] : tensor<1xi8>
  %u = tensor.from_elements %signed : tensor<1xsi8>
  %y = tensor.extract %u[%c0] : tensor<1xsi8>
  return %x, %y : i8, si8
}

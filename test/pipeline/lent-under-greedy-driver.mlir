// No caller is in sight here, so %t may be the content of %m. That the program reads another
// element of it after the store does not make the pad needless.
// RUN: refold-drivers greedy tensor %s | FileCheck %s

// CHECK: %[[PAD:.*]] = tensor.pad
// CHECK: memref.store
// CHECK: tensor.extract %[[PAD]]
func.func @callee(%t: tensor<4xi32>, %m: memref<4xi32>, %i: index, %j: index, %y: i32) -> (i32, i32, i32) {
  %wide = tensor.pad %t low[1] high[1] { ^bb0(%k: index): tensor.yield %y : i32 } : tensor<4xi32> to tensor<6xi32>
  %before = tensor.extract %wide[%j] : tensor<6xi32>
  memref.store %y, %m[%i] : memref<4xi32>
  %after = tensor.extract %wide[%i] : tensor<6xi32>
  %other = tensor.extract %t[%j] : tensor<4xi32>
  return %before, %after, %other : i32, i32, i32
}
func.func private @caller()

// RUN: %mlir-opt-with-scripts %s %every-family -o %t
// RUN: %execute < %t | FileCheck %s --check-prefix=PRINTS --match-full-lines
// RUN: FileCheck %s < %t

// Splitting an index by a dynamic size must not divide by zero when loop-invariant code motion lifts it from a loop that never runs.
// PRINTS: 214
// PRINTS-NEXT: 0
// CHECK-LABEL: func @subject
// CHECK-NOT: tensor.collapse_shape
// CHECK-LABEL: func @main
func.func @subject(%t: tensor<?x?x?xi32>, %k: index) -> (i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %c = tensor.collapse_shape %t [[0], [1, 2]] : tensor<?x?x?xi32> into tensor<?x?xi32>
  %n = tensor.dim %t, %c0 : tensor<?x?x?xi32>
  %sum = scf.for %i = %c0 to %n step %c1 iter_args(%s = %zero) -> (i32) {
    %x = tensor.extract %c[%i, %k] : tensor<?x?xi32>
    %w = arith.addi %s, %x : i32
    scf.yield %w : i32
  }
  return %sum : i32
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %t_s = arith.constant dense<[[[100, 101, 102], [103, 104, 105]], [[106, 107, 108], [109, 110, 111]]]> : tensor<2x2x3xi32>
  %t = tensor.cast %t_s : tensor<2x2x3xi32> to tensor<?x?x?xi32>
  %r = func.call @subject(%t, %c4) : (tensor<?x?x?xi32>, index) -> (i32)
  vector.print %r : i32
  %z = tensor.empty(%c0, %c2, %c0) : tensor<?x?x?xi32>
  %s = func.call @subject(%z, %c4) : (tensor<?x?x?xi32>, index) -> (i32)
  vector.print %s : i32
  return
}

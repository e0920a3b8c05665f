// RUN: %mlir-opt-with-scripts %s %every-family -o %t
// RUN: %execute < %t | FileCheck %s --check-prefix=PRINTS --match-full-lines
// RUN: FileCheck %s < %t

// An insert between an expand_shape and its inverse moves to the flat tensor while the old value stays readable.
// PRINTS: ( 100, 101, 102, 103, -9, 105 )
// PRINTS-NEXT: 104
// CHECK-LABEL: func @subject
// CHECK-NOT: tensor.expand_shape
// CHECK-NOT: tensor.collapse_shape
// CHECK-LABEL: func @main
func.func @subject(%t: tensor<?xi32>, %p: index, %q: index, %i: index, %v: i32) -> (tensor<?xi32>, i32) {
  %e = tensor.expand_shape %t [[0, 1]] output_shape [%p, %q] : tensor<?xi32> into tensor<?x?xi32>
  %w = tensor.insert %v into %e[%i, %i] : tensor<?x?xi32>
  %c = tensor.collapse_shape %w [[0, 1]] : tensor<?x?xi32> into tensor<?xi32>
  %old = tensor.extract %e[%i, %i] : tensor<?x?xi32>
  return %c, %old : tensor<?xi32>, i32
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %t_s = arith.constant dense<[100, 101, 102, 103, 104, 105]> : tensor<6xi32>
  %t = tensor.cast %t_s : tensor<6xi32> to tensor<?xi32>
  %v = arith.constant -9 : i32
  %r:2 = func.call @subject(%t, %c2, %c3, %c1, %v) : (tensor<?xi32>, index, index, index, i32) -> (tensor<?xi32>, i32)
  %r_0_pad = arith.constant -1 : i32
  %r_0_v = vector.transfer_read %r#0[%c0], %r_0_pad : tensor<?xi32>, vector<6xi32>
  vector.print %r_0_v : vector<6xi32>
  vector.print %r#1 : i32
  return
}

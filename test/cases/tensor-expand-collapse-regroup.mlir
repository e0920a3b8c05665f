// RUN: %mlir-opt-with-scripts %s %every-family -o %t
// RUN: %execute < %t | FileCheck %s --check-prefix=PRINTS --match-full-lines
// RUN: FileCheck %s < %t

// A rank-reducing expand of a collapse is a single collapse only if output_shape agrees with the source sizes.
// PRINTS: 4
// PRINTS-NEXT: 117
// CHECK-LABEL: func @subject
// CHECK-NOT: tensor.collapse_shape
// CHECK-NOT: tensor.expand_shape
// CHECK-LABEL: func @main
func.func @subject(%t: tensor<?x3x?x2xi32>, %p: index, %q: index, %i: index) -> (index, i32) {
  %c0 = arith.constant 0 : index
  %c = tensor.collapse_shape %t [[0, 1, 2, 3]] : tensor<?x3x?x2xi32> into tensor<?xi32>
  %e = tensor.expand_shape %c [[0, 1, 2]] output_shape [%p, 3, %q] : tensor<?xi32> into tensor<?x3x?xi32>
  %d = tensor.dim %e, %c0 : tensor<?x3x?xi32>
  %x = tensor.extract %e[%i, %i, %i] : tensor<?x3x?xi32>
  return %d, %x : index, i32
}

func.func @main() {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %t_s = arith.constant dense<[[[[100, 101], [102, 103], [104, 105], [106, 107]], [[108, 109], [110, 111], [112, 113], [114, 115]], [[116, 117], [118, 119], [120, 121], [122, 123]]], [[[124, 125], [126, 127], [128, 129], [130, 131]], [[132, 133], [134, 135], [136, 137], [138, 139]], [[140, 141], [142, 143], [144, 145], [146, 147]]]]> : tensor<2x3x4x2xi32>
  %t = tensor.cast %t_s : tensor<2x3x4x2xi32> to tensor<?x3x?x2xi32>
  %r:2 = func.call @subject(%t, %c4, %c4, %c1) : (tensor<?x3x?x2xi32>, index, index, index) -> (index, i32)
  vector.print %r#0 : index
  vector.print %r#1 : i32
  return
}

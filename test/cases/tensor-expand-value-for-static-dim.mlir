// RUN: %mlir-opt-with-scripts %s %every-family -o %t
// RUN: %execute < %t | FileCheck %s --check-prefix=PRINTS --match-full-lines
// RUN: FileCheck %s < %t

// Dynamic output_shape operands are counted by the static_output_shape markers, not by the question marks of the result type.
// PRINTS: 2
// PRINTS-NEXT: 3
// PRINTS-NEXT: 5
// PRINTS-NEXT: 129
// CHECK-LABEL: func @subject
// CHECK-NOT: tensor.expand_shape
// CHECK-LABEL: func @main
func.func @subject(%t: tensor<6x5xi32>) -> (index, index, index, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  %d = tensor.cast %t : tensor<6x5xi32> to tensor<?x?xi32>
  %e = tensor.expand_shape %d [[0, 1], [2]] output_shape [%c2, %c3, %c5] : tensor<?x?xi32> into tensor<2x?x?xi32>
  %x = tensor.dim %e, %c0 : tensor<2x?x?xi32>
  %y = tensor.dim %e, %c1 : tensor<2x?x?xi32>
  %z = tensor.dim %e, %c2 : tensor<2x?x?xi32>
  %w = tensor.extract %e[%c1, %c2, %c4] : tensor<2x?x?xi32>
  return %x, %y, %z, %w : index, index, index, i32
}

func.func @main() {
  %t = arith.constant dense<[[100, 101, 102, 103, 104], [105, 106, 107, 108, 109], [110, 111, 112, 113, 114], [115, 116, 117, 118, 119], [120, 121, 122, 123, 124], [125, 126, 127, 128, 129]]> : tensor<6x5xi32>
  %r:4 = func.call @subject(%t) : (tensor<6x5xi32>) -> (index, index, index, i32)
  vector.print %r#0 : index
  vector.print %r#1 : index
  vector.print %r#2 : index
  vector.print %r#3 : i32
  return
}

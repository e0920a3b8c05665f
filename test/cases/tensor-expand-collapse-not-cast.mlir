// RUN: %mlir-opt-with-scripts %s %every-family -o %t
// RUN: %execute < %t | FileCheck %s --check-prefix=PRINTS --match-full-lines
// RUN: FileCheck %s < %t

// Cast-compatible end types do not make an expand of a collapse a cast when the dynamic size moves to another position.
// PRINTS: 3
// PRINTS-NEXT: 105
// CHECK-LABEL: func @subject
// CHECK-NOT: tensor.collapse_shape
// CHECK-NOT: tensor.expand_shape
// CHECK-LABEL: func @main
func.func @subject(%t: tensor<1x?x1x2xi32>, %n: index, %i: index) -> (index, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c = tensor.collapse_shape %t [[0], [1, 2], [3]] : tensor<1x?x1x2xi32> into tensor<1x?x2xi32>
  %e = tensor.expand_shape %c [[0, 1], [2], [3]] output_shape [1, 1, %n, 2] : tensor<1x?x2xi32> into tensor<1x1x?x2xi32>
  %d = tensor.dim %e, %c2 : tensor<1x1x?x2xi32>
  %x = tensor.extract %e[%c0, %c0, %i, %c1] : tensor<1x1x?x2xi32>
  return %d, %x : index, i32
}

func.func @main() {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %t_s = arith.constant dense<[[[[100, 101]], [[102, 103]], [[104, 105]]]]> : tensor<1x3x1x2xi32>
  %t = tensor.cast %t_s : tensor<1x3x1x2xi32> to tensor<1x?x1x2xi32>
  %r:2 = func.call @subject(%t, %c3, %c2) : (tensor<1x?x1x2xi32>, index, index) -> (index, i32)
  vector.print %r#0 : index
  vector.print %r#1 : i32
  return
}

// RUN: %mlir-opt-with-scripts %s %every-family -o %t
// RUN: %execute < %t | FileCheck %s --check-prefix=PRINTS --match-full-lines
// RUN: FileCheck %s < %t

// A read through a collapse_shape must split the index by the run-time sizes of its own group.
// PRINTS: 153
// PRINTS-NEXT: 129
// CHECK-LABEL: func @subject
// CHECK-NOT: tensor.collapse_shape
// CHECK-LABEL: func @main
func.func @subject(%t: tensor<?x?x3x?xi32>, %i: index, %j: index) -> (i32) {
  %c = tensor.collapse_shape %t [[0], [1, 2, 3]] : tensor<?x?x3x?xi32> into tensor<?x?xi32>
  %x = tensor.extract %c[%i, %j] : tensor<?x?xi32>
  return %x : i32
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c23 = arith.constant 23 : index
  %c29 = arith.constant 29 : index
  %t_s = arith.constant dense<[[[[100, 101, 102, 103, 104], [105, 106, 107, 108, 109], [110, 111, 112, 113, 114]], [[115, 116, 117, 118, 119], [120, 121, 122, 123, 124], [125, 126, 127, 128, 129]]], [[[130, 131, 132, 133, 134], [135, 136, 137, 138, 139], [140, 141, 142, 143, 144]], [[145, 146, 147, 148, 149], [150, 151, 152, 153, 154], [155, 156, 157, 158, 159]]]]> : tensor<2x2x3x5xi32>
  %t = tensor.cast %t_s : tensor<2x2x3x5xi32> to tensor<?x?x3x?xi32>
  %x = func.call @subject(%t, %c1, %c23) : (tensor<?x?x3x?xi32>, index, index) -> (i32)
  vector.print %x : i32
  %y = func.call @subject(%t, %c0, %c29) : (tensor<?x?x3x?xi32>, index, index) -> (i32)
  vector.print %y : i32
  return
}

// RUN: %mlir-opt-with-scripts %s %every-family -o %t
// RUN: %execute < %t | FileCheck %s --check-prefix=PRINTS --match-full-lines
// RUN: FileCheck %s < %t

// A read through an expand_shape with two dynamic sizes in one group must use the strides of output_shape.
// PRINTS: 128
// PRINTS-NEXT: 120
// CHECK-LABEL: func @subject
// CHECK-NOT: tensor.expand_shape
// CHECK-LABEL: func @main
func.func @subject(%t: tensor<?xi32>, %p: index, %q: index, %i: index, %j: index, %k: index) -> (i32) {
  %e = tensor.expand_shape %t [[0, 1, 2]] output_shape [%p, 3, %q] : tensor<?xi32> into tensor<?x3x?xi32>
  %x = tensor.extract %e[%i, %j, %k] : tensor<?x3x?xi32>
  return %x : i32
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c5 = arith.constant 5 : index
  %t_s = arith.constant dense<[100, 101, 102, 103, 104, 105, 106, 107, 108, 109, 110, 111, 112, 113, 114, 115, 116, 117, 118, 119, 120, 121, 122, 123, 124, 125, 126, 127, 128, 129]> : tensor<30xi32>
  %t = tensor.cast %t_s : tensor<30xi32> to tensor<?xi32>
  %x = func.call @subject(%t, %c2, %c5, %c1, %c2, %c3) : (tensor<?xi32>, index, index, index, index, index) -> (i32)
  vector.print %x : i32
  %y = func.call @subject(%t, %c5, %c2, %c3, %c1, %c0) : (tensor<?xi32>, index, index, index, index, index) -> (i32)
  vector.print %y : i32
  return
}

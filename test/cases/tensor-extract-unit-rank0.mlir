// RUN: %mlir-opt-with-scripts %s %every-family -o %t
// RUN: %execute < %t | FileCheck %s --check-prefix=PRINTS --match-full-lines
// RUN: FileCheck %s < %t

// Reads through reshapes to and from rank 0 have no reassociation groups yet still need the right number of indices.
// PRINTS: 41
// PRINTS-NEXT: 7
// CHECK-LABEL: func @subject
// CHECK-NOT: tensor.collapse_shape
// CHECK-NOT: tensor.expand_shape
// CHECK-LABEL: func @main
func.func @subject(%u: tensor<1x1xi32>, %s: tensor<i32>, %i: index) -> (i32, i32) {
  %c = tensor.collapse_shape %u [] : tensor<1x1xi32> into tensor<i32>
  %x = tensor.extract %c[] : tensor<i32>
  %e = tensor.expand_shape %s [] output_shape [1, 1, 1] : tensor<i32> into tensor<1x1x1xi32>
  %y = tensor.extract %e[%i, %i, %i] : tensor<1x1x1xi32>
  return %x, %y : i32, i32
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %u = arith.constant dense<41> : tensor<1x1xi32>
  %s = arith.constant dense<7> : tensor<i32>
  %r:2 = func.call @subject(%u, %s, %c0) : (tensor<1x1xi32>, tensor<i32>, index) -> (i32, i32)
  vector.print %r#0 : i32
  vector.print %r#1 : i32
  return
}

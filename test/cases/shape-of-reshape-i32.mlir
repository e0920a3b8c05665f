// RUN: %mlir-opt-with-scripts %s %every-family -o %t
// RUN: %execute < %t | FileCheck %s --check-prefix=PRINTS --match-full-lines
// RUN: FileCheck %s < %t

// The shape of a tensor.reshape with an i32 shape operand needs an index_cast, not a tensor.cast.
// PRINTS: 2
// PRINTS-NEXT: 3
// CHECK-LABEL: func @subject
// CHECK-NOT: shape.shape_of
// CHECK-NOT: shape.get_extent
// CHECK-NOT: tensor.reshape
// CHECK-LABEL: func @main
func.func @subject(%t: tensor<?xi32>, %s: tensor<3xi32>, %k: index) -> (index) {
  %r = tensor.reshape %t(%s) : (tensor<?xi32>, tensor<3xi32>) -> tensor<?x?x?xi32>
  %e = shape.shape_of %r : tensor<?x?x?xi32> -> tensor<?xindex>
  %x = shape.get_extent %e, %k : tensor<?xindex>, index -> index
  return %x : index
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %t_s = arith.constant dense<[100, 101, 102, 103, 104, 105, 106, 107, 108, 109, 110, 111, 112, 113, 114, 115, 116, 117, 118, 119, 120, 121, 122, 123]> : tensor<24xi32>
  %t = tensor.cast %t_s : tensor<24xi32> to tensor<?xi32>
  %s = arith.constant dense<[2, 4, 3]> : tensor<3xi32>
  %x = func.call @subject(%t, %s, %c0) : (tensor<?xi32>, tensor<3xi32>, index) -> (index)
  vector.print %x : index
  %y = func.call @subject(%t, %s, %c2) : (tensor<?xi32>, tensor<3xi32>, index) -> (index)
  vector.print %y : index
  return
}

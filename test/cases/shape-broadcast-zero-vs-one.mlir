// RUN: %mlir-opt-with-scripts %s %every-family -o %t
// RUN: %execute < %t | FileCheck %s --check-prefix=PRINTS --match-full-lines
// RUN: FileCheck %s < %t

// Broadcasting extent 1 against extent 0 gives 0, so the rule is a select and not a maximum.
// PRINTS: 0
// PRINTS-NEXT: 0
// PRINTS-NEXT: 4
// CHECK-LABEL: func @subject
// CHECK-NOT: shape.broadcast
// CHECK-NOT: shape.shape_of
// CHECK-NOT: shape.get_extent
// CHECK-LABEL: func @main
func.func @subject(%a: tensor<?x?x?xi32>, %b: tensor<?x?x?xi32>) -> (index, index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %sa = shape.shape_of %a : tensor<?x?x?xi32> -> tensor<3xindex>
  %sb = shape.shape_of %b : tensor<?x?x?xi32> -> tensor<3xindex>
  %s = shape.broadcast %sa, %sb : tensor<3xindex>, tensor<3xindex> -> tensor<3xindex>
  %x = shape.get_extent %s, %c0 : tensor<3xindex>, index -> index
  %y = shape.get_extent %s, %c1 : tensor<3xindex>, index -> index
  %z = shape.get_extent %s, %c2 : tensor<3xindex>, index -> index
  return %x, %y, %z : index, index, index
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %a = tensor.empty(%c1, %c0, %c4) : tensor<?x?x?xi32>
  %b = tensor.empty(%c0, %c1, %c1) : tensor<?x?x?xi32>
  %r:3 = func.call @subject(%a, %b) : (tensor<?x?x?xi32>, tensor<?x?x?xi32>) -> (index, index, index)
  vector.print %r#0 : index
  vector.print %r#1 : index
  vector.print %r#2 : index
  return
}

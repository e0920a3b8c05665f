// RUN: %mlir-opt-with-scripts %s %every-family -o %t
// RUN: %execute < %t | FileCheck %s --check-prefix=PRINTS --match-full-lines
// RUN: FileCheck %s < %t

// A broadcast of only rank-0 shapes has rank 0 and one element.
// PRINTS: 0
// PRINTS-NEXT: 1
// CHECK-LABEL: func @subject
// CHECK-NOT: shape.broadcast
// CHECK-NOT: shape.shape_of
// CHECK-NOT: shape.rank
// CHECK-NOT: shape.num_elements
// CHECK-LABEL: func @main
func.func @subject(%a: tensor<f32>, %b: tensor<i1>) -> (index, index) {
  %sa = shape.shape_of %a : tensor<f32> -> tensor<?xindex>
  %sb = shape.shape_of %b : tensor<i1> -> tensor<0xindex>
  %s = shape.broadcast %sa, %sb : tensor<?xindex>, tensor<0xindex> -> tensor<?xindex>
  %r = shape.rank %s : tensor<?xindex> -> index
  %n = shape.num_elements %s : tensor<?xindex> -> index
  return %r, %n : index, index
}

func.func @main() {
  %a = arith.constant dense<1.5> : tensor<f32>
  %b = arith.constant dense<true> : tensor<i1>
  %r:2 = func.call @subject(%a, %b) : (tensor<f32>, tensor<i1>) -> (index, index)
  vector.print %r#0 : index
  vector.print %r#1 : index
  return
}

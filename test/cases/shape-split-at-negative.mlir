// RUN: %mlir-opt-with-scripts %s %every-family -o %t
// RUN: %execute < %t | FileCheck %s --check-prefix=PRINTS --match-full-lines
// RUN: FileCheck %s < %t

// A negative split_at position counts from the back of the shape.
// PRINTS: 2
// PRINTS-NEXT: 6
// PRINTS-NEXT: 5
// CHECK-LABEL: func @subject
// CHECK-NOT: shape.split_at
// CHECK-NOT: shape.shape_of
// CHECK-LABEL: func @main
func.func @subject(%t: tensor<?x?x?xi32>) -> (index, index, index) {
  %c0 = arith.constant 0 : index
  %m1 = arith.constant -1 : index
  %s = shape.shape_of %t : tensor<?x?x?xi32> -> tensor<?xindex>
  %head, %tail = "shape.split_at"(%s, %m1) : (tensor<?xindex>, index) -> (tensor<?xindex>, tensor<?xindex>)
  %r = shape.rank %head : tensor<?xindex> -> index
  %n = shape.num_elements %head : tensor<?xindex> -> index
  %x = shape.get_extent %tail, %c0 : tensor<?xindex>, index -> index
  return %r, %n, %x : index, index, index
}

func.func @main() {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c5 = arith.constant 5 : index
  %t = tensor.empty(%c2, %c3, %c5) : tensor<?x?x?xi32>
  %r:3 = func.call @subject(%t) : (tensor<?x?x?xi32>) -> (index, index, index)
  vector.print %r#0 : index
  vector.print %r#1 : index
  vector.print %r#2 : index
  return
}

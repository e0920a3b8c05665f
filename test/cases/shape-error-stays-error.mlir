// RUN: %mlir-opt-with-scripts %s %every-family -o %t
// RUN: %execute < %t | FileCheck %s --check-prefix=PRINTS --match-full-lines

// A shape-typed broadcast of incompatible shapes is an error shape, which is unequal to every operand.
// PRINTS: 0
// PRINTS-NEXT: 0
// PRINTS-NEXT: 1
// PRINTS-NEXT: 1
func.func @subject(%a: tensor<?xi32>, %b: tensor<?xi32>) -> (i1, i1) {
  %sa = shape.shape_of %a : tensor<?xi32> -> tensor<?xindex>
  %sb = shape.shape_of %b : tensor<?xi32> -> tensor<?xindex>
  %ok = shape.is_broadcastable %sa, %sb : tensor<?xindex>, tensor<?xindex>
  %s = shape.broadcast %sa, %sb : tensor<?xindex>, tensor<?xindex> -> !shape.shape
  %same = shape.shape_eq %s, %sb : !shape.shape, tensor<?xindex>
  return %ok, %same : i1, i1
}

func.func @main() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %a = tensor.empty(%c2) : tensor<?xi32>
  %b = tensor.empty(%c3) : tensor<?xi32>
  %u = tensor.empty(%c1) : tensor<?xi32>
  %r:2 = func.call @subject(%a, %b) : (tensor<?xi32>, tensor<?xi32>) -> (i1, i1)
  vector.print %r#0 : i1
  vector.print %r#1 : i1
  %s:2 = func.call @subject(%u, %b) : (tensor<?xi32>, tensor<?xi32>) -> (i1, i1)
  vector.print %s#0 : i1
  vector.print %s#1 : i1
  return
}

// RUN: %mlir-opt-with-scripts %s %every-family -o %t
// RUN: %execute < %t | FileCheck %s --check-prefix=PRINTS --match-full-lines

// The documentation of shape.shape_eq says that the error value equals itself.
// PRINTS: 1
func.func @subject(%x: tensor<?xf32>, %y: tensor<?xf32>) -> i1 {
  %a = shape.shape_of %x : tensor<?xf32> -> !shape.shape
  %b = shape.shape_of %y : tensor<?xf32> -> !shape.shape
  %e = shape.broadcast %a, %b : !shape.shape, !shape.shape -> !shape.shape
  %q = shape.shape_eq %e, %e : !shape.shape, !shape.shape
  return %q : i1
}
func.func @main() {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %x = tensor.empty(%c2) : tensor<?xf32>
  %y = tensor.empty(%c3) : tensor<?xf32>
  %r = call @subject(%x, %y) : (tensor<?xf32>, tensor<?xf32>) -> i1
  vector.print %r : i1
  return
}

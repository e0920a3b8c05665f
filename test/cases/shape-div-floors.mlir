// RUN: %mlir-opt-with-scripts %s %every-family -o %t
// RUN: %execute < %t | FileCheck %s --check-prefix=PRINTS --match-full-lines
// RUN: FileCheck %s < %t

// shape.div on index values rounds towards minus infinity, also when the truncated quotient is zero.
// PRINTS: 4
// PRINTS-NEXT: 1
// CHECK-LABEL: func @subject
// CHECK-NOT: shape.div
// CHECK-LABEL: func @main
func.func @subject(%base: index) -> (index, index) {
  %c2 = arith.constant 2 : index
  %m1 = arith.constant -1 : index
  %m7 = arith.constant -7 : index
  %p = shape.div %m1, %c2 : index, index -> index
  %q = shape.div %m7, %c2 : index, index -> index
  %x = arith.addi %base, %p : index
  %y = arith.addi %base, %q : index
  return %x, %y : index, index
}

func.func @main() {
  %c5 = arith.constant 5 : index
  %r:2 = func.call @subject(%c5) : (index) -> (index, index)
  vector.print %r#0 : index
  vector.print %r#1 : index
  return
}

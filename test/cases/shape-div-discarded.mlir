// RUN: %mlir-opt-with-scripts %s %every-family -o %t
// RUN: %execute < %t | FileCheck %s --check-prefix=PRINTS --match-full-lines

// shape.div has no effects, so a division whose result is not chosen must not trap.
// PRINTS: 7
// PRINTS: 7
// PRINTS: 4
func.func @subject(%a: index, %b: index, %isWanted: i1) {
  %c7 = arith.constant 7 : index
  %q = shape.div %a, %b : index, index -> index
  %r = arith.select %isWanted, %q, %c7 : index
  vector.print %r : index
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %minus1 = arith.constant -1 : index
  %minus4 = arith.constant -4 : index
  %least = arith.constant -9223372036854775808 : index
  %yes = arith.constant true
  %no = arith.constant false
  call @subject(%minus4, %c0, %no) : (index, index, i1) -> ()
  call @subject(%least, %minus1, %no) : (index, index, i1) -> ()
  call @subject(%minus4, %minus1, %yes) : (index, index, i1) -> ()
  return
}

// RUN: %mlir-opt-with-scripts %s %every-family -o %t
// RUN: %execute < %t | FileCheck %s --check-prefix=PRINTS --match-full-lines
// RUN: FileCheck %s < %t

// A row of a transposed broadcast is a splat of one source element.
// PRINTS: ( 102, 102, 102, 102 )
// CHECK-LABEL: func @subject
// CHECK-NOT: vector.transpose
// CHECK-LABEL: func @main
func.func @subject(%v: vector<3xi32>) -> (vector<4xi32>) {
  %b = vector.broadcast %v : vector<3xi32> to vector<4x3xi32>
  %t = vector.transpose %b, [1, 0] : vector<4x3xi32> to vector<3x4xi32>
  %r = vector.extract %t[2] : vector<4xi32> from vector<3x4xi32>
  return %r : vector<4xi32>
}

func.func @main() {
  %v = arith.constant dense<[100, 101, 102]> : vector<3xi32>
  %r = func.call @subject(%v) : (vector<3xi32>) -> (vector<4xi32>)
  vector.print %r : vector<4xi32>
  return
}

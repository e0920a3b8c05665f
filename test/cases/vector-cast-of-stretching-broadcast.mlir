// RUN: %mlir-opt-with-scripts %s %every-family -o %t
// RUN: %execute < %t | FileCheck %s --check-prefix=PRINTS --match-full-lines

// That the source could be broadcast to the shape_cast's type does not mean the elements land in the same places.
// PRINTS: ( 100, 100, 100, 100, 101, 101, 101, 101, 102, 102, 102, 102 )
func.func @subject(%v: vector<3x1xi32>) -> (vector<2x3x2xi32>) {
  %b = vector.broadcast %v : vector<3x1xi32> to vector<3x4xi32>
  %c = vector.shape_cast %b : vector<3x4xi32> to vector<2x3x2xi32>
  return %c : vector<2x3x2xi32>
}

func.func @main() {
  %v = arith.constant dense<[[100], [101], [102]]> : vector<3x1xi32>
  %r = func.call @subject(%v) : (vector<3x1xi32>) -> (vector<2x3x2xi32>)
  %f = vector.shape_cast %r : vector<2x3x2xi32> to vector<12xi32>
  vector.print %f : vector<12xi32>
  return
}

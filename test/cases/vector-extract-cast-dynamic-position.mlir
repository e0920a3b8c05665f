// RUN: %mlir-opt-with-scripts %s %every-family -o %t
// RUN: %execute < %t | FileCheck %s --check-prefix=PRINTS --match-full-lines
// RUN: FileCheck %s < %t

// A dynamic extract position must be carried through a shape_cast and not read as a constant marker.
// PRINTS: 111
// PRINTS-NEXT: 108
// CHECK-LABEL: func @subject
// CHECK-NOT: vector.shape_cast
// CHECK-LABEL: func @main
func.func @subject(%v: vector<12xi32>, %j: index) -> (i32) {
  %c = vector.shape_cast %v : vector<12xi32> to vector<3x4xi32>
  %row = vector.extract %c[2] : vector<4xi32> from vector<3x4xi32>
  %x = vector.extract %row[%j] : i32 from vector<4xi32>
  return %x : i32
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %v = arith.constant dense<[100, 101, 102, 103, 104, 105, 106, 107, 108, 109, 110, 111]> : vector<12xi32>
  %x = func.call @subject(%v, %c3) : (vector<12xi32>, index) -> (i32)
  vector.print %x : i32
  %y = func.call @subject(%v, %c0) : (vector<12xi32>, index) -> (i32)
  vector.print %y : i32
  return
}

// RUN: %mlir-opt-with-scripts %s %every-family -o %t
// RUN: %execute < %t | FileCheck %s --check-prefix=PRINTS --match-full-lines
// RUN: FileCheck %s < %t

// Inactive lanes of a masked maximumf or minimumf must lose to negative values and to infinity.
// PRINTS: ( -2, -3, -50 )
// PRINTS-NEXT: ( inf, inf, inf )
// CHECK-LABEL: func @subject
// CHECK-NOT: vector.multi_reduction
// CHECK-LABEL: func @main
func.func @subject(%v: vector<3x3xf32>, %w: vector<3x3xf32>, %lo: vector<3xf32>, %hi: vector<3xf32>, %m: vector<3x3xi1>) -> (vector<3xf32>, vector<3xf32>) {
  %x = vector.mask %m { vector.multi_reduction <maximumf>, %v, %lo [1] : vector<3x3xf32> to vector<3xf32> } : vector<3x3xi1> -> vector<3xf32>
  %y = vector.mask %m { vector.multi_reduction <minimumf>, %w, %hi [1] : vector<3x3xf32> to vector<3xf32> } : vector<3x3xi1> -> vector<3xf32>
  return %x, %y : vector<3xf32>, vector<3xf32>
}

func.func @main() {
  %v = arith.constant dense<[[-5.0, -2.0, 9.0], [-8.0, 4.0, -3.0], [6.0, 7.0, 8.0]]> : vector<3x3xf32>
  %w = arith.constant dense<[[0x7F800000, 0x7F800000, 1.0], [0x7F800000, 2.0, 0x7F800000], [6.0, 7.0, 8.0]]> : vector<3x3xf32>
  %lo = arith.constant dense<[-50.0, -50.0, -50.0]> : vector<3xf32>
  %hi = arith.constant dense<[0x7F800000, 0x7F800000, 0x7F800000]> : vector<3xf32>
  %m = arith.constant dense<[[true, true, false], [true, false, true], [false, false, false]]> : vector<3x3xi1>
  %r:2 = func.call @subject(%v, %w, %lo, %hi, %m) : (vector<3x3xf32>, vector<3x3xf32>, vector<3xf32>, vector<3xf32>, vector<3x3xi1>) -> (vector<3xf32>, vector<3xf32>)
  vector.print %r#0 : vector<3xf32>
  vector.print %r#1 : vector<3xf32>
  return
}

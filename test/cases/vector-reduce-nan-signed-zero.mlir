// RUN: %mlir-opt-with-scripts %s %every-family -o %t
// RUN: %execute < %t | FileCheck %s --check-prefix=PRINTS --match-full-lines
// RUN: FileCheck %s < %t

// maximumf and minimumf spread NaN and order signed zeros while maxnumf and minnumf skip NaN (a NaN lane prints as 777).
// PRINTS: ( 777, 0, 0, 777 )
// PRINTS-NEXT: ( 777, -0, -0, 777 )
// PRINTS-NEXT: ( 3, 777, -1, 6 )
// PRINTS-NEXT: ( 1, 777, -4, 4 )
// CHECK-LABEL: func @subject
// CHECK-NOT: vector.multi_reduction
// CHECK-LABEL: func @main
func.func @subject(%v: vector<4x3xf32>, %a: vector<4xf32>, %u: vector<4x3xf32>, %b: vector<4xf32>) -> (vector<4xf32>, vector<4xf32>, vector<4xf32>, vector<4xf32>) {
  %r0 = vector.multi_reduction <maximumf>, %v, %a [1] : vector<4x3xf32> to vector<4xf32>
  %r1 = vector.multi_reduction <minimumf>, %v, %a [1] : vector<4x3xf32> to vector<4xf32>
  %r2 = vector.multi_reduction <maxnumf>, %u, %b [1] : vector<4x3xf32> to vector<4xf32>
  %r3 = vector.multi_reduction <minnumf>, %u, %b [1] : vector<4x3xf32> to vector<4xf32>
  return %r0, %r1, %r2, %r3 : vector<4xf32>, vector<4xf32>, vector<4xf32>, vector<4xf32>
}

func.func @main() {
  %v = arith.constant dense<[[1.0, 0x7FC00000, 3.0], [-0.0, 0.0, -0.0], [0.0, -0.0, 0.0], [4.0, 5.0, 6.0]]> : vector<4x3xf32>
  %a = arith.constant dense<[2.0, -0.0, 0.0, 0x7FC00000]> : vector<4xf32>
  %u = arith.constant dense<[[1.0, 0x7FC00000, 3.0], [0x7FC00000, 0x7FC00000, 0x7FC00000], [0x7FC00000, -1.0, 0x7FC00000], [4.0, 5.0, 6.0]]> : vector<4x3xf32>
  %b = arith.constant dense<[2.0, 0x7FC00000, -4.0, 0x7FC00000]> : vector<4xf32>
  %r:4 = func.call @subject(%v, %a, %u, %b) : (vector<4x3xf32>, vector<4xf32>, vector<4x3xf32>, vector<4xf32>) -> (vector<4xf32>, vector<4xf32>, vector<4xf32>, vector<4xf32>)
  %r_0_k = arith.constant dense<777.0> : vector<4xf32>
  %r_0_n = arith.cmpf uno, %r#0, %r#0 : vector<4xf32>
  %r_0_p = arith.select %r_0_n, %r_0_k, %r#0 : vector<4xi1>, vector<4xf32>
  vector.print %r_0_p : vector<4xf32>
  %r_1_k = arith.constant dense<777.0> : vector<4xf32>
  %r_1_n = arith.cmpf uno, %r#1, %r#1 : vector<4xf32>
  %r_1_p = arith.select %r_1_n, %r_1_k, %r#1 : vector<4xi1>, vector<4xf32>
  vector.print %r_1_p : vector<4xf32>
  %r_2_k = arith.constant dense<777.0> : vector<4xf32>
  %r_2_n = arith.cmpf uno, %r#2, %r#2 : vector<4xf32>
  %r_2_p = arith.select %r_2_n, %r_2_k, %r#2 : vector<4xi1>, vector<4xf32>
  vector.print %r_2_p : vector<4xf32>
  %r_3_k = arith.constant dense<777.0> : vector<4xf32>
  %r_3_n = arith.cmpf uno, %r#3, %r#3 : vector<4xf32>
  %r_3_p = arith.select %r_3_n, %r_3_k, %r#3 : vector<4xi1>, vector<4xf32>
  vector.print %r_3_p : vector<4xf32>
  return
}

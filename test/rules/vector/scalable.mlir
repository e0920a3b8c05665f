// RUN: %check-rules %s vector/outer,vector/scalable | FileCheck %s

// FIRES: ReduceScalableByRows
// DECLINES: ReduceByRows: the vector is scalable
// CHECK-LABEL: func @scalable_kept_dim(
// CHECK-COUNT-2: arith.addi {{.*}} : vector<[4]xi32>
// CHECK-NEXT: return
func.func @scalable_kept_dim(%v: vector<2x[4]xi32>, %acc: vector<[4]xi32>) -> vector<[4]xi32> {
  %0 = vector.multi_reduction <add>, %v, %acc [0] : vector<2x[4]xi32> to vector<[4]xi32>
  return %0 : vector<[4]xi32>
}

// DECLINES: ReduceScalableByRows: the length of a scalable dim is not known
func.func @scalable_reduced_dim(%v: vector<[2]xi32>, %acc: i32) -> i32 {
  %0 = vector.multi_reduction <add>, %v, %acc [0] : vector<[2]xi32> to i32
  return %0 : i32
}

// DECLINES: ReduceScalableByRows: MLIR cannot lower the transpose of a scalable vector
func.func @needs_a_transpose(%v: vector<2x3x[4]xi32>, %acc: vector<2x[4]xi32>) -> vector<2x[4]xi32> {
  %0 = vector.multi_reduction <add>, %v, %acc [1] : vector<2x3x[4]xi32> to vector<2x[4]xi32>
  return %0 : vector<2x[4]xi32>
}

// The test machine may have no scalable vectors, so this runs the rewritten code
// with a vscale of 1.
// RUN: refold-opt %s --refold=rules=vector/scalable | sed 's/\[\([0-9]\)\]xi32/\1xi32/g' \
// RUN:   | %execute | FileCheck %s --check-prefix=PRINTS
// PRINTS: ( 13, 13, 13, 13 )
func.func @main() {
  %v = arith.constant dense<5> : vector<2x[4]xi32>
  %acc = arith.constant dense<3> : vector<[4]xi32>
  %r = func.call @scalable_kept_dim(%v, %acc) : (vector<2x[4]xi32>, vector<[4]xi32>) -> vector<[4]xi32>
  vector.print %r : vector<[4]xi32>
  return
}

// RUN: %mlir-opt-with-scripts %s %every-family -o %t
// RUN: FileCheck %s < %t

// A scalable dim cannot be unrolled by its static size.
// CHECK-LABEL: func @subject
// CHECK: vector.multi_reduction
func.func @subject(%v: vector<[2]x3xi32>, %a: vector<3xi32>) -> (vector<3xi32>) {
  %x = vector.multi_reduction <add>, %v, %a [0] : vector<[2]x3xi32> to vector<3xi32>
  return %x : vector<3xi32>
}

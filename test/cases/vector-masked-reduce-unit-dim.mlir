// RUN: %mlir-opt-with-scripts %s %every-family -o %t
// RUN: %execute < %t | FileCheck %s --check-prefix=PRINTS --match-full-lines
// RUN: FileCheck %s < %t

// When a masked reduction over a unit dim becomes an elementwise op, a masked-off lane keeps the accumulator and not the source.
// PRINTS: ( 51, 60, 73 )
// CHECK-LABEL: func @subject
// CHECK-NOT: vector.multi_reduction
// CHECK-LABEL: func @main
func.func @subject(%u: vector<3x1xi32>, %a: vector<3xi32>, %mi: vector<3x1xi32>) -> (vector<3xi32>) {
  %m = arith.trunci %mi : vector<3x1xi32> to vector<3x1xi1>
  %x = vector.mask %m { vector.multi_reduction <add>, %u, %a [1] : vector<3x1xi32> to vector<3xi32> } : vector<3x1xi1> -> vector<3xi32>
  return %x : vector<3xi32>
}

func.func @main() {
  %u = arith.constant dense<[[1], [2], [3]]> : vector<3x1xi32>
  %a = arith.constant dense<[50, 60, 70]> : vector<3xi32>
  %m = arith.constant dense<[[1], [0], [1]]> : vector<3x1xi32>
  %r = func.call @subject(%u, %a, %m) : (vector<3x1xi32>, vector<3xi32>, vector<3x1xi32>) -> (vector<3xi32>)
  vector.print %r : vector<3xi32>
  return
}

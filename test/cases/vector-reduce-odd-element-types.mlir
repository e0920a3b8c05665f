// RUN: %mlir-opt-with-scripts %s %every-family -o %t
// RUN: %execute < %t | FileCheck %s --check-prefix=PRINTS --match-full-lines
// RUN: FileCheck %s < %t

// Reductions keep the width and signedness of i1, i4, index and bf16 elements.
// PRINTS: ( 0, 1 )
// PRINTS-NEXT: ( -8, -1 )
// PRINTS-NEXT: ( 2, 6 )
// PRINTS-NEXT: ( 8589934602, 4294967310 )
// PRINTS-NEXT: ( 3.75, 56.5 )
// CHECK-LABEL: func @subject
// CHECK-NOT: vector.multi_reduction
// CHECK-LABEL: func @main
func.func @subject(%b: vector<2x3xi1>, %q: vector<2x3xi4>, %i: vector<2x3xindex>, %h: vector<2x3xbf16>) -> (vector<2xi1>, vector<2xi4>, vector<2xi4>, vector<2xindex>, vector<2xbf16>) {
  %ab = arith.constant dense<false> : vector<2xi1>
  %aq = arith.constant dense<0> : vector<2xi4>
  %ai = arith.constant dense<1> : vector<2xindex>
  %ah = arith.constant dense<0.5> : vector<2xbf16>
  %r0 = vector.multi_reduction <add>, %b, %ab [1] : vector<2x3xi1> to vector<2xi1>
  %r1 = vector.multi_reduction <maxui>, %q, %aq [1] : vector<2x3xi4> to vector<2xi4>
  %r2 = vector.multi_reduction <add>, %q, %aq [1] : vector<2x3xi4> to vector<2xi4>
  %r3 = vector.multi_reduction <add>, %i, %ai [1] : vector<2x3xindex> to vector<2xindex>
  %r4 = vector.multi_reduction <add>, %h, %ah [1] : vector<2x3xbf16> to vector<2xbf16>
  return %r0, %r1, %r2, %r3, %r4 : vector<2xi1>, vector<2xi4>, vector<2xi4>, vector<2xindex>, vector<2xbf16>
}

func.func @main() {
  %b = arith.constant dense<[[true, false, true], [true, true, true]]> : vector<2x3xi1>
  %q = arith.constant dense<[[7, -8, 3], [-1, 2, 5]]> : vector<2x3xi4>
  %i = arith.constant dense<[[8589934592, 4, 5], [6, 7, 4294967296]]> : vector<2x3xindex>
  %h = arith.constant dense<[[1.5, 2.0, -0.25], [8.0, 16.0, 32.0]]> : vector<2x3xbf16>
  %r:5 = func.call @subject(%b, %q, %i, %h) : (vector<2x3xi1>, vector<2x3xi4>, vector<2x3xindex>, vector<2x3xbf16>) -> (vector<2xi1>, vector<2xi4>, vector<2xi4>, vector<2xindex>, vector<2xbf16>)
  %p0 = arith.extui %r#0 : vector<2xi1> to vector<2xi32>
  %p1 = arith.extsi %r#1 : vector<2xi4> to vector<2xi32>
  %p2 = arith.extsi %r#2 : vector<2xi4> to vector<2xi32>
  %p4 = arith.extf %r#4 : vector<2xbf16> to vector<2xf32>
  vector.print %p0 : vector<2xi32>
  vector.print %p1 : vector<2xi32>
  vector.print %p2 : vector<2xi32>
  vector.print %r#3 : vector<2xindex>
  vector.print %p4 : vector<2xf32>
  return
}

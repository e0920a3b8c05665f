// RUN: %check-rules %s shape,tensor/elements > %t
// RUN: FileCheck %s --implicit-check-not=shape. < %t
// RUN: not %execute < %t 2>&1 | FileCheck %s --check-prefix=ABORTS

// FIRES: CstrRequire CstrEq CstrBroadcastable AssumingAllOfTrue AssumingAllOfOne AssumingOfConstant
// CHECK-LABEL: func @may_fail(
// CHECK: cf.assert %arg2, "mine"
// CHECK: cf.assert %{{.*}}, "the shapes must be broadcastable"
// CHECK: cf.assert %{{.*}}, "the shapes must be equal"
// CHECK-NEXT: arith.xori
func.func @may_fail(%a: tensor<1xindex>, %b: tensor<1xindex>, %c: i1, %d: i1) -> i1 {
  %0 = shape.cstr_require %c, "mine"
  %1 = shape.cstr_broadcastable %a, %b : tensor<1xindex>, tensor<1xindex>
  %2 = shape.cstr_eq %a, %b : tensor<1xindex>, tensor<1xindex>
  %all = shape.assuming_all %0, %1, %2
  %r = shape.assuming %all -> i1 {
    %x = arith.xori %c, %d : i1
    shape.assuming_yield %x : i1
  }
  return %r : i1
}

// FIRES: AssertTrue
// CHECK-LABEL: func @cannot_fail(
// CHECK-NEXT: return
func.func @cannot_fail() {
  %a = arith.constant dense<[2]> : tensor<1xindex>
  %0 = shape.cstr_eq %a, %a : tensor<1xindex>, tensor<1xindex>
  return
}

// FIRES: AssumingAllOfFalse
// DECLINES: AssertTrue: Holds(condition)
// CHECK-LABEL: func @must_fail(
// CHECK: cf.assert %false
func.func @must_fail(%c: i1) {
  cf.assert %c, "stays"
  %no = shape.const_witness false
  %all = shape.assuming_all %no, %no
  shape.assuming %all {
  }
  return
}

// ABORTS: mlir-runner exited with -6
func.func @main() {
  %a = arith.constant dense<[1]> : tensor<1xindex>
  %b = arith.constant dense<[2]> : tensor<1xindex>
  %true = arith.constant true
  %r = func.call @may_fail(%a, %b, %true, %true) : (tensor<1xindex>, tensor<1xindex>, i1, i1) -> i1
  return
}

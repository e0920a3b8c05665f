// RUN: %check-rules %s shape,tensor/elements > %t
// RUN: FileCheck %s --implicit-check-not=shape. < %t

!one = tensor<1xindex>

// FIRES: BroadcastTwo
// CHECK-LABEL: func @two(
// CHECK-NOT: scf.
// CHECK: %[[A:.*]] = tensor.extract %arg0
// CHECK: %[[GIVES_WAY:.*]] = arith.cmpi eq, %[[A]], %c1
// CHECK: arith.select %[[GIVES_WAY]], %{{.*}}, %[[A]]
func.func @two(%a: !one, %b: tensor<2xindex>) -> tensor<2xindex> {
  %0 = shape.broadcast %a, %b : !one, tensor<2xindex> -> tensor<2xindex>
  return %0 : tensor<2xindex>
}

// FIRES: BroadcastOne BroadcastMany IsBroadcastableOne IsBroadcastableTwo IsBroadcastableMany
// FIRES: ShapeEqOne ShapeEqMany
// CHECK-LABEL: func @any_number(
// CHECK: %[[R:.*]] = arith.constant dense<[4, 3]> : tensor<2xindex>
// CHECK: return %arg0, %[[R]], %true, %false, %true, %false
func.func @any_number(%x: !one) -> (!one, tensor<2xindex>, i1, i1, i1, i1) {
  %a = arith.constant dense<[3]> : !one
  %b = arith.constant dense<[1]> : !one
  %c = arith.constant dense<[4, 1]> : tensor<2xindex>
  %d = arith.constant dense<[2]> : !one
  %0 = shape.broadcast %x : !one -> !one
  %1 = shape.broadcast %a, %b, %c : !one, !one, tensor<2xindex> -> tensor<2xindex>
  %2 = shape.is_broadcastable %x : !one
  %3 = shape.is_broadcastable %a, %b, %d : !one, !one, !one
  %4 = shape.shape_eq %x : !one
  %5 = shape.shape_eq %a, %a, %b : !one, !one, !one
  return %0, %1, %2, %3, %4, %5 : !one, tensor<2xindex>, i1, i1, i1, i1
}

// DECLINES: IsBroadcastableOne ShapeEqOne: AtMost(Length(shapes), One())
func.func @two_may_differ(%a: !one, %b: !one) -> (i1, i1) {
  %0 = shape.is_broadcastable %a, %b : !one, !one
  %1 = shape.shape_eq %a, %b : !one, !one
  return %0, %1 : i1, i1
}

// RUN: mlir-opt %t --symbol-privatize=exclude=main --inline=default-pipeline= --symbol-dce \
// RUN:   | refold-opt --refold=rules=shape,tensor | %execute \
// RUN:   | FileCheck %s --check-prefix=PRINTS --match-full-lines
// PRINTS: 1
// PRINTS-NEXT: 1
func.func @main() {
  %x = arith.constant dense<[0]> : !one
  %r:6 = func.call @any_number(%x) : (!one) -> (!one, tensor<2xindex>, i1, i1, i1, i1)
  vector.print %r#2 : i1
  vector.print %r#4 : i1
  return
}

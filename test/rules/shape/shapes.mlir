// RUN: %check-rules %s shape,tensor/elements | FileCheck %s --implicit-check-not=shape.

// FIRES: ConcatShapes SplitAt AnyShape MeetShapes MinShapes MaxShapes SelectShapes
// CHECK-LABEL: func @known_rank(
// CHECK-NOT: {{scf\.|tensor\.}}
// CHECK: %[[LOW:.*]] = arith.minsi %arg1, %arg0
// CHECK: %[[HIGH:.*]] = arith.maxsi %arg1, %arg0
// CHECK: %[[R:.*]] = arith.select %arg2, %[[LOW]], %[[HIGH]]
// CHECK: tensor.from_elements %[[R]] : tensor<1xindex>
// CHECK-NEXT: return
func.func @known_rank(%x: index, %y: index, %c: i1) -> tensor<1xindex> {
  %m1 = arith.constant -1 : index
  %a = shape.from_extents %x : index
  %b = shape.from_extents %y : index
  %both = shape.concat %a, %b : !shape.shape, !shape.shape -> !shape.shape
  %head, %tail = "shape.split_at"(%both, %m1) : (!shape.shape, index) -> (!shape.shape, !shape.shape)
  %0 = shape.any %tail, %b : !shape.shape, !shape.shape -> !shape.shape
  %1 = shape.meet %head, %a : !shape.shape, !shape.shape -> !shape.shape
  %2 = shape.min %0, %1 : !shape.shape, !shape.shape -> !shape.shape
  %3 = shape.max %0, %1 : !shape.shape, !shape.shape -> !shape.shape
  %4 = arith.select %c, %2, %3 : !shape.shape
  %r = shape.to_extent_tensor %4 : !shape.shape -> tensor<1xindex>
  return %r : tensor<1xindex>
}

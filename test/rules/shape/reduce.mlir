// RUN: %check-rules %s shape,tensor/elements | FileCheck %s --implicit-check-not=shape.

// FIRES: ReduceShape
// CHECK-LABEL: func @known_rank(
// CHECK-NOT: scf.for
// CHECK-COUNT-2: arith.addi
func.func @known_rank(%s: tensor<2xindex>, %start: index) -> index {
  %r = shape.reduce(%s, %start) : tensor<2xindex> -> index {
  ^bb0(%i: index, %extent: index, %sum: index):
    %next = arith.addi %sum, %extent : index
    shape.yield %next : index
  }
  return %r : index
}

// FIRES: ReduceShapeToSize
// CHECK-LABEL: func @unknown_rank(
// CHECK: scf.for {{.*}} -> (index, i1)
func.func @unknown_rank(%e: tensor<?xindex>) -> index {
  %s = shape.from_extent_tensor %e : tensor<?xindex>
  %one = shape.const_size 1
  %r = shape.reduce(%s, %one) : !shape.shape -> !shape.size {
  ^bb0(%i: index, %extent: !shape.size, %product: !shape.size):
    %next = shape.mul %product, %extent : !shape.size, !shape.size -> !shape.size
    shape.yield %next : !shape.size
  }
  %n = shape.size_to_index %r : !shape.size
  return %n : index
}

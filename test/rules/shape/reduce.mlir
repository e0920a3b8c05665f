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

// An error has no extents, so nothing may divide by those of its payload.
// FIRES: ReduceShapeToSize
// CHECK-LABEL: func @may_trap(
// CHECK: scf.for
// CHECK: arith.divui
func.func @may_trap(%a: tensor<2xindex>, %b: tensor<2xindex>, %n: index) -> i1 {
  %x = shape.from_extent_tensor %a : tensor<2xindex>
  %y = shape.from_extent_tensor %b : tensor<2xindex>
  %s = shape.meet %x, %y : !shape.shape, !shape.shape -> !shape.shape
  %one = shape.const_size 1
  %r = shape.reduce(%s, %one) : !shape.shape -> !shape.size {
  ^bb0(%i: index, %extent: !shape.size, %last: !shape.size):
    %divisor = shape.size_to_index %extent : !shape.size
    %quotient = arith.divui %n, %divisor : index
    %part = shape.index_to_size %quotient
    %next = shape.add %last, %part : !shape.size, !shape.size -> !shape.size
    shape.yield %next : !shape.size
  }
  %list = shape.from_extents %r : !shape.size
  %isValid = shape.is_broadcastable %list, %list : !shape.shape, !shape.shape
  return %isValid : i1
}

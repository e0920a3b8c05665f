// A shape that crosses a call is left to stock MLIR, so @main joins later.
// RUN: sed '/^func.func @main/,$d' %s > %t.mlir
// RUN: %check-rules %t.mlir shape,tensor/elements > %t
// RUN: FileCheck %s < %t
// RUN: refold-opt %t.mlir --refold=sequence=refold_lower_shapes -o %t
// RUN: refold-opt %t --refold=sequence=refold_lower_shapes | diff - %t

!s = !shape.shape
!n = !shape.size

// FIRES: ExtentsOfForeign IndexOfForeign
// CHECK-LABEL: func @only_conversions_remain(
// CHECK-NOT: shape.{{concat|add|rank}}
// CHECK: shape.to_extent_tensor %arg0
// CHECK-NOT: shape.{{concat|add|rank}}
// CHECK: return
func.func @only_conversions_remain(%a: !s, %n: !n) -> (tensor<?xindex>, index) {
  %0 = shape.concat %a, %a : !s, !s -> !s
  %1 = shape.to_extent_tensor %0 : !s -> tensor<?xindex>
  %2 = shape.rank %a : !s -> !n
  %3 = shape.add %2, %n : !n, !n -> !n
  %4 = shape.size_to_index %3 : !n
  return %1, %4 : tensor<?xindex>, index
}

// CHECK-LABEL: func @an_error_may_be_returned(
// CHECK: %[[ERROR:.*]] = shape.meet
// CHECK: %[[R:.*]] = arith.select %{{.*}}, %{{.*}}, %[[ERROR]] : !shape.shape
// CHECK: return %[[R]]
// DECLINES: ExtentsOfForeign: not Holds(IsOpen(operands))
// DECLINES: IndexOfForeign: PassesErrorsOn
func.func @an_error_may_be_returned(%a: tensor<1xindex>, %b: tensor<1xindex>) -> !s {
  %0 = shape.broadcast %a, %b : tensor<1xindex>, tensor<1xindex> -> !s
  %1 = shape.to_extent_tensor %0 : !s -> tensor<?xindex>
  %2 = shape.const_size 1
  %3 = shape.size_to_index %2 : !n
  return %0 : !s
}

// FIRES: UnusedConstShape UnusedConstSize UnusedConstWitness UnusedFromExtentTensor
// FIRES: UnusedIndexToSize UnusedWithShape
// CHECK-LABEL: func @unused(
// CHECK-NEXT: return
func.func @unused(%e: tensor<?xindex>, %i: index) {
  %0 = shape.const_shape [1] : !s
  %1 = shape.const_size 1
  %2 = shape.const_witness true
  %3 = shape.from_extent_tensor %e : tensor<?xindex>
  %4 = shape.index_to_size %i
  %5 = shape.with_shape %e, %e : tensor<?xindex>, tensor<?xindex>
  return
}

// DECLINES: UnusedConstShape UnusedConstSize UnusedConstWitness: Not(IsUsed(root.0))
// DECLINES: UnusedFromExtentTensor UnusedIndexToSize UnusedWithShape: Not(IsUsed(root.0))
// DECLINES: ConstShape: the types contradict each other
func.func @returned(%e: tensor<?xindex>, %i: index) -> (!s, !n, !shape.witness, !s, !n, !shape.value_shape) {
  %0 = shape.const_shape [1] : !s
  %1 = shape.const_size 1
  %2 = shape.const_witness true
  %3 = shape.from_extent_tensor %e : tensor<?xindex>
  %4 = shape.index_to_size %i
  %5 = shape.with_shape %e, %e : tensor<?xindex>, tensor<?xindex>
  return %0, %1, %2, %3, %4, %5 : !s, !n, !shape.witness, !s, !n, !shape.value_shape
}

// An argument may be an error, so nothing can be computed from it for sure.
// DECLINES: ToExtentTensor FromExtents: it is not known what the shape or size is made of
// DECLINES: ShapeOfWithShape ValueOfWithShape: it is not known what the shape or size is made of
// DECLINES: ValueAsShapeOfWithShape: it is not known what the shape or size is made of
// DECLINES: WithShapeTwice SizeToIndex AddSizes: it is not known what the shape or size is made of
// DECLINES: MulSizes DivSizes MinSizes MaxSizes: it is not known what the shape or size is made of
// DECLINES: MeetSizes SelectSizes RankOfShape: it is not known what the shape or size is made of
// DECLINES: GetExtent DimOfShaped NumElements: it is not known what the shape or size is made of
// DECLINES: ConcatShapes SplitAt AnyShape: it is not known what the shape or size is made of
// DECLINES: MeetShapes MinShapes MaxShapes: it is not known what the shape or size is made of
// DECLINES: SelectShapes BroadcastOne: it is not known what the shape or size is made of
// DECLINES: BroadcastTwo IsBroadcastableTwo: it is not known what the shape or size is made of
// DECLINES: ShapeEqMany ReduceShape: it is not known what the shape or size is made of
// DECLINES: ReduceShapeToSize: it is not known what the shape or size is made of
// DECLINES: ShapeOf: IsShaped(shaped)
// DECLINES: ValueAsShape: Equal(Rank(list), One())
// DECLINES: BroadcastMany IsBroadcastableMany: IsPositive(Length(rest))
// DECLINES: IsBroadcastableOne ShapeEqOne: AtMost(Length(shapes), One())
// DECLINES: CstrEq CstrBroadcastable: IsOpen(shapes)
func.func @foreign(%s: !s, %n: !n, %t: tensor<?xindex>, %c: i1) {
  %0 = shape.to_extent_tensor %s : !s -> tensor<?xindex>
  %1 = shape.with_shape %t, %s : tensor<?xindex>, !s
  %2 = shape.shape_of %1 : !shape.value_shape -> !s
  %3 = shape.value_of %1 : tensor<?xindex>
  %4 = shape.value_as_shape %1 : !shape.value_shape -> !s
  %5 = shape.with_shape %1, %s : !shape.value_shape, !s
  %twice = shape.value_of %5 : tensor<?xindex>
  %6 = shape.from_extents %n : !n
  %7 = shape.size_to_index %n : !n
  %8 = shape.add %n, %n : !n, !n -> !n
  %9 = shape.mul %n, %n : !n, !n -> !n
  %10 = shape.div %n, %n : !n, !n -> !n
  %11 = shape.min %n, %n : !n, !n -> !n
  %12 = shape.max %n, %n : !n, !n -> !n
  %13 = shape.meet %n, %n : !n, !n -> !n
  %14 = arith.select %c, %n, %n : !n
  %15 = shape.rank %s : !s -> !n
  %16 = shape.get_extent %s, %n : !s, !n -> !n
  %17 = shape.dim %t, %n : tensor<?xindex>, !n -> !n
  %18 = shape.num_elements %s : !s -> !n
  %19 = shape.concat %s, %s : !s, !s -> !s
  %20:2 = "shape.split_at"(%s, %n) : (!s, !n) -> (!s, !s)
  %21 = shape.any %s : !s -> !s
  %22 = arith.select %c, %s, %s : !s
  %23 = shape.broadcast %s : !s -> !s
  %24 = shape.broadcast %s, %s : !s, !s -> !s
  %25 = shape.is_broadcastable %s, %s : !s, !s
  %26 = shape.shape_eq %s, %s : !s, !s
  %27 = shape.cstr_eq %s, %s : !s, !s
  %28 = shape.cstr_broadcastable %s, %s : !s, !s
  %29 = shape.reduce(%s, %n) : !s -> !n {
  ^bb0(%i: index, %extent: !n, %total: !n):
    shape.yield %extent : !n
  }
  return
}

// The result may be valid though the second operand is an error.
// DECLINES: ExtentsOfForeign: PassesErrorsOn
func.func @passes_no_error_on(%a: !s, %b: !s) -> tensor<?xindex> {
  %0 = shape.any %a, %b : !s, !s -> !s
  %1 = shape.to_extent_tensor %0 : !s -> tensor<?xindex>
  return %1 : tensor<?xindex>
}

// DECLINES: ValueAsShapeOfWithShape: Equal(Rank(list), One())
func.func @matrix_as_shape(%t: tensor<2x2xindex>) -> !s {
  %s = shape.const_shape [2, 2] : !s
  %0 = shape.with_shape %t, %s : tensor<2x2xindex>, !s
  %1 = shape.value_as_shape %0 : !shape.value_shape -> !s
  return %1 : !s
}

// DECLINES: ValueAsShapeOfWithShape: HoldsIntegers(list)
func.func @floats_as_shape(%t: tensor<2xf32>) -> !s {
  %s = shape.const_shape [2] : !s
  %0 = shape.with_shape %t, %s : tensor<2xf32>, !s
  %1 = shape.value_as_shape %0 : !shape.value_shape -> !s
  return %1 : !s
}

// RUN: grep '^  ' %t > %t.whole
// RUN: sed -n '/^!/p; /^func.func @main/,$p' %s >> %t.whole
// RUN: mlir-opt %t.whole --symbol-privatize=exclude=main --inline=default-pipeline= --symbol-dce \
// RUN:   | refold-opt --refold=rules=shape,tensor | %execute \
// RUN:   | FileCheck %s --check-prefix=PRINTS --match-full-lines
// PRINTS: 4
// PRINTS-NEXT: 7
func.func @main() {
  %c0 = arith.constant 0 : index
  %s = shape.const_shape [8, 9] : !s
  %n = shape.const_size 5
  %r:2 = func.call @only_conversions_remain(%s, %n) : (!s, !n) -> (tensor<?xindex>, index)
  func.call @unused(%r#0, %c0) : (tensor<?xindex>, index) -> ()
  %length = tensor.dim %r#0, %c0 : tensor<?xindex>
  vector.print %length : index
  vector.print %r#1 : index
  return
}

// RUN: %check-rules %s shape,tensor/elements | FileCheck %s --implicit-check-not=shape.

// FIRES: AddSizes MulSizes DivSizes MinSizes MaxSizes SelectSizes SizeToIndex
// CHECK-LABEL: func @arithmetic(
// CHECK: %[[SUM:.*]] = arith.addi %arg0, %arg1
// CHECK-NEXT: %[[PRODUCT:.*]] = arith.muli %[[SUM]], %arg1
// CHECK: %[[DIVIDED:.*]] = arith.floordivsi %[[PRODUCT]],
// CHECK: %[[Q:.*]] = arith.select {{.*}}, %[[DIVIDED]] : index
// CHECK-NEXT: %[[LOW:.*]] = arith.minsi %[[Q]], %arg0
// CHECK-NEXT: %[[HIGH:.*]] = arith.maxsi %[[Q]], %arg0
// CHECK-NEXT: %[[R:.*]] = arith.select %arg2, %[[LOW]], %[[HIGH]]
// CHECK-NEXT: return %[[R]]
func.func @arithmetic(%x: index, %y: index, %c: i1) -> index {
  %a = shape.index_to_size %x
  %0 = shape.add %a, %y : !shape.size, index -> !shape.size
  %1 = shape.mul %0, %y : !shape.size, index -> !shape.size
  %2 = shape.div %1, %a : !shape.size, !shape.size -> !shape.size
  %3 = shape.min %2, %a : !shape.size, !shape.size -> !shape.size
  %4 = shape.max %2, %a : !shape.size, !shape.size -> !shape.size
  %5 = arith.select %c, %3, %4 : !shape.size
  %r = shape.size_to_index %5 : !shape.size
  return %r : index
}

// FIRES: RankOfShape GetExtent DimOfShaped NumElements MeetSizes
// CHECK-LABEL: func @queries(
// CHECK-NOT: {{scf\.|from_elements}}
// CHECK: %[[N:.*]] = tensor.dim %arg0, %c1
// CHECK: %[[COUNT:.*]] = arith.muli %c3, %[[N]]
// CHECK: return %c2, %[[N]], %c3, %[[COUNT]]
func.func @queries(%t: tensor<3x?xf32>) -> (index, index, index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %s = shape.shape_of %t : tensor<3x?xf32> -> tensor<?xindex>
  %0 = shape.rank %s : tensor<?xindex> -> index
  %1 = shape.get_extent %s, %c1 : tensor<?xindex>, index -> index
  %2 = shape.dim %t, %c0 : tensor<3x?xf32>, index -> index
  %3 = shape.num_elements %s : tensor<?xindex> -> index
  %4 = shape.meet %3, %3 : index, index -> index
  return %0, %1, %2, %4 : index, index, index, index
}

// DECLINES: MinSizes MaxSizes MeetSizes: Rank(Payload(a))
func.func @shapes_are_no_sizes(%x: tensor<2xindex>, %y: tensor<2xindex>) -> (i1, i1) {
  %a = shape.from_extent_tensor %x : tensor<2xindex>
  %b = shape.from_extent_tensor %y : tensor<2xindex>
  %0 = shape.min %a, %b : !shape.shape, !shape.shape -> !shape.shape
  %1 = shape.max %a, %b : !shape.shape, !shape.shape -> !shape.shape
  %2 = shape.meet %a, %b : !shape.shape, !shape.shape -> !shape.shape
  %3 = shape.shape_eq %0, %2 : !shape.shape, !shape.shape
  %4 = shape.shape_eq %1, %2 : !shape.shape, !shape.shape
  return %3, %4 : i1, i1
}

// RUN: %check-rules %s shape,tensor/elements > %t
// RUN: FileCheck %s < %t
// RUN: %execute < %t | FileCheck %s --check-prefix=PRINTS --match-full-lines

// FIRES: ExtractOfIndexCast DimOfIndexCast
// CHECK-LABEL: func @one_extent(
// CHECK: %[[X:.*]] = tensor.extract %arg0[%arg1] : tensor<?xi32>
// CHECK: arith.index_cast %[[X]] : i32 to index
// CHECK-NOT: xindex>
func.func @one_extent(%e: tensor<?xi32>, %i: index) -> (index, index) {
  %c0 = arith.constant 0 : index
  %wide = arith.index_cast %e : tensor<?xi32> to tensor<?xindex>
  %x = tensor.extract %wide[%i] : tensor<?xindex>
  %n = tensor.dim %wide, %c0 : tensor<?xindex>
  return %x, %n : index, index
}

// FIRES: IndexCastOfElements IndexCastRoundTrip
// CHECK-LABEL: func @nothing_truncated(
// CHECK-NEXT: tensor.from_elements %arg0 : tensor<1xindex>
// CHECK-NEXT: return
func.func @nothing_truncated(%n: index) -> tensor<1xindex> {
  %0 = arith.index_cast %n : index to i64
  %1 = tensor.from_elements %0 : tensor<1xi64>
  %2 = arith.index_cast %1 : tensor<1xi64> to tensor<1xindex>
  return %2 : tensor<1xindex>
}

// DECLINES: IndexCastRoundTrip: the first cast may truncate
// DECLINES: IndexCastOfElements: IsFromElements(list)
func.func @truncated(%n: index) -> index {
  %0 = arith.index_cast %n : index to i32
  %1 = arith.index_cast %0 : i32 to index
  return %1 : index
}

// DECLINES: IndexCastOfElements: HoldsIndices(root.0)
func.func @from_indices(%n: index) -> tensor<1xi32> {
  %0 = tensor.from_elements %n : tensor<1xindex>
  %1 = arith.index_cast %0 : tensor<1xindex> to tensor<1xi32>
  return %1 : tensor<1xi32>
}

// DECLINES: IndexCastOfElements: Equal(Rank(list), One())
func.func @matrix(%a: i32, %b: i32) -> tensor<1x2xindex> {
  %0 = tensor.from_elements %a, %b : tensor<1x2xi32>
  %1 = arith.index_cast %0 : tensor<1x2xi32> to tensor<1x2xindex>
  return %1 : tensor<1x2xindex>
}

// PRINTS: 5
// PRINTS-NEXT: 2
// PRINTS-NEXT: 4294967302
// PRINTS-NEXT: 6
func.func @main() {
  %c0 = arith.constant 0 : index
  %big = arith.constant 4294967302 : index
  %k = arith.constant dense<[5, 6]> : tensor<2xi32>
  %e = tensor.cast %k : tensor<2xi32> to tensor<?xi32>
  %r:2 = func.call @one_extent(%e, %c0) : (tensor<?xi32>, index) -> (index, index)
  vector.print %r#0 : index
  vector.print %r#1 : index
  %t = func.call @nothing_truncated(%big) : (index) -> tensor<1xindex>
  %whole = tensor.extract %t[%c0] : tensor<1xindex>
  vector.print %whole : index
  %cut = func.call @truncated(%big) : (index) -> index
  vector.print %cut : index
  return
}

// Where cost is weighed, no rule takes an extract apart into its elements.
// RUN: %check-rules %s vector/fold weigh_cost=true | FileCheck %s

// DECLINES: VectorExtractOfTranspose: the result cuts across the rows of the source
// DECLINES: VectorExtractByElements: cost: the rewritten code could be slower
// CHECK-LABEL: func @column(
// CHECK-NEXT: %[[T:.*]] = vector.transpose
// CHECK-NEXT: vector.extract %[[T]][1]
func.func @column(%v: vector<2x2xf32>) -> vector<2xf32> {
  %0 = vector.transpose %v, [1, 0] : vector<2x2xf32> to vector<2x2xf32>
  %1 = vector.extract %0[1] : vector<2xf32> from vector<2x2xf32>
  return %1 : vector<2xf32>
}

// DECLINES: VectorExtractOfShapeCast: the result is no whole part of the source
// DECLINES: VectorExtractOfShapeCastInRow: AtMost(Add(Rem(start, width), length), width)
// CHECK-LABEL: func @across_two_rows(
// CHECK-NEXT: %[[CAST:.*]] = vector.shape_cast
// CHECK-NEXT: vector.extract %[[CAST]][1]
func.func @across_two_rows(%v: vector<2x3xf32>) -> vector<2xf32> {
  %0 = vector.shape_cast %v : vector<2x3xf32> to vector<3x2xf32>
  %1 = vector.extract %0[1] : vector<2xf32> from vector<3x2xf32>
  return %1 : vector<2xf32>
}

// DECLINES: VectorExtractOfFromElements: Equal(old.depth, StaticRank(view.0))
func.func @row_of_elements(%a: f32, %b: f32) -> vector<2xf32> {
  %0 = vector.from_elements %a, %b, %b, %a : vector<2x2xf32>
  %1 = vector.extract %0[1] : vector<2xf32> from vector<2x2xf32>
  return %1 : vector<2xf32>
}

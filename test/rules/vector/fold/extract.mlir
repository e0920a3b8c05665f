// RUN: %check-rules %s vector/fold | FileCheck %s

// FIRES: VectorExtractOfTranspose VectorExtractOfShapeCast VectorExtractOfBroadcast VectorExtractOfExtract
// CHECK-LABEL: func @element(
// CHECK-NEXT: vector.extract %arg0[1, 3] : f32 from vector<2x6xf32>
// CHECK-NEXT: vector.extract %arg0[1, %arg1]
// CHECK-NEXT: return
func.func @element(%v: vector<2x6xf32>, %i: index) -> (f32, f32) {
  %0 = vector.broadcast %v : vector<2x6xf32> to vector<5x2x6xf32>
  %1 = vector.shape_cast %0 : vector<5x2x6xf32> to vector<15x4xf32>
  %2 = vector.transpose %1, [1, 0] : vector<15x4xf32> to vector<4x15xf32>
  %x = vector.extract %2[1, 5] : f32 from vector<4x15xf32>
  %row = vector.extract %v[1] : vector<6xf32> from vector<2x6xf32>
  %y = vector.extract %row[%i] : f32 from vector<6xf32>
  return %x, %y : f32, f32
}

// FIRES: VectorExtractByElements VectorExtractOfFromElements
// CHECK-LABEL: func @column(
// CHECK-NEXT: %[[A:.*]] = vector.extract %arg0[0, 2]
// CHECK-NEXT: %[[B:.*]] = vector.extract %arg0[1, 2]
// CHECK-NEXT: %[[C:.*]] = vector.from_elements %[[A]], %[[B]]
// CHECK-NEXT: return %[[C]], %[[B]]
func.func @column(%v: vector<2x3xf32>) -> (vector<2xf32>, f32) {
  %0 = vector.transpose %v, [1, 0] : vector<2x3xf32> to vector<3x2xf32>
  %1 = vector.extract %0[2] : vector<2xf32> from vector<3x2xf32>
  %2 = vector.extract %1[1] : f32 from vector<2xf32>
  return %1, %2 : vector<2xf32>, f32
}

// FIRES: VectorExtractOfShapeCastInRow
// CHECK-LABEL: func @part_of_a_row(
// CHECK-NEXT: vector.shuffle %arg0, %arg0 [4, 5]
func.func @part_of_a_row(%v: vector<6xf32>) -> vector<2xf32> {
  %0 = vector.shape_cast %v : vector<6xf32> to vector<3x2xf32>
  %1 = vector.extract %0[2] : vector<2xf32> from vector<3x2xf32>
  return %1 : vector<2xf32>
}

// LLVM cannot index an outer dim at run time.
// CHECK-LABEL: func @dynamic_row(
// CHECK: arith.select {{.*}} : vector<3xf32>
// CHECK-NEXT: vector.extract %{{.*}}[2] : f32 from vector<3xf32>
func.func @dynamic_row(%v: vector<2x3xf32>, %i: index) -> f32 {
  %0 = vector.transpose %v, [1, 0] : vector<2x3xf32> to vector<3x2xf32>
  %1 = vector.extract %0[2, %i] : f32 from vector<3x2xf32>
  return %1 : f32
}

// DECLINES: VectorExtractOfTranspose VectorExtractOfShapeCast: the position is out of range
// DECLINES: VectorExtractOfShapeCastInRow VectorExtractOfBroadcast: the position is out of range
// DECLINES: VectorExtractOfExtract VectorExtractOfFromElements: the position is out of range
// DECLINES: VectorExtractByElements: the position is out of range
func.func @poison(%v: vector<2x3xf32>, %e: f32) {
  %0 = vector.transpose %v, [1, 0] : vector<2x3xf32> to vector<3x2xf32>
  %1 = vector.extract %0[-1] : vector<2xf32> from vector<3x2xf32>
  %2 = vector.extract %1[0] : f32 from vector<2xf32>
  %3 = vector.shape_cast %v : vector<2x3xf32> to vector<6xf32>
  %4 = vector.extract %3[-1] : f32 from vector<6xf32>
  %5 = vector.broadcast %e : f32 to vector<2xf32>
  %6 = vector.extract %5[-1] : f32 from vector<2xf32>
  %7 = vector.from_elements %e, %e : vector<2xf32>
  %8 = vector.extract %7[-1] : f32 from vector<2xf32>
  return
}

// The verifier takes an element for a vector of one.
// DECLINES: VectorExtractOfBroadcast: the op mixes an element and a vector of one element
func.func @element_for_vector(%v: vector<1xf32>) -> f32 {
  %a = vector.broadcast %v : vector<1xf32> to vector<6x1xf32>
  %b = vector.extract %a[1] : f32 from vector<6x1xf32>
  return %b : f32
}

// DECLINES: VectorExtractOfBroadcast VectorExtractOfTranspose: the vector is scalable
func.func @scalable_views(%v: vector<[4]xf32>, %w: vector<2x[4]xf32>, %i: index) -> (f32, f32) {
  %wide = vector.broadcast %v : vector<[4]xf32> to vector<2x[4]xf32>
  %0 = vector.extract %wide[1, %i] : f32 from vector<2x[4]xf32>
  %turned = vector.transpose %w, [1, 0] : vector<2x[4]xf32> to vector<[4]x2xf32>
  %1 = vector.extract %turned[%i, 1] : f32 from vector<[4]x2xf32>
  return %0, %1 : f32, f32
}

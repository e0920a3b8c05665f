// RUN: %check-rules %s vector/fold > %t
// RUN: FileCheck %s < %t

// FIRES: TransposeOfUnitDims ShapeCastOfShapeCast
// CHECK-LABEL: func @unit_dims(
// CHECK-NEXT: vector.shape_cast %arg0 : vector<1x2x3xf32> to vector<6xf32>
// CHECK-NEXT: return
func.func @unit_dims(%v: vector<1x2x3xf32>) -> vector<6xf32> {
  %0 = vector.transpose %v, [1, 2, 0] : vector<1x2x3xf32> to vector<2x3x1xf32>
  %1 = vector.shape_cast %0 : vector<2x3x1xf32> to vector<6xf32>
  return %1 : vector<6xf32>
}

// FIRES: TransposeOfTranspose
// CHECK-LABEL: func @twice(
// CHECK-NEXT: vector.transpose %arg0, [2, 1, 0]
// CHECK-NEXT: return
func.func @twice(%v: vector<2x3x4xf32>) -> vector<4x3x2xf32> {
  %0 = vector.transpose %v, [1, 2, 0] : vector<2x3x4xf32> to vector<3x4x2xf32>
  %1 = vector.transpose %0, [1, 0, 2] : vector<3x4x2xf32> to vector<4x3x2xf32>
  return %1 : vector<4x3x2xf32>
}

// FIRES: TransposeOfBroadcast TransposeOfSplat
// CHECK-LABEL: func @of_broadcast(
// CHECK-NEXT: vector.shape_cast %arg0 : vector<3xf32> to vector<3x1xf32>
// CHECK-NEXT: vector.broadcast {{.*}} to vector<3x4xf32>
// CHECK-NEXT: vector.broadcast %arg1 : f32 to vector<3x4xf32>
// CHECK-NEXT: return
func.func @of_broadcast(%v: vector<3xf32>, %e: f32) -> (vector<3x4xf32>, vector<3x4xf32>) {
  %0 = vector.broadcast %v : vector<3xf32> to vector<4x3xf32>
  %1 = vector.transpose %0, [1, 0] : vector<4x3xf32> to vector<3x4xf32>
  %2 = vector.broadcast %e : f32 to vector<4x3xf32>
  %3 = vector.transpose %2, [1, 0] : vector<4x3xf32> to vector<3x4xf32>
  return %1, %3 : vector<3x4xf32>, vector<3x4xf32>
}

// DECLINES: TransposeOfUnitDims: MovesOnlyUnitDims
// DECLINES: TransposeOfSplat: Equal(Rank(source), Zero())
func.func @lanes_move(%v: vector<2xf32>) -> vector<2x2xf32> {
  %0 = vector.broadcast %v : vector<2xf32> to vector<2x2xf32>
  %1 = vector.transpose %0, [1, 0] : vector<2x2xf32> to vector<2x2xf32>
  return %1 : vector<2x2xf32>
}

// A scalable dim of 1 is no unit dim.
// DECLINES: TransposeOfUnitDims: MovesOnlyUnitDims
// DECLINES: TransposeOfBroadcast ShapeCastOfShapeCast: the vector is scalable
// DECLINES: TransposeOfSplat: Equal(Rank(source), Zero())
func.func private @scalable(%v: vector<[1]xf32>, %w: vector<2x[2]xf32>) {
  %0 = vector.broadcast %v : vector<[1]xf32> to vector<4x[1]xf32>
  %1 = vector.transpose %0, [1, 0] : vector<4x[1]xf32> to vector<[1]x4xf32>
  %2 = vector.shape_cast %w : vector<2x[2]xf32> to vector<[4]xf32>
  %3 = vector.shape_cast %2 : vector<[4]xf32> to vector<4x[1]xf32>
  return
}

// RUN: mlir-opt %t --symbol-dce | %execute | FileCheck %s --check-prefix=PRINTS --match-full-lines
// PRINTS: ( ( 1, 1, 1, 1 ), ( 2, 2, 2, 2 ), ( 3, 3, 3, 3 ) )
// PRINTS-NEXT: ( ( 7, 7, 7, 7 ), ( 7, 7, 7, 7 ), ( 7, 7, 7, 7 ) )
func.func @main() {
  %v = arith.constant dense<[1.0, 2.0, 3.0]> : vector<3xf32>
  %e = arith.constant 7.0 : f32
  %r:2 = func.call @of_broadcast(%v, %e) : (vector<3xf32>, f32) -> (vector<3x4xf32>, vector<3x4xf32>)
  vector.print %r#0 : vector<3x4xf32>
  vector.print %r#1 : vector<3x4xf32>
  return
}

// FIRES: ShapeCastOfShapeCast
// CHECK-LABEL: func @to_rank_zero(
// CHECK: %[[X:.*]] = vector.extract %arg0[0, 0]
// CHECK: vector.broadcast %[[X]] : f32 to vector<f32>
func.func @to_rank_zero(%v: vector<1x1xf32>) -> vector<f32> {
  %a = vector.shape_cast %v : vector<1x1xf32> to vector<1xf32>
  %b = vector.shape_cast %a : vector<1xf32> to vector<f32>
  return %b : vector<f32>
}

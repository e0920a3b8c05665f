// RUN: %check-rules %s vector/fold | FileCheck %s

// FIRES: ReductionOfTranspose
// CHECK-LABEL: func @transposed(
// CHECK-NEXT: vector.multi_reduction <add>, %arg0, %arg1 [0, 1] : vector<2x3x4xf32>
// CHECK-NEXT: return
func.func @transposed(%v: vector<2x3x4xf32>, %acc: vector<4xf32>) -> vector<4xf32> {
  %0 = vector.transpose %v, [2, 0, 1] : vector<2x3x4xf32> to vector<4x2x3xf32>
  %1 = vector.multi_reduction <add>, %0, %acc [1, 2] : vector<4x2x3xf32> to vector<4xf32>
  return %1 : vector<4xf32>
}

// FIRES: ReductionOfShapeCast
// CHECK-LABEL: func @cast(
// CHECK-NEXT: vector.multi_reduction <add>, %arg0, %arg1 [1, 2] : vector<2x3x4xf32>
// CHECK-NEXT: return
func.func @cast(%v: vector<2x3x4xf32>, %acc: vector<2xf32>) -> vector<2xf32> {
  %0 = vector.shape_cast %v : vector<2x3x4xf32> to vector<2x12xf32>
  %1 = vector.multi_reduction <add>, %0, %acc [1] : vector<2x12xf32> to vector<2xf32>
  return %1 : vector<2xf32>
}

// FIRES: DropUnitDims ReductionOfUnitDims
// CHECK-LABEL: func @unit_dims(
// CHECK: vector.multi_reduction <add>, {{.*}} [0] : vector<8xf32> to f32
// CHECK-NOT: vector.multi_reduction
// CHECK: arith.addf %{{.*}}, %arg2 : vector<8xf32>
func.func @unit_dims(%v: vector<1x1x8xf32>, %a: vector<1x1xf32>, %b: vector<8xf32>) -> (vector<1x1xf32>, vector<8xf32>) {
  %0 = vector.multi_reduction <add>, %v, %a [2] : vector<1x1x8xf32> to vector<1x1xf32>
  %1 = vector.multi_reduction <add>, %v, %b [0, 1] : vector<1x1x8xf32> to vector<8xf32>
  return %0, %1 : vector<1x1xf32>, vector<8xf32>
}

// DECLINES: ReductionOfTranspose: the floats would be combined in another order
// DECLINES: ReductionOfShapeCast: a dim of the source is partly reduced
// DECLINES: DropUnitDims: Not(All(stays))
// DECLINES: ReductionOfUnitDims: IsUnit(Repeat(old.sizes, old.isReduced))
func.func @order_or_grouping_would_change(%v: vector<2x3xf32>, %a: f32, %b: vector<3xf32>) -> (f32, vector<3xf32>) {
  %0 = vector.transpose %v, [1, 0] : vector<2x3xf32> to vector<3x2xf32>
  %1 = vector.multi_reduction <add>, %0, %a [0, 1] : vector<3x2xf32> to f32
  %2 = vector.shape_cast %v : vector<2x3xf32> to vector<3x2xf32>
  %3 = vector.multi_reduction <add>, %2, %b [1] : vector<3x2xf32> to vector<3xf32>
  return %1, %3 : f32, vector<3xf32>
}

// RUN: %check-rules %s vector/lower register_bits=128 | FileCheck %s

// FIRES: ReduceByNetwork
// CHECK-LABEL: func @network(
// CHECK-COUNT-4: arith.addf {{.*}} : vector<4xf32>
// CHECK-NEXT: return
func.func @network(%v: vector<4x4xf32>, %acc: vector<4xf32>) -> vector<4xf32> {
  %0 = vector.multi_reduction <add>, %v, %acc [1] : vector<4x4xf32> to vector<4xf32>
  return %0 : vector<4xf32>
}

// FIRES: ReduceByColumns
// CHECK-LABEL: func @outer_dim(
// CHECK-NOT: vector.{{shuffle|transpose}}
// CHECK: return
func.func @outer_dim(%v: vector<8x4xf32>, %acc: vector<4xf32>) -> vector<4xf32> {
  %0 = vector.multi_reduction <mul>, %v, %acc [0] : vector<8x4xf32> to vector<4xf32>
  return %0 : vector<4xf32>
}

// FIRES: ReduceToScalar
// CHECK-LABEL: func @to_scalar(
// CHECK: %[[FIRST:.*]] = vector.reduction <add>, %{{.*}}, %arg1
// CHECK: vector.reduction <add>, %{{.*}}, %[[FIRST]]
func.func @to_scalar(%v: vector<2x8xf32>, %acc: f32) -> f32 {
  %0 = vector.multi_reduction <add>, %v, %acc [0, 1] : vector<2x8xf32> to f32
  return %0 : f32
}

// DECLINES: ReduceByNetwork ReduceByColumns ReduceToScalar
func.func @scalable(%v: vector<2x[4]xf32>, %acc: vector<[4]xf32>) -> vector<[4]xf32> {
  %0 = vector.multi_reduction <add>, %v, %acc [0] : vector<2x[4]xf32> to vector<[4]xf32>
  return %0 : vector<[4]xf32>
}

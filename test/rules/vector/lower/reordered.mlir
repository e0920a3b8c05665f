// RUN: %check-rules %s vector/lower register_bits=128 | FileCheck %s

// FIRES: ReduceByButterfly
// DECLINES: ReduceTreeToScalar: IsUnit(Structure(old.root).results)
// CHECK-LABEL: func @butterfly(
// CHECK-COUNT-3: arith.addi {{.*}} : vector<4xi32>
// CHECK-NEXT: arith.addi %arg1
// CHECK-NEXT: return
func.func @butterfly(%v: vector<4x4xi32>, %acc: vector<4xi32>) -> vector<4xi32> {
  %0 = vector.multi_reduction <add>, %v, %acc [1] : vector<4x4xi32> to vector<4xi32>
  return %0 : vector<4xi32>
}

// FIRES: ReduceTreeToScalar
// CHECK-LABEL: func @to_scalar(
// CHECK-COUNT-3: arith.xori {{.*}} : vector<4xi32>
// CHECK-NEXT: vector.reduction <xor>
func.func @to_scalar(%v: vector<4x4xi32>, %acc: i32) -> i32 {
  %0 = vector.multi_reduction <xor>, %v, %acc [0, 1] : vector<4x4xi32> to i32
  return %0 : i32
}

// DECLINES: ReduceByButterfly: float add and mul keep their order
// DECLINES: ReduceTreeToScalar: Not(HoldsFloats(old.source))
func.func @float_add(%v: vector<4x4xf32>, %acc: f32) -> f32 {
  %0 = vector.multi_reduction <add>, %v, %acc [0, 1] : vector<4x4xf32> to f32
  return %0 : f32
}

// DECLINES: ReduceByButterfly ReduceTreeToScalar: IsEmpty(MaskOf(reduction))
func.func @masked(%v: vector<2x4xi32>, %acc: i32, %m: vector<2x4xi1>) -> i32 {
  %0 = vector.mask %m { vector.multi_reduction <add>, %v, %acc [0, 1] : vector<2x4xi32> to i32 } : vector<2x4xi1> -> i32
  return %0 : i32
}

// FIRES: ReduceByButterfly
// CHECK-LABEL: func @floats_to_scalar(
// CHECK-NOT: reduction
// CHECK: return
func.func @floats_to_scalar(%v: vector<16xf32>, %acc: f32) -> f32 {
  %0 = vector.multi_reduction <maxnumf>, %v, %acc [0] : vector<16xf32> to f32
  return %0 : f32
}

// RUN: %check-rules %s vector/outer | FileCheck %s

// FIRES: ReduceByRows
// CHECK-LABEL: func @inner_dim(
// CHECK-NEXT: %[[T:.*]] = vector.transpose %arg0, [1, 0]
// CHECK-NEXT: %[[R0:.*]] = vector.extract %[[T]][0] : vector<2xf32>
// CHECK-NEXT: %[[S0:.*]] = arith.mulf %[[R0]], %arg1
// CHECK-NEXT: %[[R1:.*]] = vector.extract %[[T]][1]
// CHECK-NEXT: %[[S1:.*]] = arith.mulf %[[R1]], %[[S0]]
// CHECK-NEXT: %[[R2:.*]] = vector.extract %[[T]][2]
// CHECK-NEXT: %[[S2:.*]] = arith.mulf %[[R2]], %[[S1]]
// CHECK-NEXT: %[[R3:.*]] = vector.extract %[[T]][3]
// CHECK-NEXT: %[[S3:.*]] = arith.mulf %[[R3]], %[[S2]]
// CHECK-NEXT: return %[[S3]]
func.func @inner_dim(%v: vector<2x4xf32>, %acc: vector<2xf32>) -> vector<2xf32> {
  %0 = vector.multi_reduction <mul>, %v, %acc [1] : vector<2x4xf32> to vector<2xf32>
  return %0 : vector<2xf32>
}

// CHECK-LABEL: func @flattened(
// CHECK: vector.transpose %arg0, [2, 3, 0, 1]
// CHECK: vector.shape_cast {{.*}} to vector<20x6xi32>
// CHECK-COUNT-20: arith.addi {{.*}} : vector<6xi32>
// CHECK-NEXT: vector.shape_cast {{.*}} to vector<2x3xi32>
func.func @flattened(%v: vector<2x3x4x5xi32>, %acc: vector<2x3xi32>) -> vector<2x3xi32> {
  %0 = vector.multi_reduction <add>, %v, %acc [2, 3] : vector<2x3x4x5xi32> to vector<2x3xi32>
  return %0 : vector<2x3xi32>
}

// DECLINES: ReduceByRows: has more than 131072 elements and is not lowered; tile it first
func.func @too_large(%v: vector<2x65537xf32>, %acc: vector<65537xf32>) -> vector<65537xf32> {
  %0 = vector.multi_reduction <add>, %v, %acc [0] : vector<2x65537xf32> to vector<65537xf32>
  return %0 : vector<65537xf32>
}

// DECLINES: ReduceByRows: Equal(Sum(isReduced), Length(dims))
func.func @dim_named_twice(%v: vector<2x3xi32>, %acc: vector<3xi32>) -> vector<3xi32> {
  %0 = vector.multi_reduction <add>, %v, %acc [0, 0] : vector<2x3xi32> to vector<3xi32>
  return %0 : vector<3xi32>
}

// DECLINES: ReduceByRows: the length of a scalable dim is not known
// DECLINES: ReduceByRows: MLIR leaves open what a reduction over no dims means
// DECLINES: ReduceByRows: arith has no op for this kind and element type
// CHECK-LABEL: func @declined(
// CHECK-COUNT-4: vector.multi_reduction
func.func @declined(%s: vector<[2]xi32>, %v: vector<2xi32>, %u: vector<2xui32>, %a: i32, %b: ui32) {
  %0 = vector.multi_reduction <add>, %s, %a [0] : vector<[2]xi32> to i32
  %1 = vector.multi_reduction <add>, %v, %v [] : vector<2xi32> to vector<2xi32>
  %2 = vector.multi_reduction <maximumf>, %v, %a [0] : vector<2xi32> to i32
  %3 = vector.multi_reduction <add>, %u, %b [0] : vector<2xui32> to ui32
  return
}

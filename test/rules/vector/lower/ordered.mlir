// RUN: %check-rules %s vector/lower register_bits=128 | FileCheck %s

// FIRES: ReduceByNetwork
// DECLINES: ReduceByColumns: a column would take too many shuffles
// DECLINES: ReduceToScalar: IsUnit(Structure(old.root).results)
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
// DECLINES: ReduceByNetwork: Less(One(), Structure(old.root).results)
// CHECK-LABEL: func @to_scalar(
// CHECK: %[[FIRST:.*]] = vector.reduction <add>, %{{.*}}, %arg1
// CHECK: vector.reduction <add>, %{{.*}}, %[[FIRST]]
func.func @to_scalar(%v: vector<2x8xf32>, %acc: f32) -> f32 {
  %0 = vector.multi_reduction <add>, %v, %acc [0, 1] : vector<2x8xf32> to f32
  return %0 : f32
}

// DECLINES: ReduceByNetwork ReduceByColumns ReduceToScalar: the vector is scalable
func.func @scalable(%v: vector<2x[4]xf32>, %acc: vector<[4]xf32>) -> vector<[4]xf32> {
  %0 = vector.multi_reduction <add>, %v, %acc [0] : vector<2x[4]xf32> to vector<[4]xf32>
  return %0 : vector<[4]xf32>
}

// FIRES: ReduceEachRow
// CHECK-LABEL: func @two_rows(
// CHECK-COUNT-2: vector.reduction <add>, {{.*}} : vector<16xf32> into f32
// CHECK: vector.from_elements
func.func @two_rows(%v: vector<2x16xf32>, %acc: vector<2xf32>) -> vector<2xf32> {
  %0 = vector.multi_reduction <add>, %v, %acc [1] : vector<2x16xf32> to vector<2xf32>
  return %0 : vector<2xf32>
}

// DECLINES: ReduceEachRow: IsEmpty(old.mask)
func.func @two_masked_rows(%v: vector<2x16xf32>, %acc: vector<2xf32>, %m: vector<2x16xi1>) -> vector<2xf32> {
  %0 = vector.mask %m { vector.multi_reduction <add>, %v, %acc [1] : vector<2x16xf32> to vector<2xf32> } : vector<2x16xi1> -> vector<2xf32>
  return %0 : vector<2xf32>
}

// DECLINES: ReduceEachRow: SameList(old.isReduced
func.func @two_rows_to_scalar(%v: vector<2x16xf32>, %acc: f32) -> f32 {
  %0 = vector.multi_reduction <add>, %v, %acc [0, 1] : vector<2x16xf32> to f32
  return %0 : f32
}

// DECLINES: ReduceByColumns ReduceByNetwork: IsEmpty(MaskOf(reduction))
func.func @masked(%v: vector<2x4xf32>, %acc: vector<4xf32>, %m: vector<2x4xi1>) -> vector<4xf32> {
  %0 = vector.mask %m { vector.multi_reduction <add>, %v, %acc [0] : vector<2x4xf32> to vector<4xf32> } : vector<2x4xi1> -> vector<4xf32>
  return %0 : vector<4xf32>
}

// DECLINES: ReduceToScalar: IsEmpty(MaskOf(reduction))
func.func @masked_to_scalar(%v: vector<4xf32>, %acc: f32, %m: vector<4xi1>) -> f32 {
  %0 = vector.mask %m { vector.multi_reduction <add>, %v, %acc [0] : vector<4xf32> to f32 } : vector<4xi1> -> f32
  return %0 : f32
}

// Two columns share each register, and the total moves across once.
// DECLINES: ReduceEachRow: PrefersEachRow
// RUN: refold-opt %s --refold=rules=vector/lower | FileCheck %s --check-prefix=WIDE
// WIDE-LABEL: func @slots(
// WIDE-COUNT-4: arith.addf {{.*}} : vector<8xf32>
// WIDE: vector.shuffle %{{.*}} [4, 5, 6, 7, 0, 1, 2, 3]
// WIDE-COUNT-4: arith.addf {{.*}} : vector<8xf32>
func.func @slots(%v: vector<4x8xf32>, %acc: vector<4xf32>) -> vector<4xf32> {
  %0 = vector.multi_reduction <add>, %v, %acc [1] : vector<4x8xf32> to vector<4xf32>
  return %0 : vector<4xf32>
}

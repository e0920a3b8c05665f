// RUN: %check-rules %s vector/prepare register_bits=256 | FileCheck %s

// FIRES: SplitCreateMask
// CHECK-LABEL: func @created(
// CHECK-NOT: vector.{{mask|create_mask}}
// CHECK-DAG: dense<-0.0{{.*}}> : vector<2x8xf32>
// CHECK: %[[SUM:.*]] = vector.multi_reduction
// CHECK: arith.select %{{.*}}, %[[SUM]], %arg1
func.func @created(%v: vector<4x4xf32>, %acc: vector<4xf32>, %a: index, %b: index) -> vector<4xf32> {
  %m = vector.create_mask %a, %b : vector<4x4xi1>
  %0 = vector.mask %m { vector.multi_reduction <add>, %v, %acc [1] : vector<4x4xf32> to vector<4xf32> } : vector<4x4xi1> -> vector<4xf32>
  return %0 : vector<4xf32>
}

// Lanes are counted in bytes only while a byte can hold each size.
// FIRES: SplitCreateMask
// CHECK-LABEL: func @long_row(
// CHECK: arith.cmpi ult, {{.*}}xi32>
func.func @long_row(%v: vector<256xi8>, %acc: i8, %a: index) -> i8 {
  %m = vector.create_mask %a : vector<256xi1>
  %0 = vector.mask %m { vector.multi_reduction <add>, %v, %acc [0] : vector<256xi8> to i8 } : vector<256xi1> -> i8
  return %0 : i8
}

// FIRES: SplitCreateMask
// CHECK-LABEL: func @all_columns(
// CHECK-COUNT-1: arith.cmpi
// CHECK-NOT: arith.cmpi
// CHECK: return
func.func @all_columns(%v: vector<4x4xi32>, %acc: vector<4xi32>, %a: index) -> vector<4xi32> {
  %c4 = arith.constant 4 : index
  %m = vector.create_mask %a, %c4 : vector<4x4xi1>
  %0 = vector.mask %m { vector.multi_reduction <add>, %v, %acc [1] : vector<4x4xi32> to vector<4xi32> } : vector<4x4xi1> -> vector<4xi32>
  return %0 : vector<4xi32>
}

// FIRES: MaskToNeutral
// DECLINES: SplitCreateMask: IsCreatedMask
// CHECK-LABEL: func @arbitrary(
// CHECK: dense<-2147483648>
// CHECK-NOT: vector.mask
// CHECK: return
func.func @arbitrary(%v: vector<4x4xi32>, %acc: vector<4xi32>, %m: vector<4x4xi1>) -> vector<4xi32> {
  %0 = vector.mask %m { vector.multi_reduction <maxsi>, %v, %acc [1] : vector<4x4xi32> to vector<4xi32> } : vector<4x4xi1> -> vector<4xi32>
  return %0 : vector<4xi32>
}

// The least `index` depends on the target.
// DECLINES: MaskToNeutral: the type has no known neutral value
func.func @no_neutral_value(%v: vector<4x4xindex>, %acc: vector<4xindex>, %m: vector<4x4xi1>) -> vector<4xindex> {
  %0 = vector.mask %m { vector.multi_reduction <maxsi>, %v, %acc [1] : vector<4x4xindex> to vector<4xindex> } : vector<4x4xi1> -> vector<4xindex>
  return %0 : vector<4xindex>
}

// DECLINES: MaskToNeutral: the rows are better skipped one by one
// CHECK-LABEL: func @few_kept_rows(
// CHECK-NEXT: vector.mask
func.func @few_kept_rows(%v: vector<2x8xi32>, %acc: vector<8xi32>, %m: vector<2x8xi1>) -> vector<8xi32> {
  %0 = vector.mask %m { vector.multi_reduction <add>, %v, %acc [0] : vector<2x8xi32> to vector<8xi32> } : vector<2x8xi1> -> vector<8xi32>
  return %0 : vector<8xi32>
}

// RUN: %check-rules %s vector/prepare register_bits=256 | FileCheck %s

// FIRES: LoadWholeRegisters ComputeOnWholeRegisters
// CHECK-LABEL: func @short_rows(
// CHECK: %[[FLAT:.*]] = memref.reinterpret_cast
// CHECK-DAG: vector.load %[[FLAT]][%c0] : {{.*}}, vector<8xi32>
// CHECK-DAG: vector.load %[[FLAT]][%c7] : {{.*}}, vector<8xi32>
// CHECK: memref.store
// CHECK: arith.muli {{.*}} : vector<2x8xi32>
func.func @short_rows(%m: memref<5x3xi32>, %acc: vector<5xi32>, %p: i32) -> vector<5xi32> {
  %c0 = arith.constant 0 : index
  %v = vector.transfer_read %m[%c0, %c0], %p {in_bounds = [true, true]} : memref<5x3xi32>, vector<5x3xi32>
  memref.store %p, %m[%c0, %c0] : memref<5x3xi32>
  %squares = arith.muli %v, %v : vector<5x3xi32>
  %0 = vector.multi_reduction <add>, %squares, %acc [1] : vector<5x3xi32> to vector<5xi32>
  return %0 : vector<5xi32>
}

// DECLINES: LoadWholeRegisters: the elements are not contiguous in memory
// DECLINES: ComputeOnWholeRegisters: IsTotal(root)
func.func @gaps_and_divisions(%m: memref<5x4xi32>, %flat: vector<15xi32>, %acc: vector<5xi32>, %p: i32) -> vector<5xi32> {
  %c0 = arith.constant 0 : index
  %v = vector.transfer_read %m[%c0, %c0], %p {in_bounds = [true, true]} : memref<5x4xi32>, vector<5x3xi32>
  %w = vector.shape_cast %flat : vector<15xi32> to vector<5x3xi32>
  %q = arith.divui %v, %w : vector<5x3xi32>
  %0 = vector.multi_reduction <add>, %q, %acc [1] : vector<5x3xi32> to vector<5xi32>
  return %0 : vector<5xi32>
}

// A power branches on its exponent, which must not be poison.
// DECLINES: ComputeOnWholeRegisters: IsTotal(root)
func.func @power(%m: memref<15x3xi32>, %w: vector<15x3xi32>, %acc: vector<15xi32>, %p: i32) -> vector<15xi32> {
  %c0 = arith.constant 0 : index
  %v = vector.transfer_read %m[%c0, %c0], %p {in_bounds = [true, true]} : memref<15x3xi32>, vector<15x3xi32>
  %q = math.ipowi %v, %w : vector<15x3xi32>
  %0 = vector.multi_reduction <add>, %q, %acc [1] : vector<15x3xi32> to vector<15xi32>
  return %0 : vector<15xi32>
}

// FIRES: LoadPaddedRows
// CHECK-LABEL: func @odd_rows(
// CHECK-DAG: vector.load %{{.*}}[%c0] : {{.*}}, vector<8xf32>
// CHECK-DAG: vector.load %{{.*}}[%c7] : {{.*}}, vector<8xf32>
// CHECK-DAG: vector.load %{{.*}}[%c13] : {{.*}}, vector<8xf32>
func.func @odd_rows(%m: memref<3x7xf32>, %acc: vector<7xf32>, %p: f32) -> vector<7xf32> {
  %c0 = arith.constant 0 : index
  %v = vector.transfer_read %m[%c0, %c0], %p {in_bounds = [true, true]} : memref<3x7xf32>, vector<3x7xf32>
  %0 = vector.multi_reduction <add>, %v, %acc [0] : vector<3x7xf32> to vector<7xf32>
  return %0 : vector<7xf32>
}

// What lies between the rows is not the program's to read.
// DECLINES: LoadPaddedRows: the elements are not contiguous in memory
func.func @rows_apart(%m: memref<3x9xf32>, %acc: vector<7xf32>, %p: f32) -> vector<7xf32> {
  %c0 = arith.constant 0 : index
  %v = vector.transfer_read %m[%c0, %c0], %p {in_bounds = [true, true]} : memref<3x9xf32>, vector<3x7xf32>
  %0 = vector.multi_reduction <add>, %v, %acc [0] : vector<3x7xf32> to vector<7xf32>
  return %0 : vector<7xf32>
}

// DECLINES: LoadWholeRegisters: SameLayout
func.func @other_elements(%m: memref<4x3xi32>, %p: i32, %x: vector<4xf32>) -> vector<4xf32> {
  %i = arith.constant 0 : index
  %v = vector.transfer_read %m[%i,%i], %p {in_bounds=[true,true]} : memref<4x3xi32>, vector<4x3xf32>
  %b = vector.multi_reduction <add>, %v, %x [1] : vector<4x3xf32> to vector<4xf32>
  return %b : vector<4xf32>
}

// DECLINES: LoadWholeRegisters: the rows fill registers well enough
// DECLINES: LoadPaddedRows: the rows are not long ones of an odd length
// CHECK-LABEL: func @full_rows(
// CHECK: vector.transfer_read {{.*}} vector<2x8xi32>
func.func @full_rows(%m: memref<2x8xi32>, %acc: vector<2xi32>, %p: i32) -> vector<2xi32> {
  %c0 = arith.constant 0 : index
  %v = vector.transfer_read %m[%c0, %c0], %p {in_bounds = [true, true]} : memref<2x8xi32>, vector<2x8xi32>
  %0 = vector.multi_reduction <add>, %v, %acc [1] : vector<2x8xi32> to vector<2xi32>
  return %0 : vector<2xi32>
}

// DECLINES: LoadWholeRegisters: IsEmpty(mask)
func.func @masked(%m: memref<4x3xi32>, %k: vector<4x3xi1>, %acc: vector<4xi32>, %p: i32) -> vector<4xi32> {
  %c0 = arith.constant 0 : index
  %v = vector.transfer_read %m[%c0, %c0], %p, %k {in_bounds = [true, true]} : memref<4x3xi32>, vector<4x3xi32>
  %0 = vector.multi_reduction <add>, %v, %acc [1] : vector<4x3xi32> to vector<4xi32>
  return %0 : vector<4xi32>
}

// DECLINES: LoadWholeRegisters: Ints(inBounds)
func.func @may_pass_the_end(%m: memref<?x3xi32>, %acc: vector<4xi32>, %p: i32) -> vector<4xi32> {
  %c0 = arith.constant 0 : index
  %v = vector.transfer_read %m[%c0, %c0], %p {in_bounds = [false, true]} : memref<?x3xi32>, vector<4x3xi32>
  %0 = vector.multi_reduction <add>, %v, %acc [1] : vector<4x3xi32> to vector<4xi32>
  return %0 : vector<4xi32>
}

// DECLINES: LoadWholeRegisters: SameList(Ints(map)
func.func @transposed(%m: memref<3x3xi32>, %acc: vector<3xi32>, %p: i32) -> vector<3xi32> {
  %c0 = arith.constant 0 : index
  %v = vector.transfer_read %m[%c0, %c0], %p {in_bounds = [true, true], permutation_map = affine_map<(i, j) -> (j, i)>} : memref<3x3xi32>, vector<3x3xi32>
  %0 = vector.multi_reduction <add>, %v, %acc [1] : vector<3x3xi32> to vector<3xi32>
  return %0 : vector<3xi32>
}

// The tiles of `tools/dev bench reductions`, which `verify --all` thus proves at each width.
// RUN: %check-rules %s vector/prepare,vector/lower,vector/outer register_bits=128 | FileCheck %s
// RUN: %check-rules %s vector/prepare,vector/lower,vector/outer register_bits=512 | FileCheck %s
// CHECK-NOT: multi_reduction

func.func @add_4x8xf32(%m: memref<4x8xf32>, %acc: vector<4xf32>) -> vector<4xf32> {
  %c0 = arith.constant 0 : index
  %pad = ub.poison : f32
  %v = vector.transfer_read %m[%c0, %c0], %pad {in_bounds = [true, true]} : memref<4x8xf32>, vector<4x8xf32>
  %r = vector.multi_reduction <add>, %v, %acc [1] : vector<4x8xf32> to vector<4xf32>
  return %r : vector<4xf32>
}

func.func @add_8x8xf32(%m: memref<8x8xf32>, %acc: vector<8xf32>) -> vector<8xf32> {
  %c0 = arith.constant 0 : index
  %pad = ub.poison : f32
  %v = vector.transfer_read %m[%c0, %c0], %pad {in_bounds = [true, true]} : memref<8x8xf32>, vector<8x8xf32>
  %r = vector.multi_reduction <add>, %v, %acc [1] : vector<8x8xf32> to vector<8xf32>
  return %r : vector<8xf32>
}

func.func @add_16x16xf32(%m: memref<16x16xf32>, %acc: vector<16xf32>) -> vector<16xf32> {
  %c0 = arith.constant 0 : index
  %pad = ub.poison : f32
  %v = vector.transfer_read %m[%c0, %c0], %pad {in_bounds = [true, true]} : memref<16x16xf32>, vector<16x16xf32>
  %r = vector.multi_reduction <add>, %v, %acc [1] : vector<16x16xf32> to vector<16xf32>
  return %r : vector<16xf32>
}

func.func @add_4x64xf32(%m: memref<4x64xf32>, %acc: vector<4xf32>) -> vector<4xf32> {
  %c0 = arith.constant 0 : index
  %pad = ub.poison : f32
  %v = vector.transfer_read %m[%c0, %c0], %pad {in_bounds = [true, true]} : memref<4x64xf32>, vector<4x64xf32>
  %r = vector.multi_reduction <add>, %v, %acc [1] : vector<4x64xf32> to vector<4xf32>
  return %r : vector<4xf32>
}

func.func @mul_12x32xf32(%m: memref<12x32xf32>, %acc: vector<12xf32>) -> vector<12xf32> {
  %c0 = arith.constant 0 : index
  %pad = ub.poison : f32
  %v = vector.transfer_read %m[%c0, %c0], %pad {in_bounds = [true, true]} : memref<12x32xf32>, vector<12x32xf32>
  %r = vector.multi_reduction <mul>, %v, %acc [1] : vector<12x32xf32> to vector<12xf32>
  return %r : vector<12xf32>
}

func.func @add_64x3xf32(%m: memref<64x3xf32>, %acc: vector<64xf32>) -> vector<64xf32> {
  %c0 = arith.constant 0 : index
  %pad = ub.poison : f32
  %v = vector.transfer_read %m[%c0, %c0], %pad {in_bounds = [true, true]} : memref<64x3xf32>, vector<64x3xf32>
  %r = vector.multi_reduction <add>, %v, %acc [1] : vector<64x3xf32> to vector<64xf32>
  return %r : vector<64xf32>
}

func.func @mul_8x8xf64(%m: memref<8x8xf64>, %acc: vector<8xf64>) -> vector<8xf64> {
  %c0 = arith.constant 0 : index
  %pad = ub.poison : f64
  %v = vector.transfer_read %m[%c0, %c0], %pad {in_bounds = [true, true]} : memref<8x8xf64>, vector<8x8xf64>
  %r = vector.multi_reduction <mul>, %v, %acc [1] : vector<8x8xf64> to vector<8xf64>
  return %r : vector<8xf64>
}

func.func @add_4x8x16xf32(%m: memref<4x8x16xf32>, %acc: vector<4x16xf32>) -> vector<4x16xf32> {
  %c0 = arith.constant 0 : index
  %pad = ub.poison : f32
  %v = vector.transfer_read %m[%c0, %c0, %c0], %pad {in_bounds = [true, true, true]} : memref<4x8x16xf32>, vector<4x8x16xf32>
  %r = vector.multi_reduction <add>, %v, %acc [1] : vector<4x8x16xf32> to vector<4x16xf32>
  return %r : vector<4x16xf32>
}

func.func @add_8x32xf32(%m: memref<8x32xf32>, %acc: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %pad = ub.poison : f32
  %v = vector.transfer_read %m[%c0, %c0], %pad {in_bounds = [true, true]} : memref<8x32xf32>, vector<8x32xf32>
  %r = vector.multi_reduction <add>, %v, %acc [0, 1] : vector<8x32xf32> to f32
  return %r : f32
}

func.func @maximumf_8x32xf32(%m: memref<8x32xf32>, %acc: vector<8xf32>) -> vector<8xf32> {
  %c0 = arith.constant 0 : index
  %pad = ub.poison : f32
  %v = vector.transfer_read %m[%c0, %c0], %pad {in_bounds = [true, true]} : memref<8x32xf32>, vector<8x32xf32>
  %r = vector.multi_reduction <maximumf>, %v, %acc [1] : vector<8x32xf32> to vector<8xf32>
  return %r : vector<8xf32>
}

func.func @minnumf_7x13xf32(%m: memref<7x13xf32>, %acc: vector<7xf32>) -> vector<7xf32> {
  %c0 = arith.constant 0 : index
  %pad = ub.poison : f32
  %v = vector.transfer_read %m[%c0, %c0], %pad {in_bounds = [true, true]} : memref<7x13xf32>, vector<7x13xf32>
  %r = vector.multi_reduction <minnumf>, %v, %acc [1] : vector<7x13xf32> to vector<7xf32>
  return %r : vector<7xf32>
}

func.func @minnumf_32x4xf64(%m: memref<32x4xf64>, %acc: vector<4xf64>) -> vector<4xf64> {
  %c0 = arith.constant 0 : index
  %pad = ub.poison : f64
  %v = vector.transfer_read %m[%c0, %c0], %pad {in_bounds = [true, true]} : memref<32x4xf64>, vector<32x4xf64>
  %r = vector.multi_reduction <minnumf>, %v, %acc [0] : vector<32x4xf64> to vector<4xf64>
  return %r : vector<4xf64>
}

func.func @add_16x16xi32(%m: memref<16x16xi32>, %acc: vector<16xi32>) -> vector<16xi32> {
  %c0 = arith.constant 0 : index
  %pad = ub.poison : i32
  %v = vector.transfer_read %m[%c0, %c0], %pad {in_bounds = [true, true]} : memref<16x16xi32>, vector<16x16xi32>
  %r = vector.multi_reduction <add>, %v, %acc [1] : vector<16x16xi32> to vector<16xi32>
  return %r : vector<16xi32>
}

func.func @add_7x13xi32(%m: memref<7x13xi32>, %acc: vector<7xi32>) -> vector<7xi32> {
  %c0 = arith.constant 0 : index
  %pad = ub.poison : i32
  %v = vector.transfer_read %m[%c0, %c0], %pad {in_bounds = [true, true]} : memref<7x13xi32>, vector<7x13xi32>
  %r = vector.multi_reduction <add>, %v, %acc [1] : vector<7x13xi32> to vector<7xi32>
  return %r : vector<7xi32>
}

func.func @add_4x8x16xi32(%m: memref<4x8x16xi32>, %acc: vector<8xi32>) -> vector<8xi32> {
  %c0 = arith.constant 0 : index
  %pad = ub.poison : i32
  %v = vector.transfer_read %m[%c0, %c0, %c0], %pad {in_bounds = [true, true, true]} : memref<4x8x16xi32>, vector<4x8x16xi32>
  %r = vector.multi_reduction <add>, %v, %acc [0, 2] : vector<4x8x16xi32> to vector<8xi32>
  return %r : vector<8xi32>
}

func.func @add_16x16xi8(%m: memref<16x16xi8>, %acc: vector<16xi8>) -> vector<16xi8> {
  %c0 = arith.constant 0 : index
  %pad = ub.poison : i8
  %v = vector.transfer_read %m[%c0, %c0], %pad {in_bounds = [true, true]} : memref<16x16xi8>, vector<16x16xi8>
  %r = vector.multi_reduction <add>, %v, %acc [1] : vector<16x16xi8> to vector<16xi8>
  return %r : vector<16xi8>
}

func.func @mul_8x32xi8(%m: memref<8x32xi8>, %acc: vector<8xi8>) -> vector<8xi8> {
  %c0 = arith.constant 0 : index
  %pad = ub.poison : i8
  %v = vector.transfer_read %m[%c0, %c0], %pad {in_bounds = [true, true]} : memref<8x32xi8>, vector<8x32xi8>
  %r = vector.multi_reduction <mul>, %v, %acc [1] : vector<8x32xi8> to vector<8xi8>
  return %r : vector<8xi8>
}

func.func @xor_4x64xi16(%m: memref<4x64xi16>, %acc: vector<4xi16>) -> vector<4xi16> {
  %c0 = arith.constant 0 : index
  %pad = ub.poison : i16
  %v = vector.transfer_read %m[%c0, %c0], %pad {in_bounds = [true, true]} : memref<4x64xi16>, vector<4x64xi16>
  %r = vector.multi_reduction <xor>, %v, %acc [1] : vector<4x64xi16> to vector<4xi16>
  return %r : vector<4xi16>
}

func.func @add_8x8xf32_masked(%m: memref<8x8xf32>, %acc: vector<8xf32>, %rows: index, %columns: index) -> vector<8xf32> {
  %c0 = arith.constant 0 : index
  %pad = ub.poison : f32
  %v = vector.transfer_read %m[%c0, %c0], %pad {in_bounds = [true, true]} : memref<8x8xf32>, vector<8x8xf32>
  %mask = vector.create_mask %rows, %columns : vector<8x8xi1>
  %r = vector.mask %mask { vector.multi_reduction <add>, %v, %acc [1] : vector<8x8xf32> to vector<8xf32> } : vector<8x8xi1> -> vector<8xf32>
  return %r : vector<8xf32>
}

func.func @maxsi_16x16xi32_masked(%m: memref<16x16xi32>, %acc: vector<16xi32>, %rows: index, %columns: index) -> vector<16xi32> {
  %c0 = arith.constant 0 : index
  %pad = ub.poison : i32
  %v = vector.transfer_read %m[%c0, %c0], %pad {in_bounds = [true, true]} : memref<16x16xi32>, vector<16x16xi32>
  %mask = vector.create_mask %rows, %columns : vector<16x16xi1>
  %r = vector.mask %mask { vector.multi_reduction <maxsi>, %v, %acc [1] : vector<16x16xi32> to vector<16xi32> } : vector<16x16xi1> -> vector<16xi32>
  return %r : vector<16xi32>
}

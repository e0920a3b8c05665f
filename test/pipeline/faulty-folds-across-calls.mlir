// RUN: %every-pipeline %s
// RUN: %python %S/Inputs/lengthen.py %s 300 > %t && %every-pipeline %t
// RUN: refold-opt %s --refold=rules=tensor | FileCheck %s

// Each pair of ops meets only once a call between them is inlined.

func.func private @turned(%pair: vector<2xi32>) -> vector<3x2x2xi32> {
  %all = vector.broadcast %pair : vector<2xi32> to vector<2x3x2xi32>
  %turned = vector.transpose %all, [1, 2, 0] : vector<2x3x2xi32> to vector<3x2x2xi32>
  return %turned : vector<3x2x2xi32>
}
// PRINTS: ( ( ( 1, 1, 2 ), ( 2, 1, 1 ) ), ( ( 2, 2, 1 ), ( 1, 2, 2 ) ) )
func.func @returned_broadcast(%pair: vector<2xi32>) attributes {no_inline} {
  %turned = call @turned(%pair) : (vector<2xi32>) -> vector<3x2x2xi32>
  %r = vector.shape_cast %turned : vector<3x2x2xi32> to vector<2x2x3xi32>
  vector.print %r : vector<2x2x3xi32>
  return
}

func.func private @widened(%low: i8, %t: tensor<1xi8>) -> index {
  %c0 = arith.constant 0 : index
  %padded = tensor.pad %t low[1] high[0] {
  ^bb0(%i: index):
    tensor.yield %low : i8
  } : tensor<1xi8> to tensor<2xi8>
  %x = tensor.extract %padded[%c0] : tensor<2xi8>
  %r = arith.index_castui %x : i8 to index
  return %r : index
}
// PRINTS: 3
func.func @passed_truncation(%n: index, %t: tensor<1xi8>) attributes {no_inline} {
  %low = arith.index_castui %n : index to i8
  %r = call @widened(%low, %t) : (i8, tensor<1xi8>) -> index
  vector.print %r : index
  return
}

func.func private @add_written(%t: tensor<4xi32>, %v: vector<4xi32>, %count: index, %i: index) -> tensor<4xi32> {
  %mask = vector.create_mask %count : vector<4xi1>
  %new = vector.transfer_write %v, %t[%i], %mask {in_bounds = [true]} : vector<4xi32>, tensor<4xi32>
  %sum = arith.addi %new, %t : tensor<4xi32>
  return %sum : tensor<4xi32>
}
// PRINTS: ( 101, 4, 6, 8 )
func.func @passed_index(%t: tensor<4xi32>, %v: vector<4xi32>, %count: index) attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %offsets = arith.constant dense<[0, 4]> : tensor<2xindex>
  %twice = tensor.concat dim(0) %offsets, %offsets : (tensor<2xindex>, tensor<2xindex>) -> tensor<4xindex>
  %offset = tensor.extract %twice[%c0] : tensor<4xindex>
  %i = arith.addi %offset, %c0 : index // REPEATED
  %sum = call @add_written(%t, %v, %count, %i) : (tensor<4xi32>, vector<4xi32>, index, index) -> tensor<4xi32>
  %r = vector.transfer_read %sum[%c0], %zero : tensor<4xi32>, vector<4xi32>
  vector.print %r : vector<4xi32>
  return
}

// A 3-D read of the expand would be moved through it as if no dim were split.
// CHECK-LABEL: func private @two_rows
// CHECK: tensor.collapse_shape
// CHECK-LABEL: func @passed_expand
func.func private @two_rows(%t: tensor<4x2x2xi32>, %i: index) -> vector<2x4xi32> {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %rows = tensor.collapse_shape %t [[0], [1, 2]] : tensor<4x2x2xi32> into tensor<4x4xi32>
  %v = vector.transfer_read %rows[%i, %c0], %zero {in_bounds = [true, true]} : tensor<4x4xi32>, vector<2x4xi32>
  return %v : vector<2x4xi32>
}
// PRINTS: ( ( 5, 6, 7, 8 ), ( 9, 10, 11, 12 ) )
func.func @passed_expand(%t: tensor<4x4xi32>, %i: index) attributes {no_inline} {
  %split = tensor.expand_shape %t [[0], [1, 2]] output_shape [4, 2, 2] : tensor<4x4xi32> into tensor<4x2x2xi32>
  %v = call @two_rows(%split, %i) : (tensor<4x2x2xi32>, index) -> vector<2x4xi32>
  vector.print %v : vector<2x4xi32>
  return
}

func.func @main() {
  %c1 = arith.constant 1 : index
  %c259 = arith.constant 259 : index
  %pair = arith.constant dense<[1, 2]> : vector<2xi32>
  %byte = arith.constant dense<7> : tensor<1xi8>
  %four = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi32>
  %hundreds = arith.constant dense<100> : vector<4xi32>
  %rows = arith.constant dense<[[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12], [13, 14, 15, 16]]> : tensor<4x4xi32>
  call @returned_broadcast(%pair) : (vector<2xi32>) -> ()
  call @passed_truncation(%c259, %byte) : (index, tensor<1xi8>) -> ()
  call @passed_index(%four, %hundreds, %c1) : (tensor<4xi32>, vector<4xi32>, index) -> ()
  call @passed_expand(%rows, %c1) : (tensor<4x4xi32>, index) -> ()
  return
}

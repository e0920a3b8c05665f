// RUN: %every-pipeline %s
// RUN: %python %S/Inputs/lengthen.py %s 300 > %t && %every-pipeline %t

// Each pair of ops meets only once stock MLIR has folded what lies between them, which in
// the second run is more than any search takes in.

// PRINTS: ( ( ( 1, 1, 2 ), ( 2, 1, 1 ) ), ( ( 2, 2, 1 ), ( 1, 2, 2 ) ) )
func.func @cast_behind_loop(%pair: vector<2xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zeros = arith.constant dense<0> : vector<3x2x2xi32>
  %all = vector.broadcast %pair : vector<2xi32> to vector<2x3x2xi32>
  %turned = vector.transpose %all, [1, 2, 0] : vector<2x3x2xi32> to vector<3x2x2xi32>
  %same = scf.for %i = %c0 to %c1 step %c1 iter_args(%old = %turned) -> vector<3x2x2xi32> {
    %new = arith.addi %old, %zeros : vector<3x2x2xi32> // REPEATED
    scf.yield %new : vector<3x2x2xi32>
  }
  %r = vector.shape_cast %same : vector<3x2x2xi32> to vector<2x2x3xi32>
  vector.print %r : vector<2x2x3xi32>
  return
}

// PRINTS: 3
func.func @unsigned_truncation(%n: index, %t: tensor<1xi8>) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i8
  %low = arith.index_castui %n : index to i8
  %padded = tensor.pad %t low[1] high[0] {
  ^bb0(%i: index):
    tensor.yield %low : i8
  } : tensor<1xi8> to tensor<2xi8>
  %x = tensor.extract %padded[%c0] : tensor<2xi8>
  %same = arith.addi %x, %zero : i8 // REPEATED
  %r = arith.index_castui %same : i8 to index
  vector.print %r : index
  return
}

// PRINTS: ( 1, 0, 0, 0 )
func.func @masked_copy(%t: tensor<4xi32>, %count: index) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %ones = arith.constant dense<1> : vector<4xi32>
  %row = tensor.expand_shape %t [[0, 1]] output_shape [1, 4] : tensor<4xi32> into tensor<1x4xi32>
  %mask = vector.create_mask %count : vector<4xi1>
  %v = vector.transfer_read %row[%c0, %c0], %zero, %mask {in_bounds = [true]} : tensor<1x4xi32>, vector<4xi32>
  %same = arith.muli %v, %ones : vector<4xi32> // REPEATED
  %e = tensor.empty() : tensor<4xi32>
  %new = vector.transfer_write %same, %e[%c0] {in_bounds = [true]} : vector<4xi32>, tensor<4xi32>
  call @print(%new) : (tensor<4xi32>) -> ()
  return
}
func.func @print(%t: tensor<4xi32>) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %v = vector.transfer_read %t[%c0], %zero : tensor<4xi32>, vector<4xi32>
  vector.print %v : vector<4xi32>
  return
}

func.func @main() {
  %c1 = arith.constant 1 : index
  %c259 = arith.constant 259 : index
  %pair = arith.constant dense<[1, 2]> : vector<2xi32>
  %byte = arith.constant dense<7> : tensor<1xi8>
  %four = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi32>
  call @cast_behind_loop(%pair) : (vector<2xi32>) -> ()
  call @unsigned_truncation(%c259, %byte) : (index, tensor<1xi8>) -> ()
  call @masked_copy(%four, %c1) : (tensor<4xi32>, index) -> ()
  return
}

// RUN: %every-pipeline %s

// A truncation that meets its way back only once the read skips the views.
// PRINTS: 5
func.func @truncation(%n: index) -> index {
  %c0 = arith.constant 0 : index
  %narrow = arith.index_cast %n : index to i32
  %all = tensor.splat %narrow : tensor<2x2xi32>
  %e = tensor.empty() : tensor<2x2x3xi32>
  %more = linalg.broadcast ins(%all : tensor<2x2xi32>) outs(%e : tensor<2x2x3xi32>) dimensions = [2]
  %x = tensor.extract %more[%c0, %c0, %c0] : tensor<2x2x3xi32>
  %wide = arith.index_cast %x : i32 to index
  return %wide : index
}

// The cast is the program's own, and the broadcast in front of it is new.
// PRINTS: ( ( ( 1, 1 ), ( 1, 1 ) ), ( ( 10, 10 ), ( 10, 10 ) ) )
func.func @cast_after_transpose(%v: vector<1x2xi32>) -> vector<2x2x2xi32> {
  %b = vector.broadcast %v : vector<1x2xi32> to vector<4x2xi32>
  %t = vector.transpose %b, [1, 0] : vector<4x2xi32> to vector<2x4xi32>
  %c = vector.shape_cast %t : vector<2x4xi32> to vector<2x2x2xi32>
  return %c : vector<2x2x2xi32>
}

// Writing all that a masked read gave is no copy of the tensor.
// PRINTS: ( 1, 2, -1, -1 )
func.func @masked_copy(%t: tensor<4xi32>, %into: tensor<4xi32>, %n: index) -> tensor<4xi32> {
  %c0 = arith.constant 0 : index
  %pad = arith.constant -1 : i32
  %mask = vector.create_mask %n : vector<4xi1>
  %row = tensor.expand_shape %t [[0, 1]] output_shape [1, 4] : tensor<4xi32> into tensor<1x4xi32>
  %v = vector.transfer_read %row[%c0, %c0], %pad, %mask {in_bounds = [true]} : tensor<1x4xi32>, vector<4xi32>
  %w = vector.transfer_write %v, %into[%c0] {in_bounds = [true]} : vector<4xi32>, tensor<4xi32>
  return %w : tensor<4xi32>
}

// As one expand_shape, the read would run on into the next row.
// PRINTS: ( 1, 2, -1 )
func.func @past_the_row(%t: tensor<4xi32>, %i: index) -> vector<3xi32> {
  %pad = arith.constant -1 : i32
  %cube = tensor.expand_shape %t [[0, 1, 2]] output_shape [2, 2, 1] : tensor<4xi32> into tensor<2x2x1xi32>
  %rows = tensor.collapse_shape %cube [[0], [1, 2]] : tensor<2x2x1xi32> into tensor<2x2xi32>
  %v = vector.transfer_read %rows[%i, %i], %pad : tensor<2x2xi32>, vector<3xi32>
  return %v : vector<3xi32>
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %large = arith.constant 4294967301 : index
  %zero = arith.constant 0 : i32
  %t = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi32>
  %v = arith.constant dense<[[1, 10]]> : vector<1x2xi32>
  %0 = call @truncation(%large) : (index) -> index
  vector.print %0 : index
  %1 = call @cast_after_transpose(%v) : (vector<1x2xi32>) -> vector<2x2x2xi32>
  vector.print %1 : vector<2x2x2xi32>
  %2 = call @masked_copy(%t, %t, %c2) : (tensor<4xi32>, tensor<4xi32>, index) -> tensor<4xi32>
  %3 = vector.transfer_read %2[%c0], %zero : tensor<4xi32>, vector<4xi32>
  vector.print %3 : vector<4xi32>
  %4 = call @past_the_row(%t, %c0) : (tensor<4xi32>, index) -> vector<3xi32>
  vector.print %4 : vector<3xi32>
  return
}

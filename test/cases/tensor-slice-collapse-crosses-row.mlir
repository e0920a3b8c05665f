// RUN: %mlir-opt-with-scripts %s %every-family -o %t
// RUN: %execute < %t | FileCheck %s --check-prefix=PRINTS --match-full-lines

// A slice of a collapse_shape that may cross a row boundary is not one rectangular slice of the source.
// PRINTS: ( 103, 104 )
// PRINTS-NEXT: ( 102, 103, 104, 105 )
func.func @subject(%t: tensor<3x4xi32>, %o: index) -> (tensor<2xi32>, tensor<4xi32>) {
  %c = tensor.collapse_shape %t [[0, 1]] : tensor<3x4xi32> into tensor<12xi32>
  %x = tensor.extract_slice %c[%o] [2] [1] : tensor<12xi32> to tensor<2xi32>
  %y = tensor.extract_slice %c[2] [4] [1] : tensor<12xi32> to tensor<4xi32>
  return %x, %y : tensor<2xi32>, tensor<4xi32>
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %t = arith.constant dense<[[100, 101, 102, 103], [104, 105, 106, 107], [108, 109, 110, 111]]> : tensor<3x4xi32>
  %r:2 = func.call @subject(%t, %c3) : (tensor<3x4xi32>, index) -> (tensor<2xi32>, tensor<4xi32>)
  %r_0_pad = arith.constant -1 : i32
  %r_0_v = vector.transfer_read %r#0[%c0], %r_0_pad : tensor<2xi32>, vector<2xi32>
  vector.print %r_0_v : vector<2xi32>
  %r_1_pad = arith.constant -1 : i32
  %r_1_v = vector.transfer_read %r#1[%c0], %r_1_pad : tensor<4xi32>, vector<4xi32>
  vector.print %r_1_v : vector<4xi32>
  return
}

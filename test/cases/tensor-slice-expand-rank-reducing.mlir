// RUN: %mlir-opt-with-scripts %s %every-family -o %t
// RUN: %execute < %t | FileCheck %s --check-prefix=PRINTS --match-full-lines
// RUN: FileCheck %s < %t

// Rank-reducing row and column slices of an expand_shape are a contiguous and a strided slice of the flat source.
// PRINTS: ( 111, 112, 113 )
// PRINTS-NEXT: ( 107, 117 )
// CHECK-LABEL: func @subject
// CHECK-NOT: tensor.expand_shape
// CHECK-LABEL: func @main
func.func @subject(%t: tensor<?xi32>, %p: index, %q: index, %i: index) -> (tensor<3xi32>, tensor<2xi32>) {
  %e = tensor.expand_shape %t [[0, 1]] output_shape [%p, %q] : tensor<?xi32> into tensor<?x?xi32>
  %row = tensor.extract_slice %e[%i, 1] [1, 3] [1, 1] : tensor<?x?xi32> to tensor<3xi32>
  %col = tensor.extract_slice %e[1, %i] [2, 1] [2, 1] : tensor<?x?xi32> to tensor<2xi32>
  return %row, %col : tensor<3xi32>, tensor<2xi32>
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  %t_s = arith.constant dense<[100, 101, 102, 103, 104, 105, 106, 107, 108, 109, 110, 111, 112, 113, 114, 115, 116, 117, 118, 119]> : tensor<20xi32>
  %t = tensor.cast %t_s : tensor<20xi32> to tensor<?xi32>
  %r:2 = func.call @subject(%t, %c4, %c5, %c2) : (tensor<?xi32>, index, index, index) -> (tensor<3xi32>, tensor<2xi32>)
  %r_0_pad = arith.constant -1 : i32
  %r_0_v = vector.transfer_read %r#0[%c0], %r_0_pad : tensor<3xi32>, vector<3xi32>
  vector.print %r_0_v : vector<3xi32>
  %r_1_pad = arith.constant -1 : i32
  %r_1_v = vector.transfer_read %r#1[%c0], %r_1_pad : tensor<2xi32>, vector<2xi32>
  vector.print %r_1_v : vector<2xi32>
  return
}

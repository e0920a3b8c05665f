// RUN: %every-pipeline %s

// Without the view, `--canonicalize` would read the carried tensor after its update.
// PRINTS: ( 99, 99, 99, 4, 6, 6, 7, 8 )
func.func @f(%t0: tensor<8xi32>, %n: index) -> tensor<8xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %nine = arith.constant 99 : i32
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%t = %t0) -> tensor<8xi32> {
    %g = tensor.generate {
    ^bb0(%j: index):
      %e = tensor.extract %t[%j] : tensor<8xi32>
      %d = arith.addi %e, %e : i32
      tensor.yield %d : i32
    } : tensor<8xi32>
    %u = tensor.insert %nine into %t[%i] : tensor<8xi32>
    %v = tensor.expand_shape %g [[0, 1]] output_shape [2, 4] : tensor<8xi32> into tensor<2x4xi32>
    %x = tensor.extract %v[%c0, %i] : tensor<2x4xi32>
    %w = tensor.insert %x into %u[%c4] : tensor<8xi32>
    scf.yield %w : tensor<8xi32>
  }
  return %r : tensor<8xi32>
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %z = arith.constant 0 : i32
  %t = arith.constant dense<[1,2,3,4,5,6,7,8]> : tensor<8xi32>
  %r = call @f(%t, %c3) : (tensor<8xi32>, index) -> tensor<8xi32>
  %v = vector.transfer_read %r[%c0], %z : tensor<8xi32>, vector<8xi32>
  vector.print %v : vector<8xi32>
  return
}

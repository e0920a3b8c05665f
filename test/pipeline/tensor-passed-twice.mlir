// RUN: %every-pipeline %s

// Once inlined, the update of one argument is one of the other.
// PRINTS: ( 99, 99, 99, 4, 99, 6, 7, 8 )
func.func private @step(%s: tensor<8xi32>, %acc: tensor<8xi32>, %i: index) -> tensor<8xi32> {
  %c4 = arith.constant 4 : index
  %z = arith.constant 0 : i32
  %nine = arith.constant 99 : i32
  %p = tensor.pad %s low[1] high[1] { ^bb0(%k: index): tensor.yield %z : i32 } : tensor<8xi32> to tensor<10xi32>
  %u = tensor.insert %nine into %acc[%i] : tensor<8xi32>
  %x = tensor.extract %p[%i] : tensor<10xi32>
  %w = tensor.insert %x into %u[%c4] : tensor<8xi32>
  return %w : tensor<8xi32>
}

func.func @f(%t: tensor<8xi32>, %n: index) -> tensor<8xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%acc = %t) -> tensor<8xi32> {
    %u = func.call @step(%acc, %acc, %i) : (tensor<8xi32>, tensor<8xi32>, index) -> tensor<8xi32>
    scf.yield %u : tensor<8xi32>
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

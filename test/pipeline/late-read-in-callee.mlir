// RUN: %every-pipeline %s

// Without the view, `--inline` would run the body after the store.
// PRINTS: 4
func.func private @at(%g: tensor<8xi32>, %i: index) -> i32 {
  %c0 = arith.constant 0 : index
  %v = tensor.expand_shape %g [[0, 1]] output_shape [2, 4] : tensor<8xi32> into tensor<2x4xi32>
  %x = tensor.extract %v[%c0, %i] : tensor<2x4xi32>
  return %x : i32
}

func.func @f(%m: memref<8xi32>, %i: index) -> i32 {
  %nine = arith.constant 99 : i32
  %t = bufferization.to_tensor %m restrict : memref<8xi32> to tensor<8xi32>
  %g = tensor.generate {
  ^bb0(%j: index):
    %e = tensor.extract %t[%j] : tensor<8xi32>
    %d = arith.addi %e, %e : i32
    tensor.yield %d : i32
  } : tensor<8xi32>
  memref.store %nine, %m[%i] : memref<8xi32>
  %x = call @at(%g, %i) : (tensor<8xi32>, index) -> i32
  return %x : i32
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = memref.alloc() : memref<8xi32>
  %k = arith.constant dense<[1,2,3,4,5,6,7,8]> : vector<8xi32>
  vector.store %k, %m[%c0] : memref<8xi32>, vector<8xi32>
  %r = call @f(%m, %c1) : (memref<8xi32>, index) -> i32
  vector.print %r : i32
  return
}

// RUN: %every-pipeline %s

// The caller takes in the body after its store, so the body must read the pad.
// PRINTS: 1
func.func private @shift(%s: tensor<4xi32>) -> tensor<4xi32> {
  %z = arith.constant 0 : i32
  %p = tensor.pad %s low[1] high[1] {
  ^bb0(%k: index):
    tensor.yield %z : i32
  } : tensor<4xi32> to tensor<6xi32>
  %r = tensor.generate {
  ^bb0(%j: index):
    %x = tensor.extract %p[%j] : tensor<6xi32>
    tensor.yield %x : i32
  } : tensor<4xi32>
  return %r : tensor<4xi32>
}

func.func @f(%m: memref<8xi32>, %i: index) -> i32 {
  %c0 = arith.constant 0 : index
  %nine = arith.constant 99 : i32
  %t = bufferization.to_tensor %m restrict : memref<8xi32> to tensor<8xi32>
  %s = tensor.extract_slice %t[0][4][1] : tensor<8xi32> to tensor<4xi32>
  %g = call @shift(%s) : (tensor<4xi32>) -> tensor<4xi32>
  memref.store %nine, %m[%c0] : memref<8xi32>
  %x = tensor.extract %g[%i] : tensor<4xi32>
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

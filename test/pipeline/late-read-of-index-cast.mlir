// RUN: %every-pipeline %s

// `--canonicalize` would move a `tensor.extract` through the cast, after the store.
// PRINTS: 2
func.func @f(%m: memref<8xi32>, %i: index) -> i32 {
  %nine = arith.constant 99 : i32
  %t = bufferization.to_tensor %m restrict : memref<8xi32> to tensor<8xi32>
  %a = arith.index_cast %t : tensor<8xi32> to tensor<8xindex>
  memref.store %nine, %m[%i] : memref<8xi32>
  %x = shape.get_extent %a, %i : tensor<8xindex>, index -> index
  %y = arith.index_cast %x : index to i32
  return %y : i32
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

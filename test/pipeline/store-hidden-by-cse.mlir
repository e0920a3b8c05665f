// RUN: %every-pipeline %s

// The second broadcast reads the buffer after the store. It gives the old element only because
// `--cse` merges it with the first, so neither may go.
// PRINTS: 2
// PRINTS: 1
func.func @subject(%m: memref<2xi32>, %i: index, %j: index, %junk: i32) {
  %t = bufferization.to_tensor %m restrict : memref<2xi32> to tensor<2xi32>
  %e = tensor.empty() : tensor<3x2xi32>
  %first = linalg.broadcast ins(%t : tensor<2xi32>) outs(%e : tensor<3x2xi32>) dimensions = [0]
  %x = tensor.extract %first[%i, %j] : tensor<3x2xi32>
  vector.print %x : i32
  memref.store %junk, %m[%i] : memref<2xi32>
  %second = linalg.broadcast ins(%t : tensor<2xi32>) outs(%e : tensor<3x2xi32>) dimensions = [0]
  %y = tensor.extract %second[%j, %i] : tensor<3x2xi32>
  vector.print %y : i32
  return
}
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %junk = arith.constant -9 : i32
  %v = arith.constant dense<[1, 2]> : vector<2xi32>
  %m = memref.alloc() : memref<2xi32>
  vector.store %v, %m[%c0] : memref<2xi32>, vector<2xi32>
  call @subject(%m, %c0, %c1, %junk) : (memref<2xi32>, index, index, i32) -> ()
  return
}

// RUN: %every-pipeline %s

// A read must not skip a copy and then see a later store to the buffer behind the tensor.
// PRINTS: ( ( 1, 3 ), ( 2, 4 ) )
func.func @subject(%m: memref<2x2xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %t = bufferization.to_tensor %m restrict : memref<2x2xi32> to tensor<2x2xi32>
  %e = tensor.empty() : tensor<2x2xi32>
  %tt = linalg.transpose ins(%t : tensor<2x2xi32>) outs(%e : tensor<2x2xi32>) permutation = [1, 0]
  scf.for %i = %c0 to %c2 step %c1 {
    scf.for %j = %c0 to %c2 step %c1 {
      %x = tensor.extract %tt[%i, %j] : tensor<2x2xi32>
      memref.store %x, %m[%i, %j] : memref<2x2xi32>
    }
  }
  return
}
func.func @main() {
  %c0 = arith.constant 0 : index
  %z = arith.constant 0 : i32
  %v = arith.constant dense<[[1, 2], [3, 4]]> : vector<2x2xi32>
  %m = memref.alloc() : memref<2x2xi32>
  vector.transfer_write %v, %m[%c0, %c0] : vector<2x2xi32>, memref<2x2xi32>
  call @subject(%m) : (memref<2x2xi32>) -> ()
  %r = vector.transfer_read %m[%c0, %c0], %z : memref<2x2xi32>, vector<2x2xi32>
  vector.print %r : vector<2x2xi32>
  return
}

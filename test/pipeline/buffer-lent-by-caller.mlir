// RUN: %every-pipeline %s

// The caller passes a memref and its content, so a store here changes the tensor argument.
// PRINTS: 2
// PRINTS: ( ( 1, 0 ), ( 3, 4 ) )
func.func private @f(%t: tensor<2x2xi32>, %m: memref<2x2xi32>, %i: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %z = arith.constant 0 : i32
  %e = tensor.empty() : tensor<2x2xi32>
  %tt = linalg.transpose ins(%t : tensor<2x2xi32>) outs(%e : tensor<2x2xi32>) permutation = [1, 0]
  memref.store %z, %m[%c0, %c1] : memref<2x2xi32>
  %x = tensor.extract %tt[%i, %c0] : tensor<2x2xi32>
  return %x : i32
}
func.func @subject(%m: memref<2x2xi32>, %i: index) -> i32 {
  %t = bufferization.to_tensor %m restrict : memref<2x2xi32> to tensor<2x2xi32>
  %x = call @f(%t, %m, %i) : (tensor<2x2xi32>, memref<2x2xi32>, index) -> i32
  return %x : i32
}
func.func @main() {
  %c0 = arith.constant 0 : index
  %z = arith.constant 0 : i32
  %v0 = arith.constant dense<[[1, 2], [3, 4]]> : vector<2x2xi32>
  %a0 = memref.alloc() : memref<2x2xi32>
  vector.transfer_write %v0, %a0[%c0,%c0] : vector<2x2xi32>, memref<2x2xi32>
  %a1 = arith.constant 1 : index
  %r:1 = call @subject(%a0, %a1) : (memref<2x2xi32>, index) -> (i32)
  vector.print %r#0 : i32
  %p1 = vector.transfer_read %a0[%c0,%c0], %z : memref<2x2xi32>, vector<2x2xi32>
  vector.print %p1 : vector<2x2xi32>
  return
}

// RUN: %every-pipeline %s

// The callee is found through its address, and gets the content of a memref.
// PRINTS: 2
func.func private @callee(%w: tensor<2x2xi32>, %m: memref<2x2xi32>, %i: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %z = arith.constant 0 : i32
  %e = tensor.empty() : tensor<2x2xi32>
  %tt = linalg.transpose ins(%w : tensor<2x2xi32>) outs(%e : tensor<2x2xi32>) permutation = [1, 0]
  memref.store %z, %m[%c0, %c1] : memref<2x2xi32>
  %r = tensor.extract %tt[%i, %c0] : tensor<2x2xi32>
  vector.print %r : i32
  return
}

func.func @subject(%m: memref<2x2xi32>, %i: index) attributes {no_inline} {
  %v = bufferization.to_tensor %m restrict : memref<2x2xi32> to tensor<2x2xi32>
  %f = func.constant @callee : (tensor<2x2xi32>, memref<2x2xi32>, index) -> ()
  func.call_indirect %f(%v, %m, %i) : (tensor<2x2xi32>, memref<2x2xi32>, index) -> ()
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %m = memref.alloc() : memref<2x2xi32>
  %v0 = arith.constant dense<[[1, 2], [3, 4]]> : vector<2x2xi32>
  vector.transfer_write %v0, %m[%c0, %c0] : vector<2x2xi32>, memref<2x2xi32>
  %i = arith.constant 1 : index
  call @subject(%m, %i) : (memref<2x2xi32>, index) -> ()
  return
}

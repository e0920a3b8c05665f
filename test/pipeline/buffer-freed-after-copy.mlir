// RUN: %every-pipeline %s

// A read must not skip a copy when the buffer behind the tensor is freed first.
// PRINTS: 7
func.func @subject() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %x = arith.constant 7 : i32
  %m = memref.alloc() : memref<16000000xi32>
  linalg.fill ins(%x : i32) outs(%m : memref<16000000xi32>)
  %t = bufferization.to_tensor %m restrict : memref<16000000xi32> to tensor<16000000xi32>
  %p = tensor.pad %t low[1] high[1] { ^bb0(%k: index): tensor.yield %x : i32 } : tensor<16000000xi32> to tensor<16000002xi32>
  memref.dealloc %m : memref<16000000xi32>
  %r = tensor.extract %p[%c1] : tensor<16000002xi32>
  vector.print %r : i32
  return
}
func.func @main() {
  call @subject() : () -> ()
  return
}

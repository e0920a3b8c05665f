// RUN: %every-pipeline %s

// As a `tensor.generate`, the broadcast would be computed after the store.
// PRINTS: 6
func.func @f(%m: memref<?xindex>, %o: tensor<?xindex>) -> (index) {
  %c0 = arith.constant 0 : index
  %c9 = arith.constant 9 : index
  %s = bufferization.to_tensor %m restrict : memref<?xindex> to tensor<?xindex>
  %b = shape.broadcast %s, %o : tensor<?xindex>, tensor<?xindex> -> tensor<?xindex>
  memref.store %c9, %m[%c0] : memref<?xindex>
  %x = shape.num_elements %b : tensor<?xindex> -> index
  return %x : index
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %m = memref.alloc(%c2) : memref<?xindex>
  memref.store %c2, %m[%c0] : memref<?xindex>
  memref.store %c3, %m[%c1] : memref<?xindex>
  %k = arith.constant dense<1> : tensor<1xindex>
  %a = tensor.cast %k : tensor<1xindex> to tensor<?xindex>
  %r = call @f(%m,%a) : (memref<?xindex>,tensor<?xindex>) -> (index)
  vector.print %r : index
  return
}

// RUN: %every-pipeline %s

// A read must not repeat the body of a generate after a store to the buffer that it reads.
// PRINTS: 2
// PRINTS: ( ( 77, 2 ), ( 3, 4 ) )
func.func @subject(%m: memref<2x2xi32>, %k: index, %v: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %z = arith.constant 0 : i32
  %t = bufferization.to_tensor %m restrict : memref<2x2xi32> to tensor<2x2xi32>
  %p = tensor.pad %t low[1,1] high[0,0] { ^bb0(%i: index, %j: index): tensor.yield %z : i32 } : tensor<2x2xi32> to tensor<3x3xi32>
  %e = tensor.empty() : tensor<2x2xi32>
  %g = linalg.generic {indexing_maps = [affine_map<(i,j) -> (i,j)>], iterator_types = ["parallel","parallel"]} outs(%e : tensor<2x2xi32>) {
  ^bb0(%o: i32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %x = tensor.extract %p[%i, %j] : tensor<3x3xi32>
    linalg.yield %x : i32
  } -> tensor<2x2xi32>
  memref.store %v, %m[%c0,%c0] : memref<2x2xi32>
  %e2 = tensor.empty() : tensor<2x2xi32>
  %u = linalg.generic {indexing_maps = [affine_map<(i,j) -> (i,j)>,affine_map<(i,j) -> (i,j)>], iterator_types = ["parallel","parallel"]} ins(%g : tensor<2x2xi32>) outs(%e2 : tensor<2x2xi32>) {
  ^bb0(%x: i32, %o: i32):
    %y = arith.addi %x, %x : i32
    linalg.yield %y : i32
  } -> tensor<2x2xi32>
  %r = tensor.extract %u[%k,%k] : tensor<2x2xi32>
  return %r : i32
}
func.func @main() {
  %c0 = arith.constant 0 : index
  %z = arith.constant 0 : i32
  %v0 = arith.constant dense<[[1, 2], [3, 4]]> : vector<2x2xi32>
  %a0 = memref.alloc() : memref<2x2xi32>
  vector.transfer_write %v0, %a0[%c0,%c0] : vector<2x2xi32>, memref<2x2xi32>
  %a1 = arith.constant 1 : index
  %a2 = arith.constant 77 : i32
  %r:1 = call @subject(%a0, %a1, %a2) : (memref<2x2xi32>, index, i32) -> (i32)
  vector.print %r#0 : i32
  %p1 = vector.transfer_read %a0[%c0,%c0], %z : memref<2x2xi32>, vector<2x2xi32>
  vector.print %p1 : vector<2x2xi32>
  return
}

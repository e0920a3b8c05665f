// RUN: %every-pipeline %s

// Fusion moves a body into its consumer, which here updates the source of the view.
// PRINTS: ( ( 1, 2, 3, 4 ), ( 5, 9, 13, 17 ), ( 9, 25, 32, 39 ), ( 13, 41, 60, 68 ) )
func.func @subject(%t: tensor<4x4xi32>, %k: index) -> tensor<4x4xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %z = arith.constant 0 : i32
  %r = scf.for %n = %c0 to %c3 step %c1 iter_args(%a = %t) -> tensor<4x4xi32> {
  %p = tensor.pad %a low[1,1] high[0,0] { ^bb0(%i: index, %j: index): tensor.yield %z : i32 } : tensor<4x4xi32> to tensor<5x5xi32>
  %e = tensor.empty() : tensor<4x4xi32>
  %g = linalg.generic {indexing_maps = [affine_map<(i,j) -> (i,j)>], iterator_types = ["parallel","parallel"]} outs(%e : tensor<4x4xi32>) {
  ^bb0(%o: i32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %x = tensor.extract %p[%i, %j] : tensor<5x5xi32>
    linalg.yield %x : i32
  } -> tensor<4x4xi32>
  %u = linalg.generic {indexing_maps = [affine_map<(i,j) -> (i,j)>,affine_map<(i,j) -> (i,j)>], iterator_types = ["parallel","parallel"]} ins(%g : tensor<4x4xi32>) outs(%a : tensor<4x4xi32>) {
  ^bb0(%x: i32, %o: i32):
    %y = arith.addi %x, %o : i32
    linalg.yield %y : i32
  } -> tensor<4x4xi32>
  scf.yield %u : tensor<4x4xi32>
  }
  return %r : tensor<4x4xi32>
}
func.func @main() {
  %c0 = arith.constant 0 : index
  %z = arith.constant 0 : i32
  %a0 = arith.constant dense<[[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12], [13, 14, 15, 16]]> : tensor<4x4xi32>
  %a1 = arith.constant 1 : index
  %r:1 = call @subject(%a0, %a1) : (tensor<4x4xi32>, index) -> (tensor<4x4xi32>)
  %p0 = vector.transfer_read %r#0[%c0,%c0], %z : tensor<4x4xi32>, vector<4x4xi32>
  vector.print %p0 : vector<4x4xi32>
  return
}

// The two permutations do not commute, and the inner transpose has another user.
// CHECK-LABEL: func @composed
// CHECK: linalg.transpose ins(%arg0 {{.*}} permutation = [1, 0, 2]
// CHECK: linalg.transpose ins(%arg0 {{.*}} permutation = [1, 2, 0]
func.func @composed(%t: tensor<?x3x4xf32>, %n: index) -> (tensor<3x?x4xf32>, tensor<3x4x?xf32>) {
  %a = tensor.empty(%n) : tensor<3x?x4xf32>
  %b = tensor.empty(%n) : tensor<3x4x?xf32>
  %0 = linalg.transpose ins(%t : tensor<?x3x4xf32>) outs(%a : tensor<3x?x4xf32>)
      permutation = [1, 0, 2]
  %1 = linalg.transpose ins(%0 : tensor<3x?x4xf32>) outs(%b : tensor<3x4x?xf32>)
      permutation = [0, 2, 1]
  return %0, %1 : tensor<3x?x4xf32>, tensor<3x4x?xf32>
}

// CHECK-LABEL: func @buffers
// CHECK-COUNT-2: permutation = [1, 0]
func.func @buffers(%m: memref<2x2xf32>, %a: memref<2x2xf32>, %b: memref<2x2xf32>) {
  linalg.transpose ins(%m : memref<2x2xf32>) outs(%a : memref<2x2xf32>) permutation = [1, 0]
  linalg.transpose ins(%a : memref<2x2xf32>) outs(%b : memref<2x2xf32>) permutation = [1, 0]
  return
}

// CHECK-LABEL: func @encoded
// CHECK-COUNT-2: permutation = [1, 0]
!tiled = tensor<2x2xf32, "tiled">
func.func @encoded(%t: !tiled, %a: !tiled) -> !tiled {
  %0 = linalg.transpose ins(%t : !tiled) outs(%a : !tiled) permutation = [1, 0]
  %1 = linalg.transpose ins(%0 : !tiled) outs(%a : !tiled) permutation = [1, 0]
  return %1 : !tiled
}

// RUN: %mlir-opt-with-scripts %s %every-family -o %t
// RUN: %execute < %t | FileCheck %s --check-prefix=PRINTS --match-full-lines
// RUN: FileCheck %s < %t

// Shape-typed from_extents, concat and to_extent_tensor chains must reduce to plain index values.
// PRINTS: ( 9, 4, 2, 3 )
// CHECK-LABEL: func @subject
// CHECK-NOT: shape.from_extents
// CHECK-NOT: shape.concat
// CHECK-NOT: shape.to_extent_tensor
// CHECK-NOT: shape.shape_of
// CHECK-LABEL: func @main
func.func @subject(%t: tensor<?x?xi32>, %p: index) -> (tensor<4xindex>) {
  %four = shape.const_size 4
  %head = shape.from_extents %p, %four : index, !shape.size
  %tail = shape.shape_of %t : tensor<?x?xi32> -> !shape.shape
  %all = shape.concat %head, %tail : !shape.shape, !shape.shape -> !shape.shape
  %e = shape.to_extent_tensor %all : !shape.shape -> tensor<4xindex>
  return %e : tensor<4xindex>
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c9 = arith.constant 9 : index
  %t = tensor.empty(%c2, %c3) : tensor<?x?xi32>
  %r = func.call @subject(%t, %c9) : (tensor<?x?xi32>, index) -> (tensor<4xindex>)
  %r_pad = arith.constant -1 : index
  %r_v = vector.transfer_read %r[%c0], %r_pad : tensor<4xindex>, vector<4xindex>
  vector.print %r_v : vector<4xindex>
  return
}

// RUN: %mlir-opt-with-scripts %s %every-family -o %t
// RUN: %execute < %t | FileCheck %s --check-prefix=PRINTS --match-full-lines
// RUN: FileCheck %s < %t

// An extent of the shape of a memref is a memref.dim, never a tensor.dim.
// PRINTS: 7
// CHECK-LABEL: func @subject
// CHECK-NOT: shape.shape_of
// CHECK-LABEL: func @main
func.func @subject(%m: memref<3x?xf32>, %k: index) -> (index) {
  %s = shape.shape_of %m : memref<3x?xf32> -> tensor<2xindex>
  %x = tensor.extract %s[%k] : tensor<2xindex>
  return %x : index
}

func.func @main() {
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %m = memref.alloca(%c7) : memref<3x?xf32>
  %x = func.call @subject(%m, %c1) : (memref<3x?xf32>, index) -> (index)
  vector.print %x : index
  return
}

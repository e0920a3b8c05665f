// RUN: %mlir-opt-with-scripts %s %every-family -o %t
// RUN: %execute < %t | FileCheck %s --check-prefix=PRINTS --match-full-lines
// RUN: FileCheck %s < %t

// Extents that pass through an i32 tensor are truncated, so the cast pair is not a no-op.
// PRINTS: 6
// CHECK-LABEL: func @subject
// CHECK-NOT: shape.get_extent
// CHECK-LABEL: func @main
func.func @subject(%e: tensor<2xindex>, %k: index) -> (index) {
  %n = arith.index_cast %e : tensor<2xindex> to tensor<2xi32>
  %w = arith.index_cast %n : tensor<2xi32> to tensor<2xindex>
  %x = shape.get_extent %w, %k : tensor<2xindex>, index -> index
  return %x : index
}

func.func @main() {
  %c1 = arith.constant 1 : index
  %e = arith.constant dense<[0, 4294967302]> : tensor<2xindex>
  %x = func.call @subject(%e, %c1) : (tensor<2xindex>, index) -> (index)
  vector.print %x : index
  return
}

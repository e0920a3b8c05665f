// RUN: %mlir-opt-with-scripts %s %every-family --mlir-print-op-generic -o %t
// RUN: %execute < %t | FileCheck %s
// RUN: FileCheck %s --check-prefix=KEPT < %t

func.func @main() {
  %c0 = arith.constant 0 : index

  // The attribute of this constant is wider than its type. Stock folds the cast
  // wrongly too, so its result is not run.
  // KEPT: "arith.index_cast"(%{{.*}}) : (i8) -> index
  %byte = llvm.mlir.constant(300 : i64) : i8
  %bytes = tensor.from_elements %byte : tensor<1xi8>
  %indices = arith.index_cast %bytes : tensor<1xi8> to tensor<1xindex>
  %index = tensor.extract %indices[%c0] : tensor<1xindex>
  vector.print %index : index

  // In generic form, a transpose can compute.
  // CHECK: -1
  %row = arith.constant dense<[[1.0, 2.0]]> : tensor<1x2xf32>
  %init = tensor.empty() : tensor<2x1xf32>
  %column = "linalg.transpose"(%row, %init) <{permutation = array<i64: 1, 0>}> ({
  ^bb0(%in: f32, %out: f32):
    %negated = arith.negf %in : f32
    linalg.yield %negated : f32
  }) : (tensor<1x2xf32>, tensor<2x1xf32>) -> tensor<2x1xf32>
  %x = tensor.extract %column[%c0, %c0] : tensor<2x1xf32>
  vector.print %x : f32
  return
}

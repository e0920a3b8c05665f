// RUN: refold explain --rules=ExtractOfExpand,ReduceByRows %s | FileCheck %s

func.func @f(%t: tensor<?xf32>, %i: index, %v: vector<[2]xi32>, %acc: i32) -> (f32, i32) {
  %cast = tensor.cast %t : tensor<?xf32> to tensor<4xf32>
  // CHECK: explain.mlir:[[@LINE+2]]:8: `tensor.extract` is not rewritten
  // CHECK-NEXT: rules/tensor/extract.pdll:{{[0-9]+}}:1: ExtractOfExpand: operand 0 comes from `tensor.cast`; the rule wants `tensor.expand_shape`
  %x = tensor.extract %cast[%i] : tensor<4xf32>
  // CHECK: explain.mlir:[[@LINE+2]]:8: `vector.multi_reduction` is not rewritten
  // CHECK-NEXT: ReduceByRows: `{{.*}}` (rules/vector/reductions.pdll:{{[0-9]+}}) declined: the length of a scalable dim is not known
  %y = vector.multi_reduction <add>, %v, %acc [0] : vector<[2]xi32> to i32
  return %x, %y : f32, i32
}
// CHECK-NEXT: No rule fired.

// RUN: refold explain %s | FileCheck %s --check-prefix=SEQUENCE --implicit-check-not=func.return
// SEQUENCE: `vector.multi_reduction` is not rewritten
// SEQUENCE: ExtractOfCast fired 1 time.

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

// RUN: refold explain %s | FileCheck %s --check-prefix=SEQUENCE --implicit-check-not=func.return --implicit-check-not=TransposeOfTranspose
// SEQUENCE: `vector.multi_reduction` is not rewritten
// SEQUENCE: ExtractOfCast fired 1 time.

// A rule that two stages load from an edited file has its say once.
// RUN: rm -rf %t && mkdir -p %t/vector/fold && cp %S/../../rules/vector/fold/reduction.pdll %t/vector/fold
// RUN: echo "// Edited." >> %t/vector/fold/reduction.pdll
// RUN: env REFOLD_RULE_PATH=%t refold explain %s | FileCheck %s --check-prefix=ONCE
// ONCE: fold/reduction.pdll:{{[0-9]+}}:1: [[RULE:[A-Za-z]+]]:
// ONCE-NOT: [[RULE]]:

// No rule is tried where no code runs, and an op may use its own result.
func.func @unreachable() {
  return
^dead:
  %0 = vector.transpose %1, [1, 0] : vector<2x2xf32> to vector<2x2xf32>
  %1 = vector.transpose %0, [1, 0] : vector<2x2xf32> to vector<2x2xf32>
  return
}

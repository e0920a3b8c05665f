// A script looks up the callers of its targets in the whole payload.
// RUN: %mlir-opt %s --transform-interpreter=entry-point=rules | FileCheck %s
// RUN: %mlir-opt %s --transform-interpreter=entry-point=patterns | FileCheck %s
// The same among many functions.
// RUN: %python -c "print(*(f'func.func @f{i}() {{ return }}' for i in range(100)))" > %t.more
// RUN: cat %s %t.more > %t
// RUN: %mlir-opt %t --transform-interpreter=entry-point=rules | FileCheck %s
// RUN: %mlir-opt %t --transform-interpreter=entry-point=patterns | FileCheck %s

// No linalg body calls this one.
// CHECK-LABEL: func private @element
// CHECK-NOT: tensor.collapse_shape
func.func private @element(%t: tensor<?x?xf32>, %i: index) -> f32 {
  %flat = tensor.collapse_shape %t [[0, 1]] : tensor<?x?xf32> into tensor<?xf32>
  %x = tensor.extract %flat[%i] : tensor<?xf32>
  return %x : f32
}

// This one is given a strided slice, of which the collapse takes a copy.
// CHECK-LABEL: func @callee
// CHECK: tensor.collapse_shape
func.func @callee(%w: tensor<3x2xi32>, %t: tensor<4x4xi32>) {
  %c0 = arith.constant 0 : index
  %z = arith.constant 0 : i32
  %fl = tensor.collapse_shape %w [[0, 1]] : tensor<3x2xi32> into tensor<6xi32>
  %e = tensor.empty() : tensor<2x3xi32>
  %g = linalg.generic {indexing_maps=[affine_map<(i, j)->(i, j)>], iterator_types=["parallel", "parallel"]} outs(%e: tensor<2x3xi32>) attrs = {gather, plane} {
  ^bb0(%o: i32):
    %gi = linalg.index 0 : index
    %gj = linalg.index 1 : index
    %gk = arith.muli %gi, %gj : index
    %gl = arith.addi %gk, %gj : index
    %gx = tensor.extract %fl[%gl] : tensor<6xi32>
    linalg.yield %gx : i32
  } -> tensor<2x3xi32>
  %gr = vector.transfer_read %g[%c0, %c0], %z : tensor<2x3xi32>, vector<2x3xi32>
  vector.print %gr : vector<2x3xi32>
  return
}

func.func @subject(%t: tensor<4x4xi32>) attributes {no_inline} {
  %v = tensor.extract_slice %t[1, 1][3, 2][1, 1] : tensor<4x4xi32> to tensor<3x2xi32>
  call @callee(%v, %t) : (tensor<3x2xi32>, tensor<4x4xi32>) -> ()
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @rules(%root: !transform.any_op {transform.readonly}) {
    %functions = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.refold.apply_rules ["tensor"] to %functions : !transform.any_op
    transform.yield
  }
  transform.named_sequence @patterns(%root: !transform.any_op {transform.readonly}) {
    %functions = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %functions { transform.apply_patterns.refold.rules ["tensor"] } : !transform.any_op
    transform.yield
  }
}

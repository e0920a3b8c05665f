// A handle follows its op through several replacements, and loses an erased one.
// RUN: %mlir-opt %s --transform-interpreter --verify-diagnostics -o /dev/null

func.func @chain(%t: tensor<2x6xf32>, %i: index) -> f32 {
  %0 = tensor.collapse_shape %t [[0, 1]] : tensor<2x6xf32> into tensor<12xf32>
  %1 = tensor.expand_shape %0 [[0, 1]] output_shape [3, 4] : tensor<12xf32> into tensor<3x4xf32>
  // expected-remark @below {{the read}}
  %x = tensor.extract %1[%i, %i] : tensor<3x4xf32>
  return %x : f32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %read = transform.structured.match ops{["tensor.extract"]} in %root : (!transform.any_op) -> !transform.any_op
    %view = transform.structured.match ops{["tensor.expand_shape"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.refold.apply_rules ["tensor/extract"] to %root : !transform.any_op
    transform.debug.emit_remark_at %read, "the read" : !transform.any_op
    transform.debug.emit_remark_at %view, "is gone" : !transform.any_op
    transform.yield
  }
}

// Whatever the target of `apply_rules`, the IR and the handles stay valid.
// RUN: rm -rf %t && split-file %s %t && cd %t

// A loop wrapper may hold nothing but its loop.
// RUN: %mlir-opt wrapper.mlir --transform-interpreter | FileCheck %s --check-prefix=WRAPPER
// WRAPPER: omp.wsloop {
// WRAPPER-NEXT: omp.loop_nest
// WRAPPER: tensor.extract %arg0[

// A typed handle loses an op that becomes one of another name.
// RUN: %mlir-opt typed.mlir --transform-interpreter --verify-diagnostics -o /dev/null

// The script is part of its own target, and is left alone.
// RUN: %mlir-opt own.mlir --transform-interpreter | FileCheck %s --check-prefix=OWN
// OWN: transform.refold.apply_rules

//--- wrapper.mlir
module attributes {transform.with_named_sequence} {
  func.func @f(%t: tensor<?x?xf32>, %n: index, %m: memref<?xf32>) {
    %flat = tensor.collapse_shape %t [[0, 1]] : tensor<?x?xf32> into tensor<?xf32>
    omp.wsloop {
      omp.loop_nest (%i) : index = (%n) to (%n) step (%n) {
        %x = tensor.extract %flat[%i] : tensor<?xf32>
        memref.store %x, %m[%i] : memref<?xf32>
        omp.yield
      }
    }
    return
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %loop = transform.structured.match ops{["omp.wsloop"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.refold.apply_rules ["tensor"] to %loop : !transform.any_op
    transform.yield
  }
}

//--- typed.mlir
module attributes {transform.with_named_sequence} {
  func.func @f(%v: vector<2x4xf32>, %a: vector<4xf32>) -> vector<4xf32> {
    %r = vector.multi_reduction <add>, %v, %a [0] : vector<2x4xf32> to vector<4xf32>
    return %r : vector<4xf32>
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %typed = transform.structured.match ops{["vector.multi_reduction"]} in %root
        : (!transform.any_op) -> !transform.op<"vector.multi_reduction">
    transform.refold.apply_rules ["vector/outer"] to %root : !transform.any_op
    %count = transform.num_associations %typed
        : (!transform.op<"vector.multi_reduction">) -> !transform.param<i64>
    // expected-remark @below {{0 : i64}}
    transform.debug.emit_param_as_remark %count : !transform.param<i64>
    transform.yield
  }
}

//--- own.mlir
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    transform.refold.apply_rules ["own.pdll"] to %root : !transform.any_op
    transform.yield
  }
}

//--- own.pdll
Pattern EraseScript => erase op<transform.refold.apply_rules>;

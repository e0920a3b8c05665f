// The rules keep to what each of MLIR's own drivers allows a pattern.
// RUN: rm -rf %t && split-file %s %t && cd %t

// RUN: refold-drivers walk vector/outer masked.mlir | FileCheck %s --check-prefix=MASKED
// RUN: refold-drivers greedy vector/outer masked.mlir | FileCheck %s --check-prefix=MASKED
// RUN: refold-drivers convert vector/outer masked.mlir vector.multi_reduction | FileCheck %s --check-prefix=MASKED
// RUN: refold-drivers convert-eagerly vector/outer masked.mlir vector.mask | FileCheck %s --check-prefix=MASKED
// MASKED: done
// MASKED-NOT: vector.mask
// MASKED: arith.select

// A rule with two roots replaces both.
// RUN: refold-drivers walk both.pdll both.mlir | FileCheck %s --check-prefix=BOTH
// RUN: refold-drivers greedy both.pdll both.mlir | FileCheck %s --check-prefix=BOTH
// RUN: refold-drivers convert both.pdll both.mlir math.sin | FileCheck %s --check-prefix=BOTH
// BOTH: math.sincos
// BOTH: return %sin, %cos

// Conversion replaces values only at its end.
// DEFINE: %{shapes} = shape shapes.mlir shape.shape_of shape.num_elements shape.size_to_index shape.assuming
// RUN: refold-drivers convert %{shapes} | FileCheck %s --check-prefix=CONVERTED
// RUN: refold-drivers convert-eagerly %{shapes} | FileCheck %s --check-prefix=CONVERTED
// CONVERTED: done
// CONVERTED: scf.for
// CONVERTED-NOT: shape.assuming
// CONVERTED: arith.muli

// A conversion that fails leaves all as it was.
// RUN: refold-drivers convert %{shapes} func.return > failed.mlir
// RUN: FileCheck %s --check-prefix=FAILED < failed.mlir
// RUN: mlir-opt shapes.mlir -o before.mlir && mlir-opt failed.mlir | diff before.mlir -
// FAILED: failed

//--- masked.mlir
func.func @f(%v: vector<2x4xf32>, %a: vector<4xf32>, %m: vector<2x4xi1>) -> vector<4xf32> {
  %r = vector.mask %m { vector.multi_reduction <add>, %v, %a [0] : vector<2x4xf32> to vector<4xf32> } : vector<2x4xi1> -> vector<4xf32>
  return %r : vector<4xf32>
}

//--- shapes.mlir
func.func @f(%t: tensor<*xf32>) -> index {
  %shape = shape.shape_of %t : tensor<*xf32> -> !shape.shape
  %size = shape.num_elements %shape : !shape.shape -> !shape.size
  %n = shape.size_to_index %size : !shape.size
  %holds = shape.const_witness true
  %r = shape.assuming %holds -> index {
    %square = arith.muli %n, %n : index
    %cube = arith.muli %square, %n : index
    shape.assuming_yield %cube : index
  }
  return %r : index
}

//--- both.pdll
Pattern {
  let sine = op<math.sin>(x: Value) -> (t: Type);
  let cosine = op<math.cos>(x) -> (t);
  rewrite sine with {
    let both = op<math.sincos>(x) -> (t, t);
    replace sine with both.0;
    replace cosine with both.1;
  };
}
//--- both.mlir
func.func @f(%x: f32) -> (f32, f32) {
  %s = math.sin %x : f32
  %c = math.cos %x : f32
  return %s, %c : f32, f32
}

// RUN: %check-rules %s tensor > %t
// RUN: FileCheck %s < %t

!v = tensor<?xf32>
!m = tensor<?x?xf32>

// FIRES: DimOfExpand DimOfCollapse DimOfReshape DimOfSlice
// CHECK-LABEL: func @aliases(
// CHECK-NOT: {{_shape|reshape|slice}}
// CHECK-DAG: %[[PRODUCT:.*]] = arith.muli %arg3, %arg2
// CHECK-DAG: %[[EXTENT:.*]] = tensor.extract %arg1[%c0]
// CHECK: return %[[PRODUCT]], %[[EXTENT]], %arg3
func.func @aliases(%t: !v, %s: tensor<2xindex>, %a: index, %b: index) -> (index, index, index) {
  %c0 = arith.constant 0 : index
  %0 = tensor.expand_shape %t [[0, 1]] output_shape [%a, %b] : !v into !m
  %2 = tensor.cast %0 : !m to !m
  %3 = tensor.collapse_shape %2 [[0, 1]] : !m into !v
  %x = tensor.dim %3, %c0 : !v
  %4 = tensor.reshape %t(%s) : (!v, tensor<2xindex>) -> !m
  %y = tensor.dim %4, %c0 : !m
  %6 = tensor.extract_slice %4[0, 0] [1, %b] [1, 1] : !m to !v
  %z = tensor.dim %6, %c0 : !v
  return %x, %y, %z : index, index, index
}

// FIRES: DimOfPad DimOfConcat DimOfSplat DimOfDestination
// CHECK-LABEL: func @copies(
// CHECK-NOT: tensor.
// CHECK: %[[TWICE:.*]] = arith.addi %arg1, %arg1
// CHECK: %[[SIZE:.*]] = arith.addi %[[TWICE]], %c3
// CHECK-NEXT: return %[[SIZE]]
func.func @copies(%e: f32, %n: index) -> index {
  %c0 = arith.constant 0 : index
  %0 = tensor.splat %e[%n] : !v
  %1 = tensor.concat dim(0) %0, %0 : (!v, !v) -> !v
  %2 = tensor.pad %1 low[1] high[2] { ^bb0(%j: index): tensor.yield %e : f32 } : !v to !v
  %3 = tensor.insert %e into %2[%n] : !v
  %4 = tensor.insert_slice %0 into %3[0] [%n] [1] : !v into !v
  %x = tensor.dim %4, %c0 : !v
  return %x : index
}

// FIRES: DimOfEmpty DimOfDestination
// CHECK-LABEL: func @destinations(
// CHECK-NEXT: return %arg3, %arg3, %arg3, %arg2
func.func @destinations(%v: !v, %m: !m, %a: index, %b: index) -> (index, index, index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %square = tensor.empty(%a, %b) : !m
  %line = tensor.empty(%a) : !v
  %0 = linalg.transpose ins(%m : !m) outs(%square : !m) permutation = [1, 0]
  %1 = linalg.broadcast ins(%v : !v) outs(%square : !m) dimensions = [1]
  %2 = linalg.pack %v inner_dims_pos = [0] inner_tiles = [%b] into %square : !v -> !m
  %3 = linalg.unpack %m inner_dims_pos = [0] inner_tiles = [%b] into %line : !m -> !v
  %x = tensor.dim %0, %c1 : !m
  %y = tensor.dim %1, %c1 : !m
  %z = tensor.dim %2, %c1 : !m
  %w = tensor.dim %3, %c0 : !v
  return %x, %y, %z, %w : index, index, index, index
}

// FIRES: DimOfDestination DimOfReified
// CHECK-LABEL: func @interfaces(
// CHECK-NEXT: alloc_tensor
// CHECK-NEXT: return %arg1, %arg2
func.func @interfaces(%e: f32, %a: index, %b: index) -> (index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %fresh = bufferization.alloc_tensor(%a, %b) : !m
  %filled = linalg.fill ins(%e : f32) outs(%fresh : !m) -> !m
  %x = tensor.dim %filled, %c0 : !m
  %y = tensor.dim %fresh, %c1 : !m
  return %x, %y : index, index
}

!ev = tensor<?xf32, "e">
!em = tensor<?x?xf32, "e">

// DECLINES: DimOfExpand DimOfCollapse DimOfSlice DimOfPad: the tensor has an encoding
// DECLINES: DimOfDestination: the value is written to no destination
// DECLINES: DimOfReified: HasOwnRule
func.func @encoded(%v: !ev, %m: !em, %i: index, %e: f32) {
  %0 = tensor.expand_shape %v [[0, 1]] output_shape [%i, %i] : !ev into !em
  %x0 = tensor.dim %0, %i : !em
  %1 = tensor.collapse_shape %m [[0, 1]] : !em into !ev
  %x1 = tensor.dim %1, %i : !ev
  %2 = tensor.extract_slice %v[0] [%i] [1] : !ev to !ev
  %x2 = tensor.dim %2, %i : !ev
  %3 = tensor.pad %v low[1] high[2] { ^bb0(%j: index): tensor.yield %e : f32 } : !ev to !ev
  %x3 = tensor.dim %3, %i : !ev
  return
}

// RUN: mlir-opt %t --symbol-privatize=exclude=main --inline=default-pipeline= --symbol-dce \
// RUN:   | refold-opt --refold=rules=shape,tensor | %execute \
// RUN:   | FileCheck %s --check-prefix=PRINTS --match-full-lines
// PRINTS: 13
// PRINTS-NEXT: 5
// PRINTS-NEXT: 13
func.func @main() {
  %e = arith.constant 1.0 : f32
  %c5 = arith.constant 5 : index
  %n = func.call @copies(%e, %c5) : (f32, index) -> index
  vector.print %n : index
  %x, %y = func.call @interfaces(%e, %c5, %n) : (f32, index, index) -> (index, index)
  vector.print %x : index
  vector.print %y : index
  return
}

// Asking this op for its sizes would crash.
// DECLINES: DimOfReified: an operand has no rank
func.func @operand_without_rank(%t: tensor<*xf32>) -> index {
  %c0 = arith.constant 0 : index
  %0 = tosa.transpose %t {perms = array<i32: 1, 0>} : (tensor<*xf32>) -> !m
  %x = tensor.dim %0, %c0 : !m
  return %x : index
}

// RUN: %check-rules %s tensor | FileCheck %s

// FIRES: ExtractOfPad
// CHECK-LABEL: func @pad(
// CHECK: %[[AT:.*]] = arith.subi %arg1, %c2
// CHECK: %[[INSIDE:.*]] = arith.cmpi ult, %[[AT]], %c4
// CHECK: scf.if %[[INSIDE]]
// CHECK-NEXT: tensor.extract %arg0[%[[AT]]]
// CHECK: else
// CHECK-NEXT: scf.yield %arg2
func.func @pad(%t: tensor<4xf32>, %i: index, %e: f32) -> f32 {
  %v = tensor.pad %t low[2] high[1] { ^bb0(%j: index): tensor.yield %e : f32 } : tensor<4xf32> to tensor<7xf32>
  %x = tensor.extract %v[%i] : tensor<7xf32>
  return %x : f32
}

// FIRES: ExtractOfConcat
// CHECK-LABEL: func @concat(
// CHECK: scf.if
// CHECK-NEXT: tensor.extract %arg0[%arg2]
// CHECK: else
// CHECK-NEXT: %[[AT:.*]] = arith.subi %arg2, %c4
// CHECK-NEXT: tensor.extract %arg1[%[[AT]]]
func.func @concat(%a: tensor<4xf32>, %b: tensor<?xf32>, %i: index) -> f32 {
  %v = tensor.concat dim(0) %a, %b : (tensor<4xf32>, tensor<?xf32>) -> tensor<?xf32>
  %x = tensor.extract %v[%i] : tensor<?xf32>
  return %x : f32
}

// FIRES: ExtractOfInsertSlice
// CHECK-LABEL: func @known_side(
// CHECK-NOT: scf.if
// CHECK: tensor.extract %arg0[%c1]
// CHECK: tensor.extract %arg1[%c4]
func.func @known_side(%s: tensor<2xf32>, %t: tensor<8xf32>) -> (f32, f32) {
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  %v = tensor.insert_slice %s into %t[3] [2] [2] : tensor<2xf32> into tensor<8xf32>
  %x = tensor.extract %v[%c5] : tensor<8xf32>
  %y = tensor.extract %v[%c4] : tensor<8xf32>
  return %x, %y : f32, f32
}

// FIRES: ExtractOfPack ExtractOfUnpack
// CHECK-LABEL: func @packing(
// CHECK-NOT: linalg.
// CHECK: scf.if
// CHECK-NEXT: tensor.extract %arg0[
func.func @packing(%t: tensor<7xf32>, %p: tensor<2x4xf32>, %e: f32, %i: index) -> f32 {
  %0 = linalg.pack %t padding_value(%e : f32) inner_dims_pos = [0] inner_tiles = [4] into %p : tensor<7xf32> -> tensor<2x4xf32>
  %1 = linalg.unpack %0 inner_dims_pos = [0] inner_tiles = [4] into %t : tensor<2x4xf32> -> tensor<7xf32>
  %x = tensor.extract %1[%i] : tensor<7xf32>
  return %x : f32
}

// FIRES: ExtractOfPack
// CHECK-LABEL: func @pack(
// CHECK-NOT: scf.if
// CHECK: tensor.extract %arg0[
func.func @pack(%t: tensor<8x?xf32>, %p: tensor<?x2x4xf32>, %i: index, %j: index, %k: index) -> f32 {
  %v = linalg.pack %t outer_dims_perm = [1, 0] inner_dims_pos = [0] inner_tiles = [4] into %p : tensor<8x?xf32> -> tensor<?x2x4xf32>
  %x = tensor.extract %v[%i, %j, %k] : tensor<?x2x4xf32>
  return %x : f32
}

// The vectorizer takes no branch.
// FIRES: ExtractOfPad
// CHECK-LABEL: func @pad_in_body(
// CHECK-NOT: scf.if
// CHECK: linalg.yield
func.func @pad_in_body(%t: tensor<3xf32>, %e: f32, %init: tensor<4xf32>) -> tensor<4xf32> {
  %v = tensor.pad %t low[2] high[1] { ^bb0(%j: index): tensor.yield %e : f32 } : tensor<3xf32> to tensor<6xf32>
  %0 = linalg.generic {indexing_maps = [affine_map<(d) -> (d)>], iterator_types = ["parallel"]} outs(%init : tensor<4xf32>) {
  ^bb0(%old: f32):
    %i = linalg.index 0 : index
    %x = tensor.extract %v[%i] : tensor<6xf32>
    linalg.yield %x : f32
  } -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// FIRES: ExtractOfConcat
// CHECK-LABEL: func @concat_in_body(
// CHECK-NOT: scf.if
// CHECK: linalg.yield
func.func @concat_in_body(%a: tensor<3xf32>, %b: tensor<2xf32>, %init: tensor<4xf32>) -> tensor<4xf32> {
  %v = tensor.concat dim(0) %a, %b : (tensor<3xf32>, tensor<2xf32>) -> tensor<5xf32>
  %0 = linalg.generic {indexing_maps = [affine_map<(d) -> (d)>], iterator_types = ["parallel"]} outs(%init : tensor<4xf32>) {
  ^bb0(%old: f32):
    %i = linalg.index 0 : index
    %x = tensor.extract %v[%i] : tensor<5xf32>
    linalg.yield %x : f32
  } -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// FIRES: ExtractOfInsertSlice
// CHECK-LABEL: func @insert_slice_in_body(
// CHECK-NOT: scf.if
// CHECK: linalg.yield
func.func @insert_slice_in_body(%s: tensor<2xf32>, %t: tensor<?xf32>, %init: tensor<4xf32>) -> tensor<4xf32> {
  %v = tensor.insert_slice %s into %t[1] [2] [2] : tensor<2xf32> into tensor<?xf32>
  %0 = linalg.generic {indexing_maps = [affine_map<(d) -> (d)>], iterator_types = ["parallel"]} outs(%init : tensor<4xf32>) {
  ^bb0(%old: f32):
    %i = linalg.index 0 : index
    %x = tensor.extract %v[%i] : tensor<?xf32>
    linalg.yield %x : f32
  } -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// FIRES: ExtractOfPack
// CHECK-LABEL: func @pack_in_body(
// CHECK-NOT: scf.if
// CHECK: linalg.yield
func.func @pack_in_body(%t: tensor<7xf32>, %p: tensor<2x4xf32>, %e: f32, %tile: index, %init: tensor<4xf32>) -> tensor<4xf32> {
  %v = linalg.pack %t padding_value(%e : f32) inner_dims_pos = [0] inner_tiles = [4] into %p : tensor<7xf32> -> tensor<2x4xf32>
  %0 = linalg.generic {indexing_maps = [affine_map<(d) -> (d)>], iterator_types = ["parallel"]} outs(%init : tensor<4xf32>) {
  ^bb0(%old: f32):
    %i = linalg.index 0 : index
    %x = tensor.extract %v[%tile, %i] : tensor<2x4xf32>
    linalg.yield %x : f32
  } -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// DECLINES: ExtractOfPad: the pad is marked nofold
// DECLINES: ExtractOfPad: the region touches memory
func.func @pads_that_stay(%t: tensor<4xf32>, %m: memref<f32>, %i: index, %e: f32) -> (f32, f32) {
  %0 = tensor.pad %t nofold low[2] high[1] { ^bb0(%j: index): tensor.yield %e : f32 } : tensor<4xf32> to tensor<7xf32>
  %x = tensor.extract %0[%i] : tensor<7xf32>
  %1 = tensor.pad %t low[2] high[1] {
  ^bb0(%j: index):
    %old = memref.load %m[] : memref<f32>
    tensor.yield %old : f32
  } : tensor<4xf32> to tensor<7xf32>
  memref.store %e, %m[] : memref<f32>
  %y = tensor.extract %1[%i] : tensor<7xf32>
  return %x, %y : f32, f32
}

// With no branch, the read of the source would happen even if it has no element.
// DECLINES: ExtractOfPad: the source may be empty, and a branch would stop the vectorizer
func.func @may_be_empty(%t: tensor<?xf32>, %init: tensor<4xf32>, %e: f32) -> tensor<4xf32> {
  %v = tensor.pad %t low[2] high[2] { ^bb0(%j: index): tensor.yield %e : f32 } : tensor<?xf32> to tensor<?xf32>
  %0 = linalg.generic {indexing_maps = [affine_map<(d) -> (d)>], iterator_types = ["parallel"]} outs(%init : tensor<4xf32>) {
  ^bb0(%old: f32):
    %i = linalg.index 0 : index
    %x = tensor.extract %v[%i] : tensor<?xf32>
    linalg.yield %x : f32
  } -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

!e1 = tensor<4xf32, "e">
!e2 = tensor<2x2xf32, "e">

// DECLINES: ExtractOfConcat ExtractOfInsertSlice ExtractOfPack: the tensor has an encoding
// DECLINES: ExtractOfUnpack: the tensor has an encoding
func.func @encoded(%a: !e1, %b: !e2, %i: index) {
  %0 = tensor.concat dim(0) %a, %a : (!e1, !e1) -> tensor<8xf32, "e">
  %x0 = tensor.extract %0[%i] : tensor<8xf32, "e">
  %1 = tensor.insert_slice %a into %a[0] [4] [1] : !e1 into !e1
  %x1 = tensor.extract %1[%i] : !e1
  %2 = linalg.pack %a inner_dims_pos = [0] inner_tiles = [2] into %b : !e1 -> !e2
  %x2 = tensor.extract %2[%i, %i] : !e2
  %3 = linalg.unpack %b inner_dims_pos = [0] inner_tiles = [2] into %a : !e2 -> !e1
  %x3 = tensor.extract %3[%i] : !e1
  return
}

// DECLINES: ExtractOfConcat: a part has an encoding
func.func @encoded_part(%a: !e1, %i: index) -> f32 {
  %v = tensor.concat dim(0) %a, %a : (!e1, !e1) -> tensor<8xf32>
  %x = tensor.extract %v[%i] : tensor<8xf32>
  return %x : f32
}

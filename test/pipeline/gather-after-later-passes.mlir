// A read in a linalg body is also right where stock passes change its loops or its buffer first.
// RUN: refold-opt %s --refold=rules=tensor | FileCheck %s --check-prefixes=CHECK,FOLD
// RUN: refold-opt %s --refold | FileCheck %s --check-prefixes=CHECK,COST

#both = affine_map<(i, j) -> (i, j)>

// Fusion runs both loops as one, and `j + j * 4` would pass for the index of a load.
// CHECK-LABEL: func @diagonal(
// CHECK: %[[DISGUISED:.*]] = arith.subi
// CHECK: tensor.extract %arg0[%{{.*}}, %[[DISGUISED]]]
func.func @diagonal(%t: tensor<2x16xi32>, %k: index, %square: tensor<4x4xi32>, %out: tensor<4xi32>) -> tensor<4xi32> {
  %rows = tensor.expand_shape %t [[0], [1, 2]] output_shape [2, 4, 4] : tensor<2x16xi32> into tensor<2x4x4xi32>
  %all = linalg.generic {indexing_maps = [#both], iterator_types = ["parallel", "parallel"]} outs(%square : tensor<4x4xi32>) {
  ^bb0(%old: i32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %x = tensor.extract %rows[%k, %i, %j] : tensor<2x4x4xi32>
    linalg.yield %x : i32
  } -> tensor<4x4xi32>
  %r = linalg.generic {indexing_maps = [affine_map<(d) -> (d, d)>, affine_map<(d) -> (d)>], iterator_types = ["parallel"]}
      ins(%all : tensor<4x4xi32>) outs(%out : tensor<4xi32>) {
  ^bb0(%x: i32, %old: i32):
    linalg.yield %x : i32
  } -> tensor<4xi32>
  return %r : tensor<4xi32>
}

// A masked load needs a dim for each loop. The gather that takes its place is slower.
// CHECK-LABEL: func @fewer_dims_than_loops(
// FOLD: %[[DISGUISED:.*]] = arith.subi
// FOLD: tensor.extract %arg0[%[[DISGUISED]]]
// COST: %[[ROWS:.*]] = tensor.expand_shape
// COST: tensor.extract %[[ROWS]]
func.func @fewer_dims_than_loops(%t: tensor<16xi32>, %out: tensor<4x4xi32>) -> tensor<4x4xi32> {
  %rows = tensor.expand_shape %t [[0, 1]] output_shape [4, 4] : tensor<16xi32> into tensor<4x4xi32>
  %r = linalg.map outs(%out : tensor<4x4xi32>) (%old: i32) {
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %x = tensor.extract %rows[%i, %j] : tensor<4x4xi32>
    linalg.yield %x : i32
  }
  return %r : tensor<4x4xi32>
}

// In a tile of one column, all lanes would load from one place that is given as a vector.
// CHECK-LABEL: func @column_from_one_place(
// CHECK: linalg.broadcast
func.func @column_from_one_place(%t: tensor<4xi32>, %ids: tensor<4xindex>, %out: tensor<4x4xi32>) -> tensor<4x4xi32> {
  %e = tensor.empty() : tensor<4x4xi32>
  %rows = linalg.broadcast ins(%t : tensor<4xi32>) outs(%e : tensor<4x4xi32>) dimensions = [0]
  %r = linalg.map outs(%out : tensor<4x4xi32>) (%old: i32) {
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %id = tensor.extract %ids[%j] : tensor<4xindex>
    %x = tensor.extract %rows[%i, %id] : tensor<4x4xi32>
    linalg.yield %x : i32
  }
  return %r : tensor<4x4xi32>
}

// `--eliminate-empty-tensors` computes the sum in a strided window of %whole.
// CHECK-LABEL: func @computed_where_inserted(
// CHECK: tensor.pad
func.func @computed_where_inserted(%t: tensor<4x4xi32>, %whole: tensor<8x8xi32>, %out: tensor<4xi32>, %fill: i32)
    -> (tensor<4xi32>, tensor<8x8xi32>) {
  %e = tensor.empty() : tensor<4x4xi32>
  %twice = linalg.add ins(%t, %t : tensor<4x4xi32>, tensor<4x4xi32>) outs(%e : tensor<4x4xi32>) -> tensor<4x4xi32>
  %wide = tensor.pad %twice low[1, 1] high[0, 0] {
  ^bb0(%a: index, %b: index):
    tensor.yield %fill : i32
  } : tensor<4x4xi32> to tensor<5x5xi32>
  %r = linalg.map outs(%out : tensor<4xi32>) (%old: i32) {
    %j = linalg.index 0 : index
    %x = tensor.extract %wide[%j, %j] : tensor<5x5xi32>
    linalg.yield %x : i32
  }
  %new = tensor.insert_slice %twice into %whole[2, 2] [4, 4] [1, 1] : tensor<4x4xi32> into tensor<8x8xi32>
  return %r, %new : tensor<4xi32>, tensor<8x8xi32>
}

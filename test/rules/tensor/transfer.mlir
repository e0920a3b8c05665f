// RUN: %check-rules %s tensor > %t
// RUN: FileCheck %s < %t

// FIRES: ReadOfExpand
// CHECK: #[[MAP:.*]] = affine_map<(d0) -> (d0, 0)>
// CHECK-LABEL: func @unit_dim(
// CHECK: %[[R:.*]] = vector.transfer_read %arg0[%arg1], %arg2 {in_bounds = [false, true], permutation_map = #[[MAP]]}
// CHECK-NEXT: return %[[R]]
func.func @unit_dim(%t: tensor<?xf32>, %i: index, %p: f32, %n: index) -> vector<16x4xf32> {
  %c0 = arith.constant 0 : index
  %0 = tensor.expand_shape %t [[0, 1]] output_shape [%n, 1] : tensor<?xf32> into tensor<?x1xf32>
  %1 = vector.transfer_read %0[%i, %c0], %p {in_bounds = [false, true], permutation_map = affine_map<(i, j) -> (i, 0)>} : tensor<?x1xf32>, vector<16x4xf32>
  return %1 : vector<16x4xf32>
}

// CHECK-LABEL: func @inside_a_mask(
// CHECK: %[[MASK:.*]] = vector.shape_cast %arg1 : vector<2x4xi1> to vector<8xi1>
// CHECK: %[[R:.*]] = vector.transfer_read %arg0[%c0], %arg2, %[[MASK]]
// CHECK-NEXT: vector.shape_cast %[[R]] : vector<8xf32> to vector<2x4xf32>
// CHECK-NEXT: return
func.func @inside_a_mask(%t: tensor<12xf32>, %m: vector<2x4xi1>, %p: f32) -> vector<2x4xf32> {
  %c0 = arith.constant 0 : index
  %0 = tensor.expand_shape %t [[0, 1]] output_shape [3, 4] : tensor<12xf32> into tensor<3x4xf32>
  %1 = vector.mask %m { vector.transfer_read %0[%c0, %c0], %p : tensor<3x4xf32>, vector<2x4xf32> } : vector<2x4xi1> -> vector<2x4xf32>
  return %1 : vector<2x4xf32>
}

// FIRES: ReadWholeRowsOfExpand
// CHECK-LABEL: func @half_rows(
// CHECK: vector.transfer_read %arg0[%c0{{.*}}vector<12xf32>
// CHECK: vector.extract_strided_slice {{.*}} {offsets = [0, 2], sizes = [3, 2]
func.func @half_rows(%t: tensor<12xf32>, %p: f32) -> vector<3x2xf32> {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %0 = tensor.expand_shape %t [[0, 1]] output_shape [3, 4] : tensor<12xf32> into tensor<3x4xf32>
  %1 = vector.transfer_read %0[%c0, %c2], %p : tensor<3x4xf32>, vector<3x2xf32>
  return %1 : vector<3x2xf32>
}

// FIRES: ReadOfCollapse WriteIntoCollapse
// CHECK-LABEL: func @aligned_by_the_loop(
// CHECK: scf.for
// CHECK: vector.transfer_read %arg0[{{.*}} : tensor<3x8xf32>, vector<4xf32>
// CHECK: vector.transfer_write {{.*}}, %arg0[{{.*}} : vector<1x4xf32>, tensor<3x8xf32>
func.func @aligned_by_the_loop(%t: tensor<3x8xf32>, %p: f32, %n: index) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %0 = tensor.collapse_shape %t [[0, 1]] : tensor<3x8xf32> into tensor<24xf32>
  scf.for %i = %c0 to %n step %c4 {
    %1 = vector.transfer_read %0[%i], %p {in_bounds = [true]} : tensor<24xf32>, vector<4xf32>
    %2 = vector.transfer_write %1, %0[%i] {in_bounds = [true]} : vector<4xf32>, tensor<24xf32>
    %3 = tensor.extract %2[%n] : tensor<24xf32>
    vector.print %3 : f32
  }
  return
}

// FIRES: WriteIntoExpand
// CHECK-LABEL: func @write(
// CHECK: %[[FLAT:.*]] = vector.shape_cast %arg1 : vector<2x4xf32> to vector<8xf32>
// CHECK: %[[W:.*]] = vector.transfer_write %[[FLAT]], %arg0[%c4]
// CHECK-NEXT: tensor.expand_shape %[[W]]
func.func @write(%t: tensor<12xf32>, %v: vector<2x4xf32>) -> tensor<3x4xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = tensor.expand_shape %t [[0, 1]] output_shape [3, 4] : tensor<12xf32> into tensor<3x4xf32>
  %1 = vector.transfer_write %v, %0[%c1, %c0] : vector<2x4xf32>, tensor<3x4xf32>
  return %1 : tensor<3x4xf32>
}

// FIRES: ReadOfOnlyElement WriteOfOnlyElement
// DECLINES: ReadOfCollapse WriteIntoCollapse: Not(IsEmpty(groups))
// CHECK-LABEL: func @rank_zero(
// CHECK: tensor.extract %arg0[%c0]
// CHECK: tensor.insert {{.*}} into %arg0[%c0]
func.func @rank_zero(%t: tensor<1xf32>, %v: vector<f32>, %p: f32) -> (vector<f32>, tensor<f32>) {
  %0 = tensor.collapse_shape %t [] : tensor<1xf32> into tensor<f32>
  %1 = vector.transfer_read %0[], %p : tensor<f32>, vector<f32>
  %2 = vector.transfer_write %v, %0[] : vector<f32>, tensor<f32>
  return %1, %2 : vector<f32>, tensor<f32>
}

// FIRES: ReadOfOnlyElement
// CHECK-LABEL: func @broadcast_element(
// CHECK: tensor.extract %arg0[%{{.*}}, %{{.*}}]
func.func @broadcast_element(%t: tensor<2x3xf32>, %i: index, %p: f32) -> vector<4xf32> {
  %q = tensor.collapse_shape %t [[0,1]] : tensor<2x3xf32> into tensor<6xf32>
  %e = vector.transfer_read %q[%i], %p {in_bounds=[true], permutation_map=affine_map<(a)->(0)>} : tensor<6xf32>, vector<4xf32>
  return %e : vector<4xf32>
}

// Past the end of a row lies padding, not the next row.
// DECLINES: ReadOfExpand WriteIntoExpand: a read past the end of a row would reach the next row
// DECLINES: ReadWholeRowsOfExpand: Any(widens)
// DECLINES: ReadOfOnlyElement WriteOfOnlyElement: IsNegative(TensorDims(transfer))
func.func @may_leave_the_row(%t: tensor<12xf32>, %i: index, %p: f32) -> tensor<3x4xf32> {
  %0 = tensor.expand_shape %t [[0, 1]] output_shape [3, 4] : tensor<12xf32> into tensor<3x4xf32>
  %1 = vector.transfer_read %0[%i, %i], %p : tensor<3x4xf32>, vector<2xf32>
  %2 = vector.transfer_write %1, %0[%i, %i] : vector<2xf32>, tensor<3x4xf32>
  return %2 : tensor<3x4xf32>
}

// DECLINES: ReadOfCollapse WriteIntoCollapse: the elements may not form a box in the source
func.func @may_cross_a_row(%t: tensor<3x4xf32>, %i: index, %p: f32) -> tensor<12xf32> {
  %0 = tensor.collapse_shape %t [[0, 1]] : tensor<3x4xf32> into tensor<12xf32>
  %1 = vector.transfer_read %0[%i], %p {in_bounds = [true]} : tensor<12xf32>, vector<2xf32>
  %2 = vector.transfer_write %1, %0[%i] {in_bounds = [true]} : vector<2xf32>, tensor<12xf32>
  return %2 : tensor<12xf32>
}

// DECLINES: ReadOfExpand WriteIntoExpand: the elements are not contiguous in the source
// DECLINES: ReadWholeRowsOfExpand: whole rows would be over 4 times as many elements
func.func @narrow_columns(%t: tensor<30xf32>, %p: f32) -> tensor<3x10xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = tensor.expand_shape %t [[0, 1]] output_shape [3, 10] : tensor<30xf32> into tensor<3x10xf32>
  %1 = vector.transfer_read %0[%c0, %c0], %p : tensor<3x10xf32>, vector<2x2xf32>
  %2 = vector.transfer_write %1, %0[%c1, %c1] : vector<2x2xf32>, tensor<3x10xf32>
  return %2 : tensor<3x10xf32>
}

// DECLINES: ReadWholeRowsOfExpand: IsEmpty(mask)
func.func @masked_half_rows(%t: tensor<12xf32>, %m: vector<3x2xi1>, %p: f32) -> vector<3x2xf32> {
  %c0 = arith.constant 0 : index
  %0 = tensor.expand_shape %t [[0, 1]] output_shape [3, 4] : tensor<12xf32> into tensor<3x4xf32>
  %1 = vector.transfer_read %0[%c0, %c0], %p, %m : tensor<3x4xf32>, vector<3x2xf32>
  return %1 : vector<3x2xf32>
}

// DECLINES: ReadWholeRowsOfExpand: old.isSafe
func.func @half_rows_past_the_end(%t: tensor<12xf32>, %i: index, %p: f32) -> vector<2x2xf32> {
  %c0 = arith.constant 0 : index
  %0 = tensor.expand_shape %t [[0, 1]] output_shape [3, 4] : tensor<12xf32> into tensor<3x4xf32>
  %1 = vector.transfer_read %0[%i, %c0], %p : tensor<3x4xf32>, vector<2x2xf32>
  return %1 : vector<2x2xf32>
}

// No dim of the vector runs along the rows, so no slice of it could pick the column.
// DECLINES: ReadWholeRowsOfExpand: Not(IsNegative(old.vectorDims))
func.func @column(%t: tensor<12xf32>, %p: f32) -> vector<3xf32> {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %0 = tensor.expand_shape %t [[0, 1]] output_shape [3, 4] : tensor<12xf32> into tensor<3x4xf32>
  %1 = vector.transfer_read %0[%c0, %c2], %p {permutation_map = affine_map<(i, j) -> (i)>} : tensor<3x4xf32>, vector<3xf32>
  return %1 : vector<3xf32>
}

// Rows may have no element, and then every lane is padding.
// DECLINES: ReadOfCollapse: the transfer may be out of bounds on an inner dim
func.func @dynamic_rows(%t: tensor<3x?xf32>, %i: index, %p: f32) -> vector<1xf32> {
  %0 = tensor.collapse_shape %t [[0, 1]] : tensor<3x?xf32> into tensor<?xf32>
  %1 = vector.transfer_read %0[%i], %p : tensor<?xf32>, vector<1xf32>
  return %1 : vector<1xf32>
}

// DECLINES: ReadOfCollapse: Not(Equal(limits, Zero()))
func.func @no_rows(%t: tensor<0x4xf32>, %i: index, %p: f32) -> vector<1xf32> {
  %0 = tensor.collapse_shape %t [[0, 1]] : tensor<0x4xf32> into tensor<0xf32>
  %1 = vector.transfer_read %0[%i], %p : tensor<0xf32>, vector<1xf32>
  return %1 : vector<1xf32>
}

// DECLINES: ReadOfExpand: a vector of these elements is packed tighter than an array
func.func @bits(%t: tensor<16xi1>, %p: i1) -> vector<2x8xi1> {
  %c0 = arith.constant 0 : index
  %0 = tensor.expand_shape %t [[0, 1]] output_shape [2, 8] : tensor<16xi1> into tensor<2x8xi1>
  %1 = vector.transfer_read %0[%c0, %c0], %p : tensor<2x8xi1>, vector<2x8xi1>
  return %1 : vector<2x8xi1>
}

// DECLINES: ReadOfOnlyElement WriteOfOnlyElement: IsEmpty(mask)
// DECLINES: ReadOfExpand WriteIntoExpand: Not(IsEmpty(groups))
func.func @masked_element(%t: tensor<f32>, %v: vector<1xf32>, %m: vector<1xi1>, %p: f32) -> (vector<1xf32>, tensor<1xf32>) {
  %c0 = arith.constant 0 : index
  %0 = tensor.expand_shape %t [] output_shape [1] : tensor<f32> into tensor<1xf32>
  %1 = vector.transfer_read %0[%c0], %p, %m : tensor<1xf32>, vector<1xf32>
  %2 = vector.transfer_write %v, %0[%c0], %m : vector<1xf32>, tensor<1xf32>
  return %1, %2 : vector<1xf32>, tensor<1xf32>
}

// DECLINES: ReadOfOnlyElement WriteOfOnlyElement: And(old.isSafe, IsUnit(old.extents))
func.func @may_miss_the_element(%t: tensor<f32>, %v: vector<1xf32>, %i: index, %p: f32) -> (vector<1xf32>, tensor<1xf32>) {
  %0 = tensor.expand_shape %t [] output_shape [1] : tensor<f32> into tensor<1xf32>
  %1 = vector.transfer_read %0[%i], %p : tensor<1xf32>, vector<1xf32>
  %2 = vector.transfer_write %v, %0[%i] : vector<1xf32>, tensor<1xf32>
  return %1, %2 : vector<1xf32>, tensor<1xf32>
}

// RUN: mlir-opt %t --symbol-privatize=exclude=main --inline=default-pipeline= --symbol-dce \
// RUN:   | refold-opt --refold=rules=shape,tensor | %execute \
// RUN:   | FileCheck %s --check-prefix=PRINTS --match-full-lines
// PRINTS: ( ( 2, 3 ), ( 6, 7 ), ( 10, 11 ) )
func.func @main() {
  %t = arith.constant dense<[0., 1., 2., 3., 4., 5., 6., 7., 8., 9., 10., 11.]> : tensor<12xf32>
  %p = arith.constant -1.0 : f32
  %v = func.call @half_rows(%t, %p) : (tensor<12xf32>, f32) -> vector<3x2xf32>
  vector.print %v : vector<3x2xf32>
  return
}

// DECLINES: ReadOfExpand ReadOfCollapse WriteIntoExpand WriteIntoCollapse: the vector is scalable
func.func @scalable(%a: tensor<?xf32>, %b: tensor<?x4xf32>, %n: index, %i: index, %p: f32, %v: vector<[4]xf32>)
    -> (vector<[4]xf32>, vector<[4]xf32>, tensor<?x4xf32>, tensor<?xf32>) {
  %c0 = arith.constant 0 : index
  %wide = tensor.expand_shape %a [[0, 1]] output_shape [%n, 4] : tensor<?xf32> into tensor<?x4xf32>
  %flat = tensor.collapse_shape %b [[0, 1]] : tensor<?x4xf32> into tensor<?xf32>
  %0 = vector.transfer_read %wide[%i, %c0], %p {in_bounds = [true]} : tensor<?x4xf32>, vector<[4]xf32>
  %1 = vector.transfer_read %flat[%c0], %p {in_bounds = [true]} : tensor<?xf32>, vector<[4]xf32>
  %2 = vector.transfer_write %v, %wide[%i, %c0] {in_bounds = [true]} : vector<[4]xf32>, tensor<?x4xf32>
  %3 = vector.transfer_write %v, %flat[%c0] {in_bounds = [true]} : vector<[4]xf32>, tensor<?xf32>
  return %0, %1, %2, %3 : vector<[4]xf32>, vector<[4]xf32>, tensor<?x4xf32>, tensor<?xf32>
}

// The end of this read would wrap round to a place in bounds.
// DECLINES: ReadOfExpand: the elements are not contiguous in the source
func.func @far_out(%t: tensor<?xf32>, %n: index, %p: f32) -> vector<3x1xf32> {
  %c0 = arith.constant 0 : index
  %last = arith.constant 9223372036854775807 : index
  %v = tensor.expand_shape %t [[0, 1]] output_shape [%n, 1] : tensor<?xf32> into tensor<?x1xf32>
  %0 = vector.transfer_read %v[%c0, %last], %p {in_bounds = [true, false]} : tensor<?x1xf32>, vector<3x1xf32>
  return %0 : vector<3x1xf32>
}

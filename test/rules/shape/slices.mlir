// RUN: %check-rules %s shape,tensor weigh_cost=true > %t
// RUN: FileCheck %s < %t
// RUN: %execute < %t | FileCheck %s --check-prefix=PRINTS --match-full-lines

// FIRES: SplitAtIntoSlices
// CHECK-LABEL: func @unknown_lengths(
// CHECK-NOT: tensor.generate
// CHECK: tensor.extract_slice %arg0[0]
// CHECK: tensor.extract_slice %arg0[%
func.func @unknown_lengths(%s: tensor<?xindex>, %at: index) -> (tensor<?xindex>, tensor<?xindex>) {
  %head, %tail = "shape.split_at"(%s, %at) : (tensor<?xindex>, index) -> (tensor<?xindex>, tensor<?xindex>)
  return %head, %tail : tensor<?xindex>, tensor<?xindex>
}

// DECLINES: SplitAtIntoSlices: Not(IsNumber(
func.func @no_extents(%s: tensor<0xindex>, %at: index) -> tensor<?xindex> {
  %head, %tail = "shape.split_at"(%s, %at) : (tensor<0xindex>, index) -> (tensor<?xindex>, tensor<?xindex>)
  return %tail : tensor<?xindex>
}

// A `!shape.shape` is no tensor to slice.
// DECLINES: SplitAtIntoSlices: Not(CanBeError(extents))
func.func @of_a_shape(%e: tensor<?xindex>, %at: index) -> tensor<?xindex> {
  %s = shape.from_extent_tensor %e : tensor<?xindex>
  %head, %tail = "shape.split_at"(%s, %at) : (!shape.shape, index) -> (tensor<?xindex>, tensor<?xindex>)
  return %tail : tensor<?xindex>
}

// The first pair is read once, by the loop of the second.
// CHECK-LABEL: func @three_shapes(
// CHECK: tensor.generate
// CHECK-NOT: tensor.generate
func.func @three_shapes(%a: tensor<?xindex>, %b: tensor<?xindex>, %c: tensor<?xindex>) -> tensor<?xindex> {
  %s = shape.broadcast %a, %b, %c : tensor<?xindex>, tensor<?xindex>, tensor<?xindex> -> tensor<?xindex>
  return %s : tensor<?xindex>
}

// PRINTS: ( 4, 5, 0 )
// PRINTS-NEXT: ( 6, 0, 0 )
func.func @main() {
  %c0 = arith.constant 0 : index
  %last = arith.constant -1 : index
  %k = arith.constant dense<[4, 5, 6]> : tensor<3xindex>
  %s = tensor.cast %k : tensor<3xindex> to tensor<?xindex>
  %parts:2 = call @unknown_lengths(%s, %last) : (tensor<?xindex>, index) -> (tensor<?xindex>, tensor<?xindex>)
  %head = vector.transfer_read %parts#0[%c0], %c0 : tensor<?xindex>, vector<3xindex>
  %tail = vector.transfer_read %parts#1[%c0], %c0 : tensor<?xindex>, vector<3xindex>
  vector.print %head : vector<3xindex>
  vector.print %tail : vector<3xindex>
  return
}

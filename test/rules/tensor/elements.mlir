// RUN: %check-rules %s tensor > %t
// RUN: FileCheck %s < %t
// RUN: %execute < %t | FileCheck %s --check-prefix=PRINTS --match-full-lines

// FIRES: ExtractOfCast DimOfCast CastOfUnrankedCast
// CHECK-LABEL: func @casts(
// CHECK-NOT: tensor.cast
// CHECK: %[[X:.*]] = tensor.extract %arg0[%arg1]
// CHECK: return %[[X]], %c4
func.func @casts(%t: tensor<4xi32>, %i: index) -> (i32, index) {
  %c0 = arith.constant 0 : index
  %0 = tensor.cast %t : tensor<4xi32> to tensor<*xi32>
  %1 = tensor.cast %0 : tensor<*xi32> to tensor<?xi32>
  %x = tensor.extract %1[%i] : tensor<?xi32>
  %n = tensor.dim %1, %c0 : tensor<?xi32>
  return %x, %n : i32, index
}

// FIRES: ExtractOfFromElements ExtractOfFromElementsDynamic ExtractOfConstant DimOfFromElements
// CHECK-LABEL: func @spelled_out(
// CHECK: %[[FIRST:.*]] = arith.cmpi eq, %arg2, %c0
// CHECK: %[[CHOSEN:.*]] = arith.select %[[FIRST]], %arg0, %arg1
// CHECK: return %arg1, %[[CHOSEN]], %c9_i32, %c2
func.func @spelled_out(%a: i32, %b: i32, %i: index) -> (i32, i32, i32, index) {
  %c1 = arith.constant 1 : index
  %v = tensor.from_elements %a, %b : tensor<2xi32>
  %k = arith.constant dense<[8, 9]> : tensor<2xi32>
  %x = tensor.extract %v[%c1] : tensor<2xi32>
  %y = tensor.extract %v[%i] : tensor<2xi32>
  %z = tensor.extract %k[%c1] : tensor<2xi32>
  %n = tensor.dim %v, %i : tensor<2xi32>
  return %x, %y, %z, %n : i32, i32, i32, index
}

// FIRES: ExtractOfGenerate DimOfGenerate
// CHECK-LABEL: func @generated(
// CHECK-NEXT: %[[X:.*]] = arith.muli %arg1, %arg1
// CHECK-NEXT: return %[[X]], %arg0
func.func @generated(%n: index, %i: index) -> (index, index) {
  %c0 = arith.constant 0 : index
  %v = tensor.generate %n {
  ^bb0(%j: index):
    %square = arith.muli %j, %j : index
    tensor.yield %square : index
  } : tensor<?xindex>
  %x = tensor.extract %v[%i] : tensor<?xindex>
  %size = tensor.dim %v, %c0 : tensor<?xindex>
  return %x, %size : index, index
}

// DECLINES: ExtractOfCast: Equal(Rank(source), Length(read.indices))
// DECLINES: CastOfUnrankedCast: IsUnranked(view.0)
// DECLINES: ExtractOfConstant ExtractOfFromElements: Not(IsEmpty(element))
// DECLINES: ExtractOfGenerate: the region touches memory
func.func @declined(%u: tensor<*xi32>, %m: memref<i32>, %a: i32, %i: index) -> (i32, i32, i32, i32, tensor<2xi32>) {
  %0 = tensor.cast %u : tensor<*xi32> to tensor<?xi32>
  %x = tensor.extract %0[%i] : tensor<?xi32>
  %1 = tensor.cast %0 : tensor<?xi32> to tensor<2xi32>
  %k = arith.constant dense<[8, 9]> : tensor<2xi32>
  %y = tensor.extract %k[%i] : tensor<2xi32>
  %v = tensor.from_elements %a, %a : tensor<2xi32>
  %z = tensor.extract %v[%i] : tensor<2xi32>
  %g = tensor.generate {
  ^bb0(%j: index):
    %loaded = memref.load %m[] : memref<i32>
    tensor.yield %loaded : i32
  } : tensor<2xi32>
  %w = tensor.extract %g[%i] : tensor<2xi32>
  return %x, %y, %z, %w, %1 : i32, i32, i32, i32, tensor<2xi32>
}

// PRINTS: 9
// PRINTS-NEXT: 2
func.func @main() {
  %c0 = arith.constant 0 : index
  %a = arith.constant 5 : i32
  %r:4 = func.call @spelled_out(%a, %a, %c0) : (i32, i32, index) -> (i32, i32, i32, index)
  vector.print %r#2 : i32
  vector.print %r#3 : index
  return
}

// DECLINES: ExtractOfCast CastOfUnrankedCast ExtractOfFromElements: the tensor has an encoding
// DECLINES: ExtractOfFromElementsDynamic ExtractOfGenerate: the tensor has an encoding
func.func @each_encoded(%t: tensor<2xf32, "e">, %e: f32, %i: index) -> (f32, tensor<?xf32, "e">, f32, f32, f32) {
  %c0 = arith.constant 0 : index
  %cast = tensor.cast %t : tensor<2xf32, "e"> to tensor<?xf32, "e">
  %0 = tensor.extract %cast[%i] : tensor<?xf32, "e">
  %any = tensor.cast %t : tensor<2xf32, "e"> to tensor<*xf32>
  %1 = tensor.cast %any : tensor<*xf32> to tensor<?xf32, "e">
  %list = tensor.from_elements %e, %e : tensor<2xf32, "e">
  %2 = tensor.extract %list[%c0] : tensor<2xf32, "e">
  %3 = tensor.extract %list[%i] : tensor<2xf32, "e">
  %made = tensor.generate { ^bb0(%j: index): tensor.yield %e : f32 } : tensor<2xf32, "e">
  %4 = tensor.extract %made[%i] : tensor<2xf32, "e">
  return %0, %1, %2, %3, %4 : f32, tensor<?xf32, "e">, f32, f32, f32
}

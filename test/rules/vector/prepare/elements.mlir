// RUN: %check-rules %s vector/prepare/elements | FileCheck %s

// FIRES: MaximumOnKeys MinNumOnKeys MultiplyBytePairs
// CHECK-LABEL: func @other_elements(
// CHECK: vector.multi_reduction <maxsi>, {{.*}} : vector<8xi32> to i32
// CHECK: vector.multi_reduction <minsi>, {{.*}} : vector<8xi16> to i16
// CHECK: vector.multi_reduction <mul>, {{.*}} : vector<4xi16> to i16
func.func @other_elements(%f: vector<8xf32>, %a: f32, %h: vector<8xf16>, %b: f16, %i: vector<8xi8>, %c: i8) -> (f32, f16, i8) {
  %0 = vector.multi_reduction <maximumf>, %f, %a [0] : vector<8xf32> to f32
  %1 = vector.multi_reduction <minnumf>, %h, %b [0] : vector<8xf16> to f16
  %2 = vector.multi_reduction <mul>, %i, %c [0] : vector<8xi8> to i8
  return %0, %1, %2 : f32, f16, i8
}

// FIRES: MinimumOnKeys MaxNumOnKeys
// CHECK-LABEL: func @falling_keys(
// CHECK: vector.multi_reduction <maxui>, {{.*}} : vector<8xi32> to i32
// CHECK: vector.multi_reduction <minui>, {{.*}} : vector<8xi16> to i16
func.func @falling_keys(%f: vector<8xf32>, %a: f32, %h: vector<8xbf16>, %b: bf16) -> (f32, bf16) {
  %0 = vector.multi_reduction <minimumf>, %f, %a [0] : vector<8xf32> to f32
  %1 = vector.multi_reduction <maxnumf>, %h, %b [0] : vector<8xbf16> to bf16
  return %0, %1 : f32, bf16
}

// DECLINES: MaximumOnKeys: Any(isFormat)
// DECLINES: MinimumOnKeys MaxNumOnKeys: IsSame(AsItem(old.kind), AsItem(floatKind))
// DECLINES: MinNumOnKeys: the float ops are cheap enough
// DECLINES: MultiplyBytePairs: IsMultiple(row, Two())
func.func @declined(%f: vector<8xf80>, %a: f80, %g: vector<8xf32>, %b: f32, %i: vector<7xi8>, %c: i8) -> (f80, f32, i8) {
  %0 = vector.multi_reduction <maximumf>, %f, %a [0] : vector<8xf80> to f80
  %1 = vector.multi_reduction <minnumf>, %g, %b [0] : vector<8xf32> to f32
  %2 = vector.multi_reduction <mul>, %i, %c [0] : vector<7xi8> to i8
  return %0, %1, %2 : f80, f32, i8
}

// DECLINES: MaximumOnKeys: IsEmpty(MaskOf(reduction))
func.func @masked_floats(%v: vector<3x2xf32>, %acc: vector<2xf32>, %m: vector<3x2xi1>) -> vector<2xf32> {
  %0 = vector.mask %m { vector.multi_reduction <maximumf>, %v, %acc [0] : vector<3x2xf32> to vector<2xf32> } : vector<3x2xi1> -> vector<2xf32>
  return %0 : vector<2xf32>
}

// DECLINES: MultiplyBytePairs: IsEmpty(old.mask)
func.func @masked_bytes(%v: vector<4xi8>, %acc: i8, %m: vector<4xi1>) -> i8 {
  %0 = vector.mask %m { vector.multi_reduction <mul>, %v, %acc [0] : vector<4xi8> to i8 } : vector<4xi1> -> i8
  return %0 : i8
}

// DECLINES: MultiplyBytePairs: Last(old.isReduced)
func.func @kept_bytes(%v: vector<2x4xi8>, %acc: vector<4xi8>) -> vector<4xi8> {
  %0 = vector.multi_reduction <mul>, %v, %acc [0] : vector<2x4xi8> to vector<4xi8>
  return %0 : vector<4xi8>
}

// DECLINES: MultiplyBytePairs: IsAmong(old.kind
func.func @sum_of_bytes(%v: vector<4xi8>, %acc: i8) -> i8 {
  %0 = vector.multi_reduction <add>, %v, %acc [0] : vector<4xi8> to i8
  return %0 : i8
}

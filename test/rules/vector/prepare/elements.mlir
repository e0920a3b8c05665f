// RUN: %check-rules %s vector/prepare | FileCheck %s

// FIRES: MaximumOnKeys MinimumOnKeys MultiplyBytePairs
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

// DECLINES: MaximumOnKeys MinimumOnKeys MultiplyBytePairs
func.func @declined(%f: vector<8xf80>, %a: f80, %g: vector<8xf32>, %b: f32, %i: vector<7xi8>, %c: i8) -> (f80, f32, i8) {
  %0 = vector.multi_reduction <maximumf>, %f, %a [0] : vector<8xf80> to f80
  %1 = vector.multi_reduction <minnumf>, %g, %b [0] : vector<8xf32> to f32
  %2 = vector.multi_reduction <mul>, %i, %c [0] : vector<7xi8> to i8
  return %0, %1, %2 : f80, f32, i8
}

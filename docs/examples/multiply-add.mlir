// CHECK-LABEL: func @product_first
// CHECK-NEXT: math.fma %arg0, %arg1, %arg2 fastmath<nnan,contract> : f32
func.func @product_first(%a: f32, %b: f32, %c: f32) -> f32 {
  %0 = arith.mulf %a, %b fastmath<nnan,contract> : f32
  %1 = arith.addf %0, %c fastmath<fast> : f32
  return %1 : f32
}

// CHECK-LABEL: func @product_second
// CHECK-NEXT: math.fma %arg0, %arg1, %arg2 fastmath<contract> : vector<4xf16>
func.func @product_second(%a: vector<4xf16>, %b: vector<4xf16>, %c: vector<4xf16>)
    -> vector<4xf16> {
  %0 = arith.mulf %a, %b fastmath<contract> : vector<4xf16>
  %1 = arith.addf %c, %0 fastmath<contract> : vector<4xf16>
  return %1 : vector<4xf16>
}

// CHECK-LABEL: func @one_op_is_strict
// CHECK-NOT: math.fma
func.func @one_op_is_strict(%a: f32, %b: f32, %c: f32) -> (f32, f32) {
  %0 = arith.mulf %a, %b : f32
  %1 = arith.addf %0, %c fastmath<contract> : f32
  %2 = arith.mulf %a, %b fastmath<contract> : f32
  %3 = arith.addf %2, %c : f32
  return %1, %3 : f32, f32
}

// CHECK-LABEL: func @shared_product
// CHECK-NOT: math.fma
func.func @shared_product(%a: f32, %b: f32, %c: f32) -> (f32, f32) {
  %0 = arith.mulf %a, %b fastmath<contract> : f32
  %1 = arith.addf %0, %c fastmath<contract> : f32
  return %0, %1 : f32, f32
}

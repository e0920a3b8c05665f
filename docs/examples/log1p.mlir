// CHECK-LABEL: func @scalar
// CHECK-NEXT: math.log1p %arg0 fastmath<fast> : bf16
func.func @scalar(%x: bf16) -> bf16 {
  %one = arith.constant 1.0 : bf16
  %0 = arith.addf %one, %x fastmath<fast> : bf16
  %1 = math.log %0 fastmath<fast> : bf16
  return %1 : bf16
}

// CHECK-LABEL: func @one_second
// CHECK-NEXT: math.log1p %arg0 : vector<[2]xf64>
func.func @one_second(%x: vector<[2]xf64>) -> vector<[2]xf64> {
  %one = arith.constant dense<1.0> : vector<[2]xf64>
  %0 = arith.addf %x, %one fastmath<reassoc> : vector<[2]xf64>
  %1 = math.log %0 fastmath<afn,nsz> : vector<[2]xf64>
  return %1 : vector<[2]xf64>
}

// CHECK-LABEL: func @not_all_ones
// CHECK-NOT: math.log1p
func.func @not_all_ones(%x: vector<2xf32>) -> vector<2xf32> {
  %c = arith.constant dense<[1.0, 2.0]> : vector<2xf32>
  %0 = arith.addf %x, %c fastmath<fast> : vector<2xf32>
  %1 = math.log %0 fastmath<fast> : vector<2xf32>
  return %1 : vector<2xf32>
}

// CHECK-LABEL: func @missing_flags
// CHECK-NOT: math.log1p
func.func @missing_flags(%x: f32) -> (f32, f32, f32) {
  %one = arith.constant 1.0 : f32
  %strict = arith.addf %x, %one : f32
  %fast = arith.addf %x, %one fastmath<fast> : f32
  %0 = math.log %strict fastmath<fast> : f32
  %1 = math.log %fast fastmath<afn> : f32
  %2 = math.log %fast fastmath<nsz> : f32
  return %0, %1, %2 : f32, f32, f32
}

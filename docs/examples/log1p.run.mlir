func.func @log_of_one_plus(%x: vector<4xf64>) -> vector<4xf64> {
  %one = arith.constant dense<1.0> : vector<4xf64>
  %0 = arith.addf %x, %one fastmath<reassoc> : vector<4xf64>
  %1 = math.log %0 fastmath<afn,nsz> : vector<4xf64>
  return %1 : vector<4xf64>
}

func.func @main() {
  %x = arith.constant dense<[0.5, 3.0, -0.25, 9.0]> : vector<4xf64>
  %r = call @log_of_one_plus(%x) : (vector<4xf64>) -> vector<4xf64>
  // CHECK: ( 0.405465, 1.38629, -0.287682, 2.30259 )
  vector.print %r : vector<4xf64>
  return
}

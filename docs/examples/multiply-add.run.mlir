!pair = vector<2xf32>

// a * b + c, and then a + that * c.
func.func @both_orders(%a: !pair, %b: !pair, %c: !pair) -> !pair {
  %0 = arith.mulf %a, %b fastmath<contract> : !pair
  %1 = arith.addf %0, %c fastmath<contract> : !pair
  %2 = arith.mulf %1, %c fastmath<contract> : !pair
  %3 = arith.addf %a, %2 fastmath<contract> : !pair
  return %3 : !pair
}

func.func @main() {
  %a = arith.constant dense<[2.0, -1.5]> : !pair
  %b = arith.constant dense<[3.0, 4.0]> : !pair
  %c = arith.constant dense<[5.0, 0.5]> : !pair
  %r = call @both_orders(%a, %b, %c) : (!pair, !pair, !pair) -> !pair
  // CHECK: ( 57, -4.25 )
  vector.print %r : !pair
  return
}

func.func @horner(%n: index, %a: i32, %b: i32, %c: i32) -> (i32, i32, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r:3 = scf.for %i = %c0 to %n step %c1 iter_args(%x = %a, %y = %b, %z = %c) -> (i32, i32, i32) {
    %product = arith.muli %x, %y : i32
    %sum = arith.addi %product, %z : i32
    scf.yield %x, %sum, %z : i32, i32, i32
  }
  return %r#0, %r#1, %r#2 : i32, i32, i32
}

func.func @main() {
  %n = arith.constant 3 : index
  %a = arith.constant 2 : i32
  %b = arith.constant 5 : i32
  %c = arith.constant 7 : i32
  %r:3 = call @horner(%n, %a, %b, %c) : (index, i32, i32, i32) -> (i32, i32, i32)
  %v = vector.from_elements %r#0, %r#1, %r#2 : vector<3xi32>
  // y goes 5, 17, 41, 89.
  // CHECK: ( 2, 89, 7 )
  vector.print %v : vector<3xi32>
  return
}

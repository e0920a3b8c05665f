// CHECK-LABEL: func @first_and_last
// CHECK: %[[SUM:.*]] = scf.for unsigned {{.*}} iter_args(%[[Y:[^ ]*]] = %arg2) -> (f32)
// CHECK-NEXT: arith.addf %arg1, %[[Y]]
// CHECK: return %arg1, %[[SUM]], %arg0
func.func @first_and_last(%n: i32, %a: f32, %b: f32, %one: i32) -> (f32, f32, i32) {
  %r:3 = scf.for unsigned %i = %one to %n step %one iter_args(%x = %a, %y = %b, %z = %n)
      -> (f32, f32, i32) : i32 {
    %sum = arith.addf %x, %y : f32
    scf.yield %x, %sum, %z : f32, f32, i32
  }
  return %r#0, %r#1, %r#2 : f32, f32, i32
}

// The loop has no result left, and must stay for its store.
// CHECK-LABEL: func @all_forwarded
// CHECK-NEXT: scf.for %{{.*}} step %arg1 {
// CHECK-NEXT: memref.store %arg2
// CHECK: return %arg2
func.func @all_forwarded(%n: index, %one: index, %a: f32, %m: memref<?xf32>) -> f32 {
  %r = scf.for %i = %one to %n step %one iter_args(%x = %a) -> f32 {
    memref.store %x, %m[%i] : memref<?xf32>
    scf.yield %x : f32
  }
  return %r : f32
}

// CHECK-LABEL: func @swapped
// CHECK: %{{.*}}:2 = scf.for
func.func @swapped(%n: index, %one: index, %a: f32, %b: f32) -> (f32, f32) {
  %r:2 = scf.for %i = %one to %n step %one iter_args(%x = %a, %y = %b) -> (f32, f32) {
    scf.yield %y, %x : f32, f32
  }
  return %r#0, %r#1 : f32, f32
}

// CHECK-LABEL: func @wraps
// CHECK: %[[R:.*]] = "ring.rotate"(%arg0) {amount = 2 : i64}
// CHECK-NEXT: return %[[R]]
func.func @wraps(%t: vector<5xf32>) -> vector<5xf32> {
  %0 = "ring.rotate"(%t) {amount = 3} : (vector<5xf32>) -> vector<5xf32>
  %1 = "ring.rotate"(%0) {amount = 4} : (vector<5xf32>) -> vector<5xf32>
  return %1 : vector<5xf32>
}

// CHECK-LABEL: func @scalable
// CHECK: "ring.rotate"(%0) {amount = 4 : i64}
func.func @scalable(%t: vector<[5]xf32>) -> vector<[5]xf32> {
  %0 = "ring.rotate"(%t) {amount = 3} : (vector<[5]xf32>) -> vector<[5]xf32>
  %1 = "ring.rotate"(%0) {amount = 4} : (vector<[5]xf32>) -> vector<[5]xf32>
  return %1 : vector<[5]xf32>
}

// CHECK-LABEL: func @negative
// CHECK: "ring.rotate"(%0) {amount = -4 : i64}
func.func @negative(%t: vector<5xf32>) -> vector<5xf32> {
  %0 = "ring.rotate"(%t) {amount = 3} : (vector<5xf32>) -> vector<5xf32>
  %1 = "ring.rotate"(%0) {amount = -4} : (vector<5xf32>) -> vector<5xf32>
  return %1 : vector<5xf32>
}

// CHECK-LABEL: func @matrix
// CHECK: "ring.rotate"(%0) {amount = 4 : i64}
func.func @matrix(%t: vector<2x5xf32>) -> vector<2x5xf32> {
  %0 = "ring.rotate"(%t) {amount = 3} : (vector<2x5xf32>) -> vector<2x5xf32>
  %1 = "ring.rotate"(%0) {amount = 4} : (vector<2x5xf32>) -> vector<2x5xf32>
  return %1 : vector<2x5xf32>
}

// CHECK-DAG: #[[$KBM:.*]] = affine_map<(d0, d1, d2) -> (d2, d0, d1)>
// CHECK-DAG: #[[$KB:.*]] = affine_map<(d0, d1, d2) -> (d2, d0)>
#matvec = {
  indexing_maps = [affine_map<(b, m, k) -> (b, m, k)>, affine_map<(b, m, k) -> (b, k)>,
                   affine_map<(b, m, k) -> (b, m)>],
  iterator_types = ["parallel", "parallel", "reduction"], kind = #vector.kind<maxsi>}

// CHECK-LABEL: func @both
// CHECK-NEXT: vector.contract {indexing_maps = [#[[$KBM]], #[[$KB]],
// CHECK-SAME: #vector.kind<maxsi>} %arg0, %arg1, %arg2
func.func @both(%a: vector<4x2x3xi32>, %b: vector<4x2xi32>, %c: vector<2x3xi32>)
    -> vector<2x3xi32> {
  %0 = vector.transpose %a, [1, 2, 0] : vector<4x2x3xi32> to vector<2x3x4xi32>
  %1 = vector.transpose %b, [1, 0] : vector<4x2xi32> to vector<2x4xi32>
  %2 = vector.contract #matvec %0, %1, %c : vector<2x3x4xi32>, vector<2x4xi32> into vector<2x3xi32>
  return %2 : vector<2x3xi32>
}

// CHECK-LABEL: func @masked
// CHECK-NEXT: vector.mask %arg3 { vector.contract {{.*}} #[[$KB]], {{.*}} %arg0, %arg1, %arg2
func.func @masked(%a: vector<2x3x4xi32>, %b: vector<4x2xi32>, %c: vector<2x3xi32>,
                  %mask: vector<2x3x4xi1>) -> vector<2x3xi32> {
  %0 = vector.transpose %b, [1, 0] : vector<4x2xi32> to vector<2x4xi32>
  %1 = vector.mask %mask {
    vector.contract #matvec %a, %0, %c : vector<2x3x4xi32>, vector<2x4xi32> into vector<2x3xi32>
  } : vector<2x3x4xi1> -> vector<2x3xi32>
  return %1 : vector<2x3xi32>
}

// CHECK-LABEL: func @accumulator
// CHECK-NEXT: vector.transpose
func.func @accumulator(%a: vector<2x3x4xi32>, %b: vector<2x4xi32>, %c: vector<3x2xi32>)
    -> vector<2x3xi32> {
  %0 = vector.transpose %c, [1, 0] : vector<3x2xi32> to vector<2x3xi32>
  %1 = vector.contract #matvec %a, %b, %0 : vector<2x3x4xi32>, vector<2x4xi32> into vector<2x3xi32>
  return %1 : vector<2x3xi32>
}

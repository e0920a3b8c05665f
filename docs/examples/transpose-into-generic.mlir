// CHECK-DAG: #[[$ID:.*]] = affine_map<(d0, d1, d2) -> (d0, d1, d2)>
// CHECK-DAG: #[[$KIJ:.*]] = affine_map<(d0, d1, d2) -> (d2, d0, d1)>
// CHECK-DAG: #[[$JIK:.*]] = affine_map<(d0, d1, d2) -> (d1, d0, d2)>
#id = affine_map<(i, j, k) -> (i, j, k)>
#unary = {indexing_maps = [#id, #id], iterator_types = ["parallel", "parallel", "parallel"]}
!plain = tensor<?x?x?xindex>
!tiled = tensor<?x?x?xindex, "tiled">
!buffer = memref<?x?x?xindex>

// CHECK-LABEL: func @later_inputs
// CHECK-NEXT: indexing_maps = [#[[$ID]], #[[$KIJ]], #[[$JIK]], #[[$ID]]]
// CHECK-SAME: ins(%arg0, %arg1, %arg1 :
// CHECK: linalg.index 2
func.func @later_inputs(%a: !plain, %b: !plain, %init: !plain) -> !plain {
  %0 = linalg.transpose ins(%b : !plain) outs(%init : !plain) permutation = [1, 2, 0]
  %1 = linalg.transpose ins(%b : !plain) outs(%init : !plain) permutation = [1, 0, 2]
  %2 = linalg.generic {indexing_maps = [#id, #id, #id, #id],
                       iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%a, %0, %1 : !plain, !plain, !plain) outs(%init : !plain) {
  ^bb0(%x: index, %y: index, %z: index, %out: index):
    %k = linalg.index 2 : index
    %sum = affine.apply affine_map<(x, y, z, k) -> (x + y + z + k)>(%x, %y, %z, %k)
    linalg.yield %sum : index
  } -> !plain
  return %2 : !plain
}

// CHECK-LABEL: func @init
// CHECK: linalg.transpose
func.func @init(%a: !plain, %init: !plain) -> !plain {
  %0 = linalg.transpose ins(%a : !plain) outs(%init : !plain) permutation = [1, 2, 0]
  %1 = linalg.generic #unary ins(%a : !plain) outs(%0 : !plain) {
  ^bb0(%x: index, %out: index):
    linalg.yield %out : index
  } -> !plain
  return %1 : !plain
}

// CHECK-LABEL: func @encoded
// CHECK: linalg.transpose
func.func @encoded(%a: !tiled, %init: !plain) -> !plain {
  %0 = linalg.transpose ins(%a : !tiled) outs(%init : !plain) permutation = [1, 2, 0]
  %1 = linalg.generic #unary ins(%0 : !plain) outs(%init : !plain) {
  ^bb0(%x: index, %out: index):
    linalg.yield %x : index
  } -> !plain
  return %1 : !plain
}

// CHECK-LABEL: func @library_call
// CHECK: linalg.transpose
func.func @library_call(%a: !plain, %init: !plain) -> !plain {
  %0 = linalg.transpose ins(%a : !plain) outs(%init : !plain) permutation = [1, 2, 0]
  %1 = linalg.generic {indexing_maps = [#id, #id], library_call = "copy",
                       iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%0 : !plain) outs(%init : !plain) {
  ^bb0(%x: index, %out: index):
    linalg.yield %x : index
  } -> !plain
  return %1 : !plain
}

// CHECK-LABEL: func @buffers
// CHECK: linalg.generic {{.*}} ins(%arg1 :
func.func @buffers(%a: !buffer, %b: !buffer, %c: !buffer) {
  linalg.transpose ins(%a : !buffer) outs(%b : !buffer) permutation = [1, 2, 0]
  linalg.generic #unary ins(%b : !buffer) outs(%c : !buffer) {
  ^bb0(%x: index, %out: index):
    linalg.yield %x : index
  }
  return
}

// The width that DLTI gives an index decides what a cast keeps.
// RUN: refold-opt %s --split-input-file --refold | FileCheck %s
// RUN: split-file %s %t && refold verify %t/narrow.mlir | FileCheck %s --check-prefix=PROOF
// PROOF: IndexCastRoundTrip {{ *}}1 proved

//--- narrow.mlir
module attributes {dlti.dl_spec = #dlti.dl_spec<index = 16 : i32>} {
  // CHECK-LABEL: func @truncates(
  // CHECK-COUNT-2: arith.index_cast
  func.func @truncates(%x: i32) -> i32 {
    %i = arith.index_cast %x : i32 to index
    %r = arith.index_cast %i : index to i32
    return %r : i32
  }

  // CHECK-LABEL: func @fits(
  // CHECK-NEXT: return %arg0
  func.func @fits(%i: index) -> index {
    %x = arith.index_cast %i : index to i16
    %r = arith.index_cast %x : i16 to index
    return %r : index
  }

  // 65540 is 4 as an index.
  // CHECK-LABEL: func @constant(
  // CHECK: %[[TWO:.*]] = arith.constant 2 : index
  // CHECK: return %[[TWO]]
  func.func @constant() -> index {
    %c0 = arith.constant 0 : index
    %c2 = arith.constant 2 : index
    %list = arith.constant dense<65540> : tensor<1xi32>
    %extents = arith.index_cast %list : tensor<1xi32> to tensor<1xindex>
    %n = shape.get_extent %extents, %c0 : tensor<1xindex>, index -> index
    %half = shape.div %n, %c2 : index, index -> index
    return %half : index
  }
}

// -----

//--- wide.mlir
module attributes {dlti.dl_spec = #dlti.dl_spec<index = 64 : i32>} {
  // CHECK-LABEL: func @stated_to_fit(
  // CHECK-NEXT: return %arg0
  func.func @stated_to_fit(%x: i64) -> i64 {
    %i = arith.index_cast %x : i64 to index
    %r = arith.index_cast %i : index to i64
    return %r : i64
  }
}

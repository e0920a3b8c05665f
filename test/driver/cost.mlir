// RUN: %check-rules %s tensor,vector/fold weigh_cost=true > %t
// RUN: refold explain %s | FileCheck %s

// CHECK: `tensor.extract` is not rewritten
// CHECK-NEXT: ExtractOfCollapse: `Pays(Or(DividesNothing(split), SavesCopy(view.result)));` (rules/tensor/extract.pdll:{{[0-9]+}}) declined: cost:
// DECLINES: ExtractOfCollapse: cost: the rewritten code could be slower
func.func @would_divide(%t: tensor<64x63xf32>, %i: index) -> f32 {
  %v = tensor.collapse_shape %t [[0, 1]] : tensor<64x63xf32> into tensor<4032xf32>
  %x = tensor.extract %v[%i] : tensor<4032xf32>
  return %x : f32
}

// FIRES: ExtractOfCollapse ExtractOfLinalgTranspose
func.func @few_reads_of_a_copy(%t: tensor<64x64xf32>, %init: tensor<64x64xf32>) {
  %0 = linalg.transpose ins(%t : tensor<64x64xf32>) outs(%init : tensor<64x64xf32>) permutation = [1, 0]
  %1 = tensor.collapse_shape %0 [[0, 1]] : tensor<64x64xf32> into tensor<4096xf32>
  affine.for %i = 0 to 200 {
    %x = tensor.extract %1[%i] : tensor<4096xf32>
    vector.print %x : f32
  }
  return
}

// DECLINES: ExtractOfLinalgTranspose: cost: the rewritten code could be slower
func.func @many_reads_of_a_copy(%t: tensor<64x64xf32>, %init: tensor<64x64xf32>) {
  %0 = linalg.transpose ins(%t : tensor<64x64xf32>) outs(%init : tensor<64x64xf32>) permutation = [1, 0]
  affine.for %i = 0 to 64 {
    affine.for %j = 0 to 4 {
      %x = tensor.extract %0[%i, %j] : tensor<64x64xf32>
      vector.print %x : f32
    }
  }
  return
}

// DECLINES: ExtractOfConcat: cost: the rewritten code could be slower
func.func @the_copy_stays_anyway(%t: tensor<4096xf32>, %i: index) -> (f32, tensor<8192xf32>) {
  %v = tensor.concat dim(0) %t, %t : (tensor<4096xf32>, tensor<4096xf32>) -> tensor<8192xf32>
  %x = tensor.extract %v[%i] : tensor<8192xf32>
  return %x, %v : f32, tensor<8192xf32>
}

// DECLINES: ExtractOfFromElementsDynamic: cost: the rewritten code could be slower
func.func @unknown_trip_count(%a: f32, %b: f32, %n: index) {
  %v = tensor.from_elements %a, %b : tensor<2xf32>
  affine.for %i = 0 to %n {
    %x = tensor.extract %v[%i] : tensor<2xf32>
    vector.print %x : f32
  }
  return
}

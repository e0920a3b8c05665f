// RUN: refold-opt %s --refold --verify-diagnostics | FileCheck %s

// CHECK: vector.multi_reduction
func.func @huge(%v: vector<1024x4096xf32>, %acc: vector<1024xf32>) -> vector<1024xf32> {
  // expected-warning @below {{'vector.multi_reduction' has more than 131072 elements and is not lowered; tile it first}}
  %0 = vector.multi_reduction <add>, %v, %acc [1] : vector<1024x4096xf32> to vector<1024xf32>
  return %0 : vector<1024xf32>
}

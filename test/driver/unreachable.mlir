// An op that never runs may use its own result, and is left alone.
// RUN: refold-opt %s --refold | FileCheck %s

// CHECK-COUNT-2: vector.transpose
func.func @f(%v: vector<2x2xf32>) -> vector<2x2xf32> {
  return %v : vector<2x2xf32>
^dead:
  %a = vector.transpose %b, [1, 0] : vector<2x2xf32> to vector<2x2xf32>
  %b = vector.transpose %a, [1, 0] : vector<2x2xf32> to vector<2x2xf32>
  return %b : vector<2x2xf32>
}

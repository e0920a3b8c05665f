// Nothing is folded, hoisted, merged or erased unless a rule asks for it.
// RUN: mlir-opt %s -o %t
// RUN: refold-opt %s --refold | diff - %t

func.func @untouched(%t: tensor<4xf32>, %n: index) -> (index, f32) {
  %dead = arith.muli %n, %n : index
  %zero = arith.constant 0 : index
  %again = arith.constant 0 : index
  %same = arith.addi %n, %zero : index
  %x = tensor.extract %t[%again] : tensor<4xf32>
  return %same, %x : index, f32
}

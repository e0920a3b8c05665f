// RUN: %every-pipeline %s

// The two index casts meet when `--canonicalize` merges the blocks.
// PRINTS: 3
func.func @subject(%n: index, %byte: tensor<1xi8>) attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %l = arith.index_castui %n : index to i8
  %pdv = tensor.pad %byte low[1] high[0] { ^bb0(%pi: index): tensor.yield %l : i8 } : tensor<1xi8> to tensor<2xi8>
  %v = tensor.extract %pdv[%c0] : tensor<2xi8>
  cf.br ^n(%v : i8)
^n(%w: i8):
  %r = arith.index_castui %w : i8 to index
  vector.print %r : index
  return
}

func.func @main() {
  %n = arith.constant 259 : index
  %byte = arith.constant dense<7> : tensor<1xi8>
  call @subject(%n, %byte) : (index, tensor<1xi8>) -> ()
  return
}

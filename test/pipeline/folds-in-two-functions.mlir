// RUN: %every-pipeline %s

// Either fold is safe alone. Together they would put two index casts side by side.
// PRINTS: 3
func.func private @callee(%w: i8, %n: index, %byte: tensor<1xi8>) {
  %c0 = arith.constant 0 : index
  %pdq = tensor.pad %byte low[1] high[0] { ^bb0(%pi: index): tensor.yield %w : i8 } : tensor<1xi8> to tensor<2xi8>
  %q = tensor.extract %pdq[%c0] : tensor<2xi8>
  %r = arith.index_castui %q : i8 to index
  vector.print %r : index
  return
}

func.func @subject(%n: index, %byte: tensor<1xi8>) attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %l = arith.index_castui %n : index to i8
  %pdv = tensor.pad %byte low[1] high[0] { ^bb0(%pi: index): tensor.yield %l : i8 } : tensor<1xi8> to tensor<2xi8>
  %v = tensor.extract %pdv[%c0] : tensor<2xi8>
  call @callee(%v, %n, %byte) : (i8, index, tensor<1xi8>) -> ()
  return
}

func.func @main() {
  %n = arith.constant 259 : index
  %byte = arith.constant dense<7> : tensor<1xi8>
  call @subject(%n, %byte) : (index, tensor<1xi8>) -> ()
  return
}

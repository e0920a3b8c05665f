func.func @slices(%t: tensor<?x8xf32>, %i: index) -> tensor<2x2xf32> {
  %a = tensor.extract_slice %t[%i, 1] [6, 6] [1, 1] : tensor<?x8xf32> to tensor<6x6xf32>
  %b = tensor.extract_slice %a[1, 2] [2, 2] [2, 1] : tensor<6x6xf32> to tensor<2x2xf32>
  return %b : tensor<2x2xf32>
}

func.func @double(%n: index) -> index {
  %sum = shape.add %n, %n : index, index -> index
  return %sum : index
}

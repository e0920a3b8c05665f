// RUN: %every-pipeline %s

// After `--inline`, a `tensor.dim` of the argument would be one of rank 0, which is invalid.
// PRINTS: 1
// PRINTS: 6
func.func private @count(%t: tensor<*xi32>) -> index {
  %s = shape.shape_of %t : tensor<*xi32> -> tensor<?xindex>
  %n = shape.num_elements %s : tensor<?xindex> -> index
  return %n : index
}

func.func @main() {
  %scalar = arith.constant dense<7> : tensor<i32>
  %matrix = arith.constant dense<7> : tensor<2x3xi32>
  %a = tensor.cast %scalar : tensor<i32> to tensor<*xi32>
  %b = tensor.cast %matrix : tensor<2x3xi32> to tensor<*xi32>
  %m = call @count(%a) : (tensor<*xi32>) -> index
  %n = call @count(%b) : (tensor<*xi32>) -> index
  vector.print %m : index
  vector.print %n : index
  return
}

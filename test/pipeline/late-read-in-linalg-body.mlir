// RUN: %every-pipeline %s

// As a `tensor.generate`, the broadcast would bring its branches into the body.
// PRINTS: ( 4, 5, 1, 3 )
func.func @f(%a: tensor<?xindex>, %n: index) -> tensor<4xindex> {
  %e = tensor.empty() : tensor<4xindex>
  %b = shape.broadcast %a, %a : tensor<?xindex>, tensor<?xindex> -> tensor<?xindex>
  %r = linalg.generic {indexing_maps = [affine_map<(j) -> (j)>], iterator_types = ["parallel"]} outs(%e : tensor<4xindex>) attrs={gather} {
  ^bb0(%o: index):
    %j = linalg.index 0 : index
    %x = tensor.extract %b[%j] : tensor<?xindex>
    linalg.yield %x : index
  } -> tensor<4xindex>
  return %r : tensor<4xindex>
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k = arith.constant dense<[4, 5, 1, 3]> : tensor<4xindex>
  %ids = tensor.cast %k : tensor<4xindex> to tensor<?xindex>
  %r = call @f(%ids, %c1) : (tensor<?xindex>, index) -> tensor<4xindex>
  %v = vector.transfer_read %r[%c0], %c0 : tensor<4xindex>, vector<4xindex>
  vector.print %v : vector<4xindex>
  return
}

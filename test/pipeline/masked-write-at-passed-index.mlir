// RUN: %every-pipeline %s

// Without the pad, inlining would show that the masked write is at 0.
// PRINTS: ( 101, 4, 6, 8 )
func.func private @kernel(%start: index, %t: tensor<4xi32>, %h: vector<4xi32>, %cnt: index) {
  %c0 = arith.constant 0 : index
  %z = arith.constant 0 : i32
  %rest = arith.constant dense<[4, 8]> : tensor<2xindex>
  %offsets = tensor.pad %rest low[1] high[0] { ^bb0(%i: index): tensor.yield %start : index } : tensor<2xindex> to tensor<3xindex>
  %ix = tensor.extract %offsets[%c0] : tensor<3xindex>
  %mask = vector.create_mask %cnt : vector<4xi1>
  %new = vector.transfer_write %h, %t[%ix], %mask {in_bounds = [true]} : vector<4xi32>, tensor<4xi32>
  %sum = arith.addi %new, %t : tensor<4xi32>
  %r = vector.transfer_read %sum[%c0], %z : tensor<4xi32>, vector<4xi32>
  vector.print %r : vector<4xi32>
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %t = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi32>
  %h = arith.constant dense<100> : vector<4xi32>
  call @kernel(%c0, %t, %h, %c1) : (index, tensor<4xi32>, vector<4xi32>, index) -> ()
  return
}

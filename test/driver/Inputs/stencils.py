"""Prints 24 tensors, each of which reads the one before it twice."""
print("""func.func @f(%i: index) -> index {
  %t0 = tensor.generate { ^bb0(%j: index): tensor.yield %j : index } : tensor<8xindex>""")
for k in range(24):
    print(f"""%t{k + 1} = tensor.generate {{ ^bb0(%j: index):
      %a = tensor.extract %t{k}[%j] : tensor<8xindex>
      %b = tensor.extract %t{k}[%i] : tensor<8xindex>
      %sum = arith.addi %a, %b : index
      tensor.yield %sum : index }} : tensor<8xindex>""")
print("%x = tensor.extract %t24[%i] : tensor<8xindex>\nreturn %x : index }")

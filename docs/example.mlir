// A read through a reshape with dynamic sizes.
func.func @read(%t: tensor<?xf32>, %rows: index, %columns: index, %i: index, %j: index) -> f32 {
  %matrix = tensor.expand_shape %t [[0, 1]] output_shape [%rows, %columns]
      : tensor<?xf32> into tensor<?x?xf32>
  %x = tensor.extract %matrix[%i, %j] : tensor<?x?xf32>
  return %x : f32
}

// A shape computation.
func.func @count(%t: tensor<4x?xf32>) -> index {
  %shape = shape.shape_of %t : tensor<4x?xf32> -> !shape.shape
  %extents = shape.to_extent_tensor %shape : !shape.shape -> tensor<?xindex>
  %n = shape.num_elements %extents : tensor<?xindex> -> index
  return %n : index
}

// A reduction.
func.func @sums(%v: vector<2x8xi32>, %acc: vector<2xi32>) -> vector<2xi32> {
  %sums = vector.multi_reduction <add>, %v, %acc [1] : vector<2x8xi32> to vector<2xi32>
  return %sums : vector<2xi32>
}

// ExtractOfExpand InsertIntoExpand
func.func @f(%t: tensor<?xi32>, %a: index, %b: index, %i: index, %j: index, %e: i32) -> (i32, tensor<?x?xi32>) {
  %v = tensor.expand_shape %t [[0, 1]] output_shape [%a, %b] : tensor<?xi32> into tensor<?x?xi32>
  %x = tensor.extract %v[%i, %j] : tensor<?x?xi32>
  %w = tensor.insert %e into %v[%i, %j] : tensor<?x?xi32>
  return %x, %w : i32, tensor<?x?xi32>
}

// ExtractOfCollapse DimOfCollapse
func.func @f(%t: tensor<?x?xi32>, %i: index, %k: index) -> (i32, index) {
  %v = tensor.collapse_shape %t [[0, 1]] : tensor<?x?xi32> into tensor<?xi32>
  %x = tensor.extract %v[%i] : tensor<?xi32>
  %n = tensor.dim %v, %k : tensor<?xi32>
  return %x, %n : i32, index
}

// ExtractOfReshape
func.func @f(%t: tensor<?xi32>, %s: tensor<2xindex>, %i: index, %j: index) -> i32 {
  %v = tensor.reshape %t(%s) : (tensor<?xi32>, tensor<2xindex>) -> tensor<?x?xi32>
  %x = tensor.extract %v[%i, %j] : tensor<?x?xi32>
  return %x : i32
}

// ExtractOfSlice ExtractOfInsertSlice
func.func @f(%t: tensor<?xi32>, %p: tensor<?xi32>, %o: index, %n: index, %s: index, %i: index) -> (i32, i32) {
  %v = tensor.extract_slice %t[%o] [%n] [%s] : tensor<?xi32> to tensor<?xi32>
  %x = tensor.extract %v[%i] : tensor<?xi32>
  %w = tensor.insert_slice %p into %t[%o] [%n] [2] : tensor<?xi32> into tensor<?xi32>
  %y = tensor.extract %w[%i] : tensor<?xi32>
  return %x, %y : i32, i32
}

// ExtractOfLinalgTranspose ExtractOfLinalgBroadcast
func.func @f(%t: tensor<2x2x2xi32>, %m: tensor<2x2xi32>, %i: index, %j: index, %k: index) -> (i32, i32) {
  %v = linalg.transpose ins(%t : tensor<2x2x2xi32>) outs(%t : tensor<2x2x2xi32>) permutation = [1, 2, 0]
  %x = tensor.extract %v[%i, %j, %k] : tensor<2x2x2xi32>
  %w = linalg.broadcast ins(%m : tensor<2x2xi32>) outs(%t : tensor<2x2x2xi32>) dimensions = [1]
  %y = tensor.extract %w[%i, %j, %k] : tensor<2x2x2xi32>
  return %x, %y : i32, i32
}

// ExtractOfPad DimOfPad
func.func @f(%t: tensor<?xi32>, %e: i32, %i: index, %k: index) -> (i32, index) {
  %v = tensor.pad %t low[2] high[1] { ^bb0(%j: index): tensor.yield %e : i32 } : tensor<?xi32> to tensor<?xi32>
  %x = tensor.extract %v[%i] : tensor<?xi32>
  %n = tensor.dim %v, %k : tensor<?xi32>
  return %x, %n : i32, index
}

// ExtractOfConcat DimOfConcat
func.func @f(%a: tensor<?xi32>, %b: tensor<?xi32>, %i: index, %k: index) -> (i32, index) {
  %v = tensor.concat dim(0) %a, %b : (tensor<?xi32>, tensor<?xi32>) -> tensor<?xi32>
  %x = tensor.extract %v[%i] : tensor<?xi32>
  %n = tensor.dim %v, %k : tensor<?xi32>
  return %x, %n : i32, index
}

// ExtractOfPack ExtractOfUnpack
func.func @f(%t: tensor<4x2xi32>, %p: tensor<2x2x2xi32>, %i: index, %j: index, %k: index) -> (i32, i32) {
  %v = linalg.pack %t outer_dims_perm = [1, 0] inner_dims_pos = [0] inner_tiles = [2] into %p : tensor<4x2xi32> -> tensor<2x2x2xi32>
  %x = tensor.extract %v[%i, %j, %k] : tensor<2x2x2xi32>
  %w = linalg.unpack %p inner_dims_pos = [0] inner_tiles = [2] into %t : tensor<2x2x2xi32> -> tensor<4x2xi32>
  %y = tensor.extract %w[%i, %j] : tensor<4x2xi32>
  return %x, %y : i32, i32
}

// ExtractOfFromElementsDynamic
func.func @f(%a: i32, %b: i32, %i: index) -> i32 {
  %v = tensor.from_elements %a, %b : tensor<2xi32>
  %x = tensor.extract %v[%i] : tensor<2xi32>
  return %x : i32
}

// SliceOfExpand SliceOfCollapse
func.func @f(%t: tensor<12xi32>, %m: tensor<3x4xi32>, %o: index) -> (tensor<3xi32>, tensor<2xi32>) {
  %v = tensor.expand_shape %t [[0, 1]] output_shape [3, 4] : tensor<12xi32> into tensor<3x4xi32>
  %x = tensor.extract_slice %v[0, %o] [3, 1] [1, 1] : tensor<3x4xi32> to tensor<3xi32>
  %w = tensor.collapse_shape %m [[0, 1]] : tensor<3x4xi32> into tensor<12xi32>
  %y = tensor.extract_slice %w[%o] [2] [1] : tensor<12xi32> to tensor<2xi32>
  return %x, %y : tensor<3xi32>, tensor<2xi32>
}

// SliceOfSlice
func.func @f(%t: tensor<?xi32>, %o: index, %n: index, %s: index) -> tensor<2xi32> {
  %v = tensor.extract_slice %t[%o] [%n] [%s] : tensor<?xi32> to tensor<?xi32>
  %x = tensor.extract_slice %v[1] [2] [2] : tensor<?xi32> to tensor<2xi32>
  return %x : tensor<2xi32>
}

// ReadOfExpand
func.func @f(%t: tensor<12xi32>, %i: index, %j: index, %e: i32) -> vector<2xi32> {
  %v = tensor.expand_shape %t [[0, 1]] output_shape [3, 4] : tensor<12xi32> into tensor<3x4xi32>
  %x = vector.transfer_read %v[%i, %j], %e : tensor<3x4xi32>, vector<2xi32>
  return %x : vector<2xi32>
}

// BroadcastTwo IsBroadcastableTwo ShapeEqMany
func.func @f(%a: tensor<1xindex>, %b: tensor<2xindex>) -> (tensor<2xindex>, i1, i1) {
  %x = shape.broadcast %a, %b : tensor<1xindex>, tensor<2xindex> -> tensor<2xindex>
  %y = shape.is_broadcastable %a, %b : tensor<1xindex>, tensor<2xindex>
  %z = shape.shape_eq %a, %b : tensor<1xindex>, tensor<2xindex>
  return %x, %y, %z : tensor<2xindex>, i1, i1
}

// DivSizes MinSizes NumElements
func.func @f(%a: index, %b: index, %s: tensor<2xindex>) -> (index, !shape.size, index) {
  %c2 = arith.constant 2 : index
  %x = shape.div %a, %c2 : index, index -> index
  %m = shape.index_to_size %a
  %n = shape.index_to_size %b
  %y = shape.min %m, %n : !shape.size, !shape.size -> !shape.size
  %z = shape.num_elements %s : tensor<2xindex> -> index
  return %x, %y, %z : index, !shape.size, index
}

// SplitAt ConcatShapes
func.func @f(%s: tensor<3xindex>, %k: index) -> (tensor<?xindex>, tensor<?xindex>, tensor<?xindex>) {
  %x:2 = "shape.split_at"(%s, %k) : (tensor<3xindex>, index) -> (tensor<?xindex>, tensor<?xindex>)
  %y = shape.concat %s, %s : tensor<3xindex>, tensor<3xindex> -> tensor<?xindex>
  return %x#0, %x#1, %y : tensor<?xindex>, tensor<?xindex>, tensor<?xindex>
}

// IndexCastRoundTrip
func.func @f(%n: index) -> index {
  %0 = arith.index_cast %n : index to i32
  %1 = arith.index_cast %0 : i32 to index
  return %1 : index
}

// VectorExtractOfTranspose VectorExtractOfShapeCastInRow
func.func @f(%v: vector<2x2x2xi32>, %w: vector<6xi32>) -> (i32, vector<2xi32>) {
  %t = vector.transpose %v, [1, 2, 0] : vector<2x2x2xi32> to vector<2x2x2xi32>
  %x = vector.extract %t[1, 0, 0] : i32 from vector<2x2x2xi32>
  %c = vector.shape_cast %w : vector<6xi32> to vector<3x2xi32>
  %y = vector.extract %c[1] : vector<2xi32> from vector<3x2xi32>
  return %x, %y : i32, vector<2xi32>
}

// ReductionOfTranspose
func.func @f(%v: vector<2x3xf32>, %acc: f32) -> f32 {
  %t = vector.transpose %v, [1, 0] : vector<2x3xf32> to vector<3x2xf32>
  %x = vector.multi_reduction <add>, %t, %acc [0, 1] : vector<3x2xf32> to f32
  return %x : f32
}

// ReduceByButterfly MaximumOnKeys
func.func @f(%v: vector<2x4xf32>, %acc: vector<2xf32>, %w: vector<2x7xi8>, %start: vector<2xi8>) -> (vector<2xf32>, vector<2xf32>, vector<2xi8>) {
  %x = vector.multi_reduction <add>, %v, %acc [1] : vector<2x4xf32> to vector<2xf32>
  %y = vector.multi_reduction <maximumf>, %v, %acc [1] : vector<2x4xf32> to vector<2xf32>
  %z = vector.multi_reduction <add>, %w, %start [1] : vector<2x7xi8> to vector<2xi8>
  return %x, %y, %z : vector<2xf32>, vector<2xf32>, vector<2xi8>
}

// MaskToNeutral SplitCreateMask ReduceByRows
func.func @f(%v: vector<2x2xi32>, %acc: vector<2xi32>, %m: vector<2x2xi1>, %a: index, %b: index) -> (vector<2xi32>, vector<2xi32>) {
  %x = vector.mask %m { vector.multi_reduction <maxsi>, %v, %acc [1] : vector<2x2xi32> to vector<2xi32> } : vector<2x2xi1> -> vector<2xi32>
  %k = vector.create_mask %a, %b : vector<2x2xi1>
  %y = vector.mask %k { vector.multi_reduction <add>, %v, %acc [1] : vector<2x2xi32> to vector<2xi32> } : vector<2x2xi1> -> vector<2xi32>
  return %x, %y : vector<2xi32>, vector<2xi32>
}

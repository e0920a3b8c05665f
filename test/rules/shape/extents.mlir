// RUN: %check-rules %s shape,tensor/elements > %t
// RUN: FileCheck %s --implicit-check-not=shape. < %t

// FIRES: ShapeOf ToExtentTensor
// CHECK-LABEL: func @of_tensor(
// CHECK: %[[N:.*]] = tensor.dim %arg0, %c1
// CHECK: %[[E:.*]] = tensor.from_elements %c3, %[[N]] : tensor<2xindex>
// CHECK: %[[CAST:.*]] = tensor.cast %[[E]] : tensor<2xindex> to tensor<?xindex>
// CHECK: return %[[CAST]], %[[N]]
func.func @of_tensor(%t: tensor<3x?xf32>) -> (tensor<?xindex>, index) {
  %c1 = arith.constant 1 : index
  %s = shape.shape_of %t : tensor<3x?xf32> -> !shape.shape
  %e = shape.to_extent_tensor %s : !shape.shape -> tensor<?xindex>
  %x = tensor.extract %e[%c1] : tensor<?xindex>
  return %e, %x : tensor<?xindex>, index
}

// CHECK-LABEL: func @unknown_rank(
// CHECK: %[[RANK:.*]] = tensor.rank %arg0
// CHECK: tensor.generate %[[RANK]]
func.func @unknown_rank(%t: tensor<*xf32>) -> tensor<?xindex> {
  %s = shape.shape_of %t : tensor<*xf32> -> tensor<?xindex>
  return %s : tensor<?xindex>
}

// FIRES: ConstShape FromExtents ValueAsShape
// CHECK-LABEL: func @other_sources(
// CHECK-DAG: %[[K:.*]] = arith.constant dense<[2, 5]> : tensor<2xindex>
// CHECK-DAG: %[[F:.*]] = tensor.from_elements %arg0, %arg0
// CHECK: return %[[K]], %[[F]], %arg1, %arg1
func.func @other_sources(%n: index, %e: tensor<?xindex>) -> (tensor<2xindex>, tensor<2xindex>, tensor<?xindex>, tensor<?xindex>) {
  %0 = shape.const_shape [2, 5] : tensor<2xindex>
  %1 = shape.from_extents %n, %n : index, index
  %2 = shape.to_extent_tensor %1 : !shape.shape -> tensor<2xindex>
  %3 = shape.from_extent_tensor %e : tensor<?xindex>
  %4 = shape.to_extent_tensor %3 : !shape.shape -> tensor<?xindex>
  %5 = shape.value_as_shape %e : tensor<?xindex> -> tensor<?xindex>
  return %0, %2, %4, %5 : tensor<2xindex>, tensor<2xindex>, tensor<?xindex>, tensor<?xindex>
}

// RUN: %execute < %t | FileCheck %s --check-prefix=PRINTS --match-full-lines
// FIRES: WithShapeTwice ShapeOfWithShape ValueOfWithShape ValueAsShapeOfWithShape
// PRINTS: 1
// PRINTS-NEXT: 0
// PRINTS-NEXT: 7
// PRINTS-NEXT: 42
func.func @main() {
  %c1 = arith.constant 1 : index
  %t = arith.constant dense<[6, 7]> : tensor<2xindex>
  %right = shape.const_shape [2] : !shape.shape
  %wrong = shape.const_shape [3] : !shape.shape
  %good = shape.with_shape %t, %right : tensor<2xindex>, !shape.shape
  %bad = shape.with_shape %good, %wrong : !shape.value_shape, !shape.shape
  %a = shape.shape_of %good : !shape.value_shape -> !shape.shape
  %b = shape.shape_of %bad : !shape.value_shape -> !shape.shape
  %isA = shape.shape_eq %a, %right : !shape.shape, !shape.shape
  %isB = shape.shape_eq %b, %wrong : !shape.shape, !shape.shape
  vector.print %isA : i1
  vector.print %isB : i1
  %value = shape.value_of %good : tensor<2xindex>
  %second = tensor.extract %value[%c1] : tensor<2xindex>
  vector.print %second : index
  %asShape = shape.value_as_shape %good : !shape.value_shape -> !shape.shape
  %count = shape.num_elements %asShape : !shape.shape -> !shape.size
  %index = shape.size_to_index %count : !shape.size
  vector.print %index : index
  return
}

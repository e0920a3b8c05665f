// RUN: %every-pipeline %s

// Stock MLIR folds all of this once it is inlined, and could lower no conversion.
// PRINTS: 6
func.func private @out_shape(%m: index, %n: index) -> !shape.shape {
  %s = shape.from_extents %m, %n : index, index
  return %s : !shape.shape
}

func.func @main() {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %s = call @out_shape(%c2, %c3) : (index, index) -> !shape.shape
  %n = shape.num_elements %s : !shape.shape -> !shape.size
  %i = shape.size_to_index %n : !shape.size
  vector.print %i : index
  return
}

module attributes {transform.with_named_sequence} {
  // An op that the vectorizer refuses stays as it is.
  transform.named_sequence @vectorize(%root: !transform.any_op {transform.readonly}) {
    %all = transform.structured.match interface{LinalgOp} in %root
        : (!transform.any_op) -> !transform.any_op
    transform.foreach %all : !transform.any_op {
    ^bb0(%next: !transform.any_op):
      transform.sequence %next : !transform.any_op failures(suppress) {
      ^bb0(%attempt: !transform.any_op):
        transform.structured.vectorize %attempt {vectorize_nd_extract} : !transform.any_op
      }
    }
    transform.yield
  }

  // Rows of one element make the vectorizer look for contiguous loads.
  transform.named_sequence @tile_and_vectorize(%root: !transform.any_op {transform.readonly}) {
    %planes = transform.structured.match ops{["linalg.generic"]} attributes {plane} in %root
        : (!transform.any_op) -> !transform.any_op
    transform.foreach %planes : !transform.any_op {
    ^bb0(%plane: !transform.any_op):
      %row, %loop = transform.structured.tile_using_for %plane tile_sizes [1, 0]
          : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    }
    transform.include @vectorize failures(propagate) (%root) : (!transform.any_op) -> ()
    transform.yield
  }

  transform.named_sequence @columns(%root: !transform.any_op {transform.readonly}) {
    %planes = transform.structured.match ops{["linalg.generic"]} attributes {plane} in %root
        : (!transform.any_op) -> !transform.any_op
    transform.foreach %planes : !transform.any_op {
    ^bb0(%plane: !transform.any_op):
      %column, %loop = transform.structured.tile_using_for %plane tile_sizes [0, 1]
          : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
      transform.sequence %column : !transform.any_op failures(suppress) {
      ^bb0(%attempt: !transform.any_op):
        transform.structured.vectorize %attempt {vectorize_nd_extract} : !transform.any_op
      }
    }
    transform.yield
  }

  // The last tile of most rows is partial.
  transform.named_sequence @masked(%root: !transform.any_op {transform.readonly}) {
    %planes = transform.structured.match ops{["linalg.generic"]} attributes {plane} in %root
        : (!transform.any_op) -> !transform.any_op
    transform.foreach %planes : !transform.any_op {
    ^bb0(%plane: !transform.any_op):
      %tile, %loops:2 = transform.structured.tile_using_for %plane tile_sizes [1, 3]
          : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
      transform.sequence %tile : !transform.any_op failures(suppress) {
      ^bb0(%attempt: !transform.any_op):
        transform.structured.vectorize %attempt vector_sizes [1, 3] {vectorize_nd_extract}
            : !transform.any_op
      }
    }
    transform.yield
  }
}

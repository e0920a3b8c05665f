// An op that the vectorizer refuses stays as it is.
module attributes {transform.with_named_sequence} {
  transform.named_sequence @vectorize_one(%op: !transform.any_op {transform.consumed}) {
    transform.structured.vectorize %op {vectorize_nd_extract} : !transform.any_op
    transform.yield
  }

  transform.named_sequence @vectorize_masked(%op: !transform.any_op {transform.consumed}) {
    transform.structured.vectorize %op vector_sizes [1, 3] {vectorize_nd_extract}
        : !transform.any_op
    transform.yield
  }

  transform.named_sequence @planes(%root: !transform.any_op {transform.readonly})
      -> !transform.any_op {
    %planes = transform.structured.match ops{["linalg.generic"]} attributes {plane} in %root
        : (!transform.any_op) -> !transform.any_op
    transform.yield %planes : !transform.any_op
  }

  transform.named_sequence @vectorize(%root: !transform.any_op {transform.readonly}) {
    %all = transform.structured.match interface{LinalgOp} in %root
        : (!transform.any_op) -> !transform.any_op
    transform.foreach %all : !transform.any_op {
    ^bb0(%next: !transform.any_op):
      transform.include @vectorize_one failures(suppress) (%next) : (!transform.any_op) -> ()
    }
    transform.yield
  }

  // Rows of one element make the vectorizer look for contiguous loads.
  transform.named_sequence @rows(%root: !transform.any_op {transform.readonly}) {
    %planes = transform.include @planes failures(propagate) (%root)
        : (!transform.any_op) -> !transform.any_op
    %rows, %loops = transform.structured.tile_using_for %planes tile_sizes [1, 0]
        : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.include @vectorize failures(propagate) (%root) : (!transform.any_op) -> ()
    transform.yield
  }

  transform.named_sequence @columns(%root: !transform.any_op {transform.readonly}) {
    %planes = transform.include @planes failures(propagate) (%root)
        : (!transform.any_op) -> !transform.any_op
    %columns, %loops = transform.structured.tile_using_for %planes tile_sizes [0, 1]
        : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.foreach %columns : !transform.any_op {
    ^bb0(%next: !transform.any_op):
      transform.include @vectorize_one failures(suppress) (%next) : (!transform.any_op) -> ()
    }
    transform.yield
  }

  // The last tile of most rows is partial.
  transform.named_sequence @masked(%root: !transform.any_op {transform.readonly}) {
    %planes = transform.include @planes failures(propagate) (%root)
        : (!transform.any_op) -> !transform.any_op
    %tiles, %loops:2 = transform.structured.tile_using_for %planes tile_sizes [1, 3]
        : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.foreach %tiles : !transform.any_op {
    ^bb0(%next: !transform.any_op):
      transform.include @vectorize_masked failures(suppress) (%next) : (!transform.any_op) -> ()
    }
    transform.yield
  }
}

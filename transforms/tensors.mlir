module attributes {transform.with_named_sequence} {
  // Reads skip every view, whatever the index arithmetic costs.
  transform.named_sequence @refold_fold_tensors(
      %target: !transform.any_op {transform.readonly}) {
    transform.refold.apply_rules ["tensor"] to %target
        : !transform.any_op
    transform.yield
  }
}

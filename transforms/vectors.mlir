module attributes {transform.with_named_sequence} {
  // Extracts and reductions skip transposes, shape casts and broadcasts.
  transform.named_sequence @refold_fold_vectors(
      %target: !transform.any_op {transform.readonly}) {
    transform.refold.apply_rules ["vector/fold"] to %target
        : !transform.any_op
    transform.yield
  }

  // The textbook form: transpose, extract each row, combine in a chain.
  transform.named_sequence @refold_lower_reductions_outer(
      %target: !transform.any_op {transform.readonly}) {
    transform.refold.apply_rules ["vector/outer", "vector/scalable"] to %target
        : !transform.any_op
    transform.yield
  }

  // The fastest code that gives the same bits as combining in order. Masks
  // and element types are dealt with first; the textbook form takes what the
  // fast rules leave.
  transform.named_sequence @refold_lower_reductions(
      %target: !transform.any_op {transform.readonly}) {
    transform.refold.apply_rules ["vector/prepare"] to %target
        : !transform.any_op
    transform.refold.apply_rules
        ["vector/lower", "vector/scalable", "vector/outer"] to %target
        : !transform.any_op
    transform.yield
  }

  // The same, free to reorder float add and mul.
  transform.named_sequence @refold_lower_reductions_reassociate(
      %target: !transform.any_op {transform.readonly}) {
    transform.refold.apply_rules ["vector/prepare"] to %target
        {settings = {reassociate = true}} : !transform.any_op
    transform.refold.apply_rules
        ["vector/lower", "vector/scalable", "vector/outer"] to %target
        {settings = {reassociate = true}} : !transform.any_op
    transform.yield
  }
}

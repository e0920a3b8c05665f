// One file, because the interpreter verifies its library anew for each file.
module attributes {transform.with_named_sequence} {
  // Shape computations become index arithmetic and index tensors.
  transform.named_sequence @refold_lower_shapes(
      %target: !transform.any_op {transform.readonly}) {
    transform.refold.apply_rules ["shape", "tensor/elements"] to %target
        : !transform.any_op
    transform.yield
  }

  // The same, and converting an error shape or size aborts the program.
  transform.named_sequence @refold_lower_shapes_checked(
      %target: !transform.any_op {transform.readonly}) {
    transform.refold.apply_rules ["shape", "tensor/elements"] to %target
        {settings = {checked = true}} : !transform.any_op
    transform.yield
  }

  // Reads skip every view, whatever the index arithmetic costs.
  transform.named_sequence @refold_fold_tensors(
      %target: !transform.any_op {transform.readonly}) {
    transform.refold.apply_rules ["tensor"] to %target
        : !transform.any_op
    transform.yield
  }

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

  // All families, keeping a view where folding it would slow the code.
  transform.named_sequence @refold_optimize(
      %target: !transform.any_op {transform.readonly}) {
    transform.refold.apply_rules ["shape", "tensor", "vector/fold"] to %target
        {settings = {weigh_cost = true}} : !transform.any_op
    transform.include @refold_lower_reductions failures(propagate) (%target)
        : (!transform.any_op) -> ()
    // The lowering extracts rows, which may now skip what is in front of them.
    transform.refold.apply_rules ["vector/fold"] to %target
        {settings = {weigh_cost = true}} : !transform.any_op
    transform.yield
  }
}

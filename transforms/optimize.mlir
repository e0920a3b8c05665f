module attributes {transform.with_named_sequence} {
  transform.named_sequence private @refold_lower_reductions(
      %target: !transform.any_op {transform.readonly})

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

module attributes {transform.with_named_sequence} {
  // All families, keeping a view where folding it would slow the code.
  transform.named_sequence @refold_optimize(
      %target: !transform.any_op {transform.readonly}) {
    transform.refold.apply_rules ["shape", "tensor", "vector/fold"] to %target
        {settings = {weigh_cost = true}} : !transform.any_op
    transform.refold.apply_rules ["vector/outer"] to %target
        : !transform.any_op
    transform.yield
  }
}

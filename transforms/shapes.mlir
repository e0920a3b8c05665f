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
}

// Upstream's passes for these two steps would fold every op of every function.
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %kernels = transform.structured.match interface{LinalgOp} in %root
        : (!transform.any_op) -> !transform.any_op
    transform.structured.convert_to_loops %kernels
        : (!transform.any_op) -> !transform.any_op
    %views = transform.structured.match ops{["memref.subview"]} in %root
        : (!transform.any_op) -> !transform.any_op
    %functions = transform.get_parent_op %views {op_name = "func.func", deduplicate}
        : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %functions {
      transform.apply_patterns.memref.expand_strided_metadata
    } : !transform.any_op
    transform.yield
  }
}

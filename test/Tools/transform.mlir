// The stock transform interpreter runs the pipelines as the command line does.
// REQUIRES: plugin
// DEFINE: %{entry} =
// DEFINE: %{apply} = mlir-opt --load-dialect-plugin=%plugin --load-pass-plugin=%plugin %root/examples/gelu_ufunc.mlir \
// DEFINE:   --pass-pipeline='builtin.module(transform-preload-library{transform-library-paths=%s}, \
// DEFINE:                                   transform-interpreter{entry-point=%{entry}})'
// DEFINE: %{direct} = superopt-opt %root/examples/gelu_ufunc.mlir -o %t

module attributes {transform.with_named_sequence} {
  // REDEFINE: %{entry} = on_module
  // RUN: %{direct} --superopt='rtol=1e-3 atol=1e-3' && %{apply} | diff %t -
  transform.named_sequence @on_module(%module: !transform.any_op) {
    transform.apply_registered_pass "superopt" with options = {"rtol" = 1.0e-3, "atol" = 1.0e-3}
        to %module : (!transform.any_op) -> !transform.any_op
    transform.yield
  }

  // REDEFINE: %{entry} = on_functions
  // RUN: %{direct} --pass-pipeline='builtin.module(func.func(superopt))' && %{apply} | diff %t -
  transform.named_sequence @on_functions(%module: !transform.any_op) {
    %functions = transform.structured.match ops{["func.func"]} in %module : (!transform.any_op) -> !transform.any_op
    transform.apply_registered_pass "superopt" to %functions : (!transform.any_op) -> !transform.any_op
    transform.yield
  }

  // REDEFINE: %{entry} = to_llvm
  // RUN: %{direct} --superopt-to-llvm=target=x86-64-v3 && %{apply} | diff %t -
  transform.named_sequence @to_llvm(%module: !transform.any_op) {
    transform.apply_registered_pass "superopt-to-llvm" with options = {"target" = "x86-64-v3"}
        to %module : (!transform.any_op) -> !transform.any_op
    transform.yield
  }

  // REDEFINE: %{entry} = to_nvvm
  // RUN: %{direct} --superopt-to-nvvm && %{apply} | diff %t -
  transform.named_sequence @to_nvvm(%module: !transform.any_op) {
    transform.apply_registered_pass "superopt-to-nvvm" to %module : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

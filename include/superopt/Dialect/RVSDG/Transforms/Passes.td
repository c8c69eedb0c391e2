//===- Passes.td - Dialect/RVSDG/Transforms passes ------------------------===//

#ifndef SUPEROPT_DIALECT_RVSDG_TRANSFORMS_PASSES_TD
#define SUPEROPT_DIALECT_RVSDG_TRANSFORMS_PASSES_TD

include "mlir/Pass/PassBase.td"

def SuperoptInlinePass : Pass<"superopt-inline", "::mlir::ModuleOp"> {
  let summary = "Inlines calls, so that a callee is optimized inside its callers";
  let description = [{
    Replaces `func.call` ops with their callee's body, callees first. The
    callee's branches become `scf` ops on the way, so a call inside a `linalg`
    body is inlined too. Nothing is folded and no symbol is removed.

    A call stays if it is recursive or has attributes, or if its callee is
    large, is marked `no_inline`, has numerics of its own, or holds an op whose
    meaning could depend on the function around it. Such a callee is marked
    `superopt.called`, which keeps it strict.
  }];
  let options = [
    Option<"all", "all", "bool", "false",
           "Inline for a back end: whatever the attributes, and larger callees">
  ];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::scf::SCFDialect",
    "::mlir::ub::UBDialect"
  ];
}

#endif // SUPEROPT_DIALECT_RVSDG_TRANSFORMS_PASSES_TD

//===- Passes.td - Dialect/RVSDG/Transforms passes ------------------------===//

#ifndef SUPEROPT_DIALECT_RVSDG_TRANSFORMS_PASSES_TD
#define SUPEROPT_DIALECT_RVSDG_TRANSFORMS_PASSES_TD

include "superopt/Support/FunctionPass.td"
include "superopt/Support/PricingPass.td"

def SuperoptInlinePass : Pass<"superopt-inline"> {
  let summary = "Inlines calls, so that a callee is optimized inside its callers";
  let description = [{
    Replaces `func.call` ops with their callee's body, callees first. The
    callee's branches become `scf` ops on the way, so a call inside a `linalg`
    body is inlined too. Nothing is folded and no symbol is removed.

    A callee is worth its size if it is small, or if it is of moderate size and
    the call is its only one, is in a loop or passes a constant. A call stays
    if it is recursive or has attributes, or if its callee is marked
    `no_inline`, has numerics of its own, or holds an op whose meaning could
    depend on the function around it. A public callee of a call that stays is
    marked `superopt.called`, which keeps it strict.

    On any op but a `builtin.module` it does nothing, so that it can be part of
    a pipeline whose anchor is not yet known.
  }];
  let options = [
    Option<"all", "all", "bool", "false",
           "Inline for a back end: whatever the attributes, and larger or affine callees">
  ];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect", "::mlir::ub::UBDialect",
    "::mlir::vector::VectorDialect"
  ];
}

def SimplifyBranchesPass : FunctionPass<"rvsdg-simplify-branches"> {
  let summary = "Folds branches, or turns them into selects";
  let description = [{
    Replaces a gamma with one arm if its predicate is a constant or was already
    tested, and an output with its value if all arms give the same. A two-way
    gamma of a few cheap ops that cannot trap becomes `arith.select` ops.
  }];
  let options = pricingOptions;
}

def SimplifyLoopsPass : FunctionPass<"rvsdg-simplify-loops"> {
  let summary = "Finds carried values that never change or equal another";
  let description = [{
    Replaces the uses of such a value with its initial value or its twin.
    `rvsdg-prune` then removes it.
  }];
}

def PrunePass : FunctionPass<"rvsdg-prune"> {
  let summary = "Removes what no result or effect needs";
  let description = [{
    Removes dead ops, loads, branches, counted loops, outputs and carried
    values, also those that only feed one another. A theta stays, since it may
    not end. An op that is now known not to trap leaves the state chain.
  }];
}

def UnrollPass : FunctionPass<"rvsdg-unroll"> {
  let summary = "Unrolls short constant loops completely";
  let description = [{
    Replaces an `rvsdg.for` whose bounds and step are constants with a copy of
    its body for each trip. A body that holds a symbol or an unregistered op is
    not repeated.
  }];
  let options = [
    Option<"maxTrips", "max-trips", "unsigned", "8", "The most trips">,
    Option<"maxOps", "max-ops", "unsigned", "128",
           "The most ops that the copies may have together">
  ];
}

def ReduceStrengthPass : FunctionPass<"rvsdg-reduce-strength"> {
  let summary = "Turns products of a loop's counter into running sums";
  let description = [{
    Replaces `arith.muli` of the counter and an invariant with a carried value.
    Affine loops are left for affine analyses to read.
  }];
}

def FoldTensorsPass : FunctionPass<"rvsdg-fold-tensors"> {
  let summary = "Computes what depends only on constant tensors";
  let description = [{
    Folds elementwise ops, reductions, contractions, transposes and
    concatenations of `dense` and `dense_resource` constants. It leaves an op
    whose result is larger than its operands together, and one of more than
    2^16 elementwise steps, 2^22 moves or 2^25 terms.
  }];
}

def ForwardMemoryPass : FunctionPass<"rvsdg-forward-memory"> {
  let summary = "Removes loads whose value is known";
  let description = [{
    Follows the state chain, into branches and loops, and replaces a `memref`
    or `affine` load with the value last loaded from or stored to that element,
    unless something that may alias it was written since. Arguments may alias.
    An op that may trap is likewise replaced by an equal one before it, and
    elementwise ops that hand their values on in local buffers become one value.
  }];
}

#endif // SUPEROPT_DIALECT_RVSDG_TRANSFORMS_PASSES_TD

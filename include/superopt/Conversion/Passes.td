//===- Passes.td - Into and out of the dialects----------------------------===//

#ifndef SUPEROPT_CONVERSION_PASSES_TD
#define SUPEROPT_CONVERSION_PASSES_TD

include "superopt/Support/FunctionPass.td"

def ConvertToRVSDGPass : FunctionPass<"convert-to-rvsdg"> {
  let summary = "Turns control flow into regions and effects into state edges";
  let description = [{
    Wraps the function's body in an `rvsdg.lambda`. Branches become
    `rvsdg.gamma`, `scf.for` becomes `rvsdg.for`, and other loops become
    `rvsdg.theta`. An elementwise `linalg` op becomes the ops of its body,
    applied to whole tensors and views; on memrefs, between reads and a write.
    Any other op that has effects or may trap goes on the state chain, with
    its regions untouched.

    A function is left as it is if its ops cannot live in those regions, or if
    its blocks end in anything but `cf.br`, `cf.cond_br` and `func.return`.
  }];
  let options = [
    Option<"keepOriginal", "keep-original", "bool", "false",
           "Keep the body as written, to be restored if nothing is gained">
  ];
  let dependentDialects = [
    "::mlir::scf::SCFDialect", "::mlir::superopt::rvsdg::RVSDGDialect",
    "::mlir::ub::UBDialect"
  ];
}

def ConvertRVSDGToEqSatPass : FunctionPass<"convert-rvsdg-to-eqsat"> {
  let summary = "Turns pure values into e-classes";
  let description = [{
    Builds one `eqsat.graph` for the function. What the skeleton defines
    becomes a leaf, and what it uses becomes a root.

    Where the numerics allow it, the float ops that lead only to results are
    also copied into real classes. The function's `superopt.numerics` attribute
    overrides the options.
  }];
  let options = [
    Option<"fp", "fp", "std::string", [{""}], "strict (the default) or relaxed">,
    Option<"rtol", "rtol", "std::string", [{""}], "Relative error allowed">,
    Option<"atol", "atol", "std::string", [{""}], "Absolute error allowed">
  ];
  let dependentDialects = ["::mlir::superopt::eqsat::EqSatDialect"];
}

def EqSatExtractPass : FunctionPass<"eqsat-extract"> {
  let summary = "Replaces an e-graph with its cheapest forms";
  let description = [{
    Picks a node for each class by the target's costs, counting shared work
    once, and using only nodes that are available in the class's scope. Each op
    is placed as late as its uses allow, and then lifted out of the loops that
    it does not depend on. The source stays if nothing is cheaper.

    A relaxed root becomes a `superopt.candidates` op over a few forms that
    differ in structure.
  }];
  let options = [
    Option<"targetName", "target", "std::string", [{"generic"}],
           "The target whose costs to use">
  ];
  let dependentDialects = [
    "::mlir::math::MathDialect", "::mlir::superopt::SuperoptDialect",
    "::mlir::superopt::rvsdg::RVSDGDialect"
  ];
}

def ConvertRVSDGToSCFPass : FunctionPass<"convert-rvsdg-to-scf"> {
  let summary = "Returns to upstream dialects";
  let description = [{
    Regions become the `scf` ops that they came from. Elementwise ops on
    tensors become one `linalg.generic` for each tensor that must exist. A
    lambda that still has its original body is replaced with that.
  }];
  let dependentDialects = [
    "::mlir::linalg::LinalgDialect", "::mlir::scf::SCFDialect",
    "::mlir::tensor::TensorDialect"
  ];
}

#endif // SUPEROPT_CONVERSION_PASSES_TD

//===- Passes.td - Into and out of the dialects----------------------------===//

#ifndef SUPEROPT_CONVERSION_PASSES_TD
#define SUPEROPT_CONVERSION_PASSES_TD

include "superopt/Support/FunctionPass.td"
include "superopt/Support/PricingPass.td"

def ConvertToRVSDGPass : FunctionPass<"convert-to-rvsdg"> {
  let summary = "Turns control flow into regions and effects into state edges";
  let description = [{
    Wraps the function's body in an `rvsdg.lambda`. Branches become
    `rvsdg.gamma`, `scf.for` and `affine.for` become `rvsdg.for`, and other
    loops become `rvsdg.theta`. An elementwise `linalg` op becomes the ops of
    its body, applied to whole tensors and views; on memrefs, between reads and
    a write. Reductions and contractions of tensors become `rvsdg.reduce` and
    `rvsdg.contract`. Any other op that has effects or may trap goes on the
    state chain.

    The `cf` branches of a `func.func` are structured first. Where that is not
    possible or there are more than 512 blocks, and in the regions of parallel loops and of ops that are not
    modelled, each block gets a lambda of its own. Ops that cannot live in a
    lambda are left as they are.
  }];
  let options = [
    Option<"keepOriginal", "keep-original", "bool", "false",
           "Keep the body as written, to be restored if nothing is gained">,
    Option<"rulesFile", "rules", "std::string", [{""}],
           "A rule file, for the ops that it declares pure">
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
    Option<"atol", "atol", "std::string", [{""}], "Absolute error allowed">,
    Option<"again", "again", "bool", "false",
           "A later round: strict, and only for what changed since the last">
  ];
  let dependentDialects = ["::mlir::superopt::eqsat::EqSatDialect"];
}

def EqSatExtractPass : FunctionPass<"eqsat-extract"> {
  let summary = "Replaces an e-graph with its cheapest forms";
  let description = [{
    Picks a node for each class by the target's costs times how often it runs,
    counting shared work once, and using only nodes that are available in the class's scope. Each op
    is placed as late as its uses allow, and then lifted out of the loops that
    it does not depend on. The source stays if nothing is cheaper.

    A relaxed root becomes a `superopt.candidates` op over a few forms that
    differ in structure.

    With `extractor=exact`, the strict form and the first relaxed one are
    searched for within fixed counts, and the remark `ExactExtraction` says
    whether they were proved to be the cheapest.
  }];
  let options = pricingOptions # [
    Option<"extractor", "extractor", "std::string", [{"greedy"}],
           "'greedy', or 'exact' to search with the CBC solver">,
    Option<"stress", "stress", "Stress", "Stress::None",
           "For tests: choose by bad costs, and never keep the source",
           [{llvm::cl::values(clEnumValN(Stress::None, "none", "True costs"),
                              clEnumValN(Stress::Random, "random", "Random"),
                              clEnumValN(Stress::Worst, "worst", "Inverted"))}]>,
    Option<"seed", "seed", "unsigned", "0", "The seed of random costs">
  ];
  let dependentDialects = [
    "::mlir::math::MathDialect", "::mlir::superopt::SuperoptDialect",
    "::mlir::superopt::rvsdg::RVSDGDialect"
  ];
}

def EqSatExportPass : Pass<"eqsat-export", "::mlir::ModuleOp"> {
  let summary = "Prints the e-graphs for other tools";
  let description = [{
    Writes all `eqsat.graph` ops to standard output as one graph, in the JSON
    format of extraction-gym or for Graphviz. A node costs what the target takes
    to run it once. Of a root that has a relaxed class, that is the root. The IR
    does not change.
  }];
  let options = pricingOptions # [
    Option<"format", "format", "std::string", [{"json"}], "'json' or 'dot'">
  ];
}

def ConvertRVSDGToSCFPass : FunctionPass<"convert-rvsdg-to-scf"> {
  let summary = "Returns to upstream dialects";
  let description = [{
    Regions become the `scf` or `affine` ops that they came from. Elementwise ops on
    tensors become one `linalg.generic` for each tensor that must exist, and
    contractions become named ops. A lambda that still has its original body is
    replaced with that.
  }];
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::linalg::LinalgDialect",
    "::mlir::scf::SCFDialect", "::mlir::tensor::TensorDialect"
  ];
}

#endif // SUPEROPT_CONVERSION_PASSES_TD

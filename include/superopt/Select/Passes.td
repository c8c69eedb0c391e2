//===- Passes.td - Select passes ------------------------------------------===//

#ifndef SUPEROPT_SELECT_PASSES_TD
#define SUPEROPT_SELECT_PASSES_TD

include "superopt/Support/FunctionPass.td"
include "superopt/Support/PricingPass.td"

def ApproximatePass : FunctionPass<"superopt-approximate"> {
  let summary = "Spends the accuracy budget on cheaper implementations";
  let description = [{
    For each `superopt.candidates` op that has a budget, starts from its most
    promising forms, has approximations fitted to the range of each function or
    one-variable subexpression and to its effect on the result, and repeatedly
    takes the one that saves the most cost per unit of error, as long as the form
    still passes validation and is slower than its memory traffic. What comes of
    it joins the op's relaxed forms; the others stay as they are.

    ```mlir
    %0 = math.exp2 %x : f32
    %r = superopt.candidates source %0 strict %0 relaxed [%0] rtol 1.0e-03 : f32
    ```

    becomes, for an NVIDIA target:

    ```mlir
    %0 = math.exp2 %x : f32
    %1 = superopt.approx "ex2.approx.f32"(%x) : f32
    %r = superopt.candidates source %0 strict %0 relaxed [%0, %1]
        rtol 1.0e-03 : f32
    ```
  }];
  let options = pricingOptions # [
    Option<"hostScalars", "host-scalars", "bool", "false",
           "With a GPU target, ops that are not on tensors run on the host">,
    Option<"hostEstimates", "host-estimates", "bool", "false",
           "Use x86's estimates, which only superopt's back end vectorizes">,
    Option<"builtin", "builtin", "bool", "true",
           "Use the built-in approximations">,
    Option<"rulesFile", "rules", "std::string", "",
           "A rule file whose approx rules are tried too">,
    Option<"evidence", "evidence", "std::string", [{"sampled"}],
           "The weakest evidence to accept: 'sampled' or 'proved'">
  ];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::math::MathDialect",
    "::mlir::superopt::SuperoptDialect", "::mlir::superopt::rvsdg::RVSDGDialect"
  ];
}

def NarrowProductsPass : FunctionPass<"superopt-narrow-products"> {
  let summary = "Offers f32 products to tensor cores, within the budget";
  let description = [{
    For a GPU from sm_80 on, adds to each `superopt.candidates` op that has a
    budget copies of its forms whose large f32 contractions may run as TF32, or
    as three or six products of bf16 parts: the first of these that passes
    validation. Only superopt's own back end acts on the attribute.

    ```mlir
    %p = rvsdg.contract %a by ..., %b by ... {superopt.precision = "bf16x3"}
    ```
  }];
  let options = pricingOptions;
}

def SelectPass : FunctionPass<"superopt-select"> {
  let summary = "Keeps the cheapest valid form of each result";
  let description = [{
    Replaces each `superopt.candidates` op with the cheapest of its forms that
    passes validation against the source, at worst the strict one. If a relaxed
    form wins, the function's `superopt.accuracy` attribute records the
    evidence, the error found and the share of the allowance that it takes.
    Remarks of the category `superopt` say what was chosen and refused.

    The forms of a summed result are priced as the kernels that they would fuse
    into. Where one such result feeds another, both are parts of a whole: each
    is chosen on its own, and then the whole is validated.

    ```mlir
    %0 = math.sqrt %x : f32
    %1 = arith.divf %one, %0 : f32
    %2 = math.rsqrt %x : f32
    %r = superopt.candidates source %1 strict %1 relaxed [%2] : f32
    ```

    becomes:

    ```mlir
    %r = math.rsqrt %x : f32
    ```
  }];
  let options = pricingOptions # [
    Option<"hostScalars", "host-scalars", "bool", "false",
           "With a GPU target, ops that are not on tensors run on the host">,
    Option<"evidence", "evidence", "std::string", [{"sampled"}],
           "The weakest evidence to accept: 'sampled' or 'proved'">,
    Option<"rank", "rank", "unsigned", "0",
           "How many cheaper valid forms of each result to pass over">
  ];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::func::FuncDialect",
    "::mlir::linalg::LinalgDialect", "::mlir::math::MathDialect",
    "::mlir::superopt::SuperoptDialect", "::mlir::tensor::TensorDialect",
    "::mlir::superopt::rvsdg::RVSDGDialect"
  ];
}

#endif // SUPEROPT_SELECT_PASSES_TD

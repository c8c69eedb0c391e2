//===- Passes.td - Dialect/EqSat/Transforms passes ------------------------===//

#ifndef SUPEROPT_DIALECT_EQSAT_TRANSFORMS_PASSES_TD
#define SUPEROPT_DIALECT_EQSAT_TRANSFORMS_PASSES_TD

include "superopt/Support/FunctionPass.td"

def SaturatePass : FunctionPass<"eqsat-saturate"> {
  let summary = "Adds equal forms to the e-graphs of a function";
  let description = [{
    Applies rules, folds constants, infers known bits and ranges, adds normal
    forms of sums and products, moves views and reorders contractions, until
    nothing changes or a limit is reached. The limits are counts, so the output
    is the same on every machine.

    ```mlir
    %0 = eqsat.class f32 {
      eqsat.node "arith.divf"(%x, %two)
    }
    ```

    becomes

    ```mlir
    %0 = eqsat.class f32 {
      eqsat.node "arith.divf"(%x, %two)
      eqsat.node "arith.mulf"(%x, %half) by ["div-constant"]
    }
    ```

    The nodes of the input come first in their class, and a new node has the
    location of the node that it was derived from. A class that is found to be
    constant keeps only its constant. The names of the user's rules that changed
    a graph go in its attribute `assumed`. An analysis remark of the category
    `superopt` gives the graph's size and the reason for stopping, and a missed
    remark names each rule that lacked only a flag, a range or `fp=relaxed`.
  }];
  let dependentDialects = ["arith::ArithDialect", "math::MathDialect"];
  let options = [
    Option<"rulesFile", "rules", "std::string", /*default=*/"",
           "A file of further rewrite rules">,
    Option<"trustRules", "trust-rules", "bool", /*default=*/"true",
           "Use the rules of that file; else warn that they are left out">,
    Option<"dialectOps", "dialect-ops", "bool", /*default=*/"true",
           "Use a dialect's rules even if they create ops outside arith and math">,
    Option<"builtinRules", "builtin-rules", "bool", /*default=*/"true",
           "Use the built-in rules">,
    Option<"reportMisses", "report-misses", "bool", /*default=*/"true",
           "Emit the remarks on rules that almost fired">,
    Option<"maxIterations", "max-iterations", "unsigned", /*default=*/"24",
           "The most rounds of matching">,
    Option<"maxNodes", "max-nodes", "unsigned", /*default=*/"0",
           "The size at which a graph stops growing (0: by the input's size)">,
    Option<"maxMatches", "max-matches", "unsigned", /*default=*/"0",
           "The matches in one round beyond which a rule backs off "
           "(0: by the input's size)">,
  ];
}

#endif // SUPEROPT_DIALECT_EQSAT_TRANSFORMS_PASSES_TD

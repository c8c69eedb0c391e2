//===- Passes.td - Tuning records -----------------------------------------===//

#ifndef SUPEROPT_DATABASE_PASSES_TD
#define SUPEROPT_DATABASE_PASSES_TD

include "mlir/Pass/PassBase.td"

def SuperoptLoadPlans : Pass<"superopt-load-plans"> {
  let summary = "Gives each function what a tuning database knows about it";
  let description = [{
    A public function without a `superopt.plan` gets one. It has the form and the
    fusion of the function's winner, if there is one, and the winning schedule of
    every kernel that was tuned for this target and these numerics. Among several
    winners, the last one on `device` counts, and else the last.

    ```mlir
    func.func @f(...) attributes {superopt.plan = {form = 1, fusion = "full",
        schedules = {"8f0c..." = "map{threads=512,unroll=2,width=4}"}}}
    ```
  }];
  let options = [
    Option<"path", "db", "std::string", "", "The tuning database">,
    Option<"targetName", "target", "std::string", "\"cpu\"",
           "The machine that runs the kernels">,
    Option<"device", "device", "std::string", "",
           "The device whose winners go first">,
    Option<"fp", "fp", "std::string", "", "strict or relaxed">,
    Option<"rtol", "rtol", "std::string", "", "Relative error allowed">,
    Option<"atol", "atol", "std::string", "", "Absolute error allowed">,
    Option<"evidence", "evidence", "std::string", "", "sampled or proved">,
    Option<"formOnly", "form-only", "bool", "false",
           "Leave out what only our own back end reads">
  ];
}

#endif // SUPEROPT_DATABASE_PASSES_TD

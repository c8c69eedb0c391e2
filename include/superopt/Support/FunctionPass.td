//===- FunctionPass.td - Passes that work on one function at a time -------===//

#ifndef SUPEROPT_SUPPORT_FUNCTIONPASS_TD
#define SUPEROPT_SUPPORT_FUNCTIONPASS_TD

include "mlir/Pass/PassBase.td"

class FunctionPass<string name>
    : PassBase<name, "::mlir::superopt::FunctionPass">;

#endif // SUPEROPT_SUPPORT_FUNCTIONPASS_TD

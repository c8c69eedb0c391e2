//===- Passes.td - Select passes ------------------------------------------===//

#ifndef SUPEROPT_SELECT_PASSES_TD
#define SUPEROPT_SELECT_PASSES_TD

include "mlir/Pass/PassBase.td"

#endif // SUPEROPT_SELECT_PASSES_TD

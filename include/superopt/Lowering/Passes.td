//===- Passes.td - Lowering passes ----------------------------------------===//

#ifndef SUPEROPT_LOWERING_PASSES_TD
#define SUPEROPT_LOWERING_PASSES_TD

include "mlir/Pass/PassBase.td"

#endif // SUPEROPT_LOWERING_PASSES_TD

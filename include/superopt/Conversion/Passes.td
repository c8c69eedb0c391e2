//===- Passes.td - Conversion passes --------------------------------------===//

#ifndef SUPEROPT_CONVERSION_PASSES_TD
#define SUPEROPT_CONVERSION_PASSES_TD

include "mlir/Pass/PassBase.td"

#endif // SUPEROPT_CONVERSION_PASSES_TD

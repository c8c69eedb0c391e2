//===- Passes.td - Dialect/EqSat/Transforms passes ------------------------===//

#ifndef SUPEROPT_DIALECT_EQSAT_TRANSFORMS_PASSES_TD
#define SUPEROPT_DIALECT_EQSAT_TRANSFORMS_PASSES_TD

include "mlir/Pass/PassBase.td"

#endif // SUPEROPT_DIALECT_EQSAT_TRANSFORMS_PASSES_TD

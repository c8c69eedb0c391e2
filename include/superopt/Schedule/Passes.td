//===- Passes.td - Schedule passes ----------------------------------------===//

#ifndef SUPEROPT_SCHEDULE_PASSES_TD
#define SUPEROPT_SCHEDULE_PASSES_TD

include "mlir/Pass/PassBase.td"

#endif // SUPEROPT_SCHEDULE_PASSES_TD

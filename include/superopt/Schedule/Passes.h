//===- Passes.h - Schedule passes -----------------------------------------===//

#ifndef SUPEROPT_SCHEDULE_PASSES_H
#define SUPEROPT_SCHEDULE_PASSES_H

#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Pass/Pass.h"

namespace mlir::superopt {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "superopt/Schedule/Passes.h.inc"

} // namespace mlir::superopt

#endif // SUPEROPT_SCHEDULE_PASSES_H

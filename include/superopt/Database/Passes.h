//===- Passes.h - Tuning records ------------------------------------------===//

#ifndef SUPEROPT_DATABASE_PASSES_H
#define SUPEROPT_DATABASE_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::superopt {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "superopt/Database/Passes.h.inc"

} // namespace mlir::superopt

#endif // SUPEROPT_DATABASE_PASSES_H

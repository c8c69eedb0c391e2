//===- Passes.h - Lowering passes -----------------------------------------===//

#ifndef SUPEROPT_LOWERING_PASSES_H
#define SUPEROPT_LOWERING_PASSES_H

#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Pass/Pass.h"

namespace mlir::superopt {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "superopt/Lowering/Passes.h.inc"

} // namespace mlir::superopt

#endif // SUPEROPT_LOWERING_PASSES_H

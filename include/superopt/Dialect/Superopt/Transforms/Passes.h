//===- Passes.h - Dialect/Superopt/Transforms passes ----------------------===//

#ifndef SUPEROPT_DIALECT_SUPEROPT_TRANSFORMS_PASSES_H
#define SUPEROPT_DIALECT_SUPEROPT_TRANSFORMS_PASSES_H

#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Pass/Pass.h"

namespace mlir::superopt {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "superopt/Dialect/Superopt/Transforms/Passes.h.inc"

} // namespace mlir::superopt

#endif // SUPEROPT_DIALECT_SUPEROPT_TRANSFORMS_PASSES_H

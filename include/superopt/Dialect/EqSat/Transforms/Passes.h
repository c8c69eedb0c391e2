//===- Passes.h - Dialect/EqSat/Transforms passes -------------------------===//

#ifndef SUPEROPT_DIALECT_EQSAT_TRANSFORMS_PASSES_H
#define SUPEROPT_DIALECT_EQSAT_TRANSFORMS_PASSES_H

#include "superopt/Support/FunctionPass.h"

namespace mlir::superopt::eqsat {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "superopt/Dialect/EqSat/Transforms/Passes.h.inc"

} // namespace mlir::superopt::eqsat

#endif // SUPEROPT_DIALECT_EQSAT_TRANSFORMS_PASSES_H

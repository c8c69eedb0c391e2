//===- Passes.h - Dialect/RVSDG/Transforms passes -------------------------===//

#ifndef SUPEROPT_DIALECT_RVSDG_TRANSFORMS_PASSES_H
#define SUPEROPT_DIALECT_RVSDG_TRANSFORMS_PASSES_H

#include "superopt/Support/FunctionPass.h"

namespace mlir::superopt::rvsdg {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "superopt/Dialect/RVSDG/Transforms/Passes.h.inc"

} // namespace mlir::superopt::rvsdg

#endif // SUPEROPT_DIALECT_RVSDG_TRANSFORMS_PASSES_H

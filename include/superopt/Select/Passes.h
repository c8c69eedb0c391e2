//===- Passes.h - Select passes -------------------------------------------===//

#ifndef SUPEROPT_SELECT_PASSES_H
#define SUPEROPT_SELECT_PASSES_H

#include "superopt/Support/FunctionPass.h"

namespace mlir::superopt {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "superopt/Select/Passes.h.inc"

} // namespace mlir::superopt

#endif // SUPEROPT_SELECT_PASSES_H

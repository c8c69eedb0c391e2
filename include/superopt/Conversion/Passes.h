//===- Passes.h - Conversion passes ---------------------------------------===//

#ifndef SUPEROPT_CONVERSION_PASSES_H
#define SUPEROPT_CONVERSION_PASSES_H

#include "superopt/Support/FunctionPass.h"

namespace mlir::superopt {

/// Costs for testing: every choice of nodes must give a right program.
enum class Stress { None, Random, Worst };

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "superopt/Conversion/Passes.h.inc"

} // namespace mlir::superopt

#endif // SUPEROPT_CONVERSION_PASSES_H

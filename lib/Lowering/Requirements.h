//===- Requirements.h - From failed checks to statuses --------------------===//

#ifndef SUPEROPT_LIB_LOWERING_REQUIREMENTS_H
#define SUPEROPT_LIB_LOWERING_REQUIREMENTS_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::superopt {

/// Turns each `superopt.require` into a branch to a return, and makes callers
/// hand a failure on to the entry. It expects unstructured control flow.
void lowerRequirements(ModuleOp module);

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_LOWERING_REQUIREMENTS_H

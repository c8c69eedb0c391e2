//===- Destinations.h - Computing tensors where they are needed -----------===//

#ifndef SUPEROPT_LIB_SCHEDULE_DESTINATIONS_H
#define SUPEROPT_LIB_SCHEDULE_DESTINATIONS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::superopt {

/// Chooses destinations that save a copy: the caller's buffers, what a loop
/// carries, and the parts of a concatenation or a padded tensor. One-Shot
/// Bufferize still allocates where one would overwrite what is needed later.
void aimAtDestinations(func::FuncOp function);

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_SCHEDULE_DESTINATIONS_H

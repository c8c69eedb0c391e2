//===- Motion.h - Remarks on ops that changed their region ----------------===//

#ifndef SUPEROPT_LIB_CONVERSION_EQSATTORVSDG_MOTION_H
#define SUPEROPT_LIB_CONVERSION_EQSATTORVSDG_MOTION_H

#include "Scopes.h"

namespace mlir::superopt {

/// Compares the ops of `lambda` that are newer than `skeleton` with the source
/// ops of their name and location, and remarks on those that left a loop
/// ("Hoisted"), left an arm ("MergedArms") or entered one ("Sunk").
void reportMotion(rvsdg::LambdaOp lambda, const Skeleton &skeleton);

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_CONVERSION_EQSATTORVSDG_MOTION_H

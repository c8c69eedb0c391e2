//===- Retype.h - Forms that compute in f32 -------------------------------===//

#ifndef SUPEROPT_LIB_SELECT_RETYPE_H
#define SUPEROPT_LIB_SELECT_RETYPE_H

#include "superopt/Numerics/FloatRange.h"

#include "mlir/IR/Builders.h"

namespace mlir::superopt {

/// A copy of `form` that computes in f32 between its inputs and its result, or
/// null if it does already, or a value of an f64 form could overflow there.
Value computeInF32(OpBuilder &builder, Value form,
                   numerics::FloatRanges &ranges);

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_SELECT_RETYPE_H

//===- TightRange.h - Ranges that know an input is one value --------------===//

#ifndef SUPEROPT_NUMERICS_TIGHTRANGE_H
#define SUPEROPT_NUMERICS_TIGHTRANGE_H

#include "superopt/Numerics/FloatRange.h"

namespace mlir::superopt::numerics {

/// The range of `value`, narrowed by splitting the ranges of its inputs. That
/// gains where one input is used twice, as in `x - x * x`.
FloatRange getTightRange(Value value, FloatRanges &ranges);

} // namespace mlir::superopt::numerics

#endif // SUPEROPT_NUMERICS_TIGHTRANGE_H

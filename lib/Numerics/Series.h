//===- Series.h - Enclosures of functions and their derivatives -----------===//

#ifndef SUPEROPT_LIB_NUMERICS_SERIES_H
#define SUPEROPT_LIB_NUMERICS_SERIES_H

#include "Interval.h"
#include "superopt/Numerics/Program.h"

namespace mlir::superopt::numerics {

/// The values on `x` of a function of one variable. A failure where it is not
/// defined or not finite on all of `x`.
Interval encloseFunction(Opcode opcode, Interval x);

/// The first `count` coefficients of f(x + scale * u) as a series in u, for
/// every point of `x`. Those that do not exist there are failures.
SmallVector<Interval, 12> expandFunction(Opcode opcode, Interval x,
                                         double scale, unsigned count);

} // namespace mlir::superopt::numerics

#endif // SUPEROPT_LIB_NUMERICS_SERIES_H

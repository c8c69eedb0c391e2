//===- Guards.h - Code that relies on its rounding errors -----------------===//

#ifndef SUPEROPT_LIB_CONVERSION_RVSDGTOEQSAT_GUARDS_H
#define SUPEROPT_LIB_CONVERSION_RVSDGTOEQSAT_GUARDS_H

#include "superopt/Numerics/FloatRange.h"

namespace mlir::superopt {

/// Whether `op` has a purpose only because floats round: it takes a value that
/// may be large off again, as in `(x + c) - c`, or it gives the error of a sum
/// or a product, as in `((a + b) - a) - b`. Over the reals such an op is
/// trivial, so validation would welcome its loss.
bool reliesOnRounding(Operation *op, numerics::FloatRanges &ranges);

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_CONVERSION_RVSDGTOEQSAT_GUARDS_H

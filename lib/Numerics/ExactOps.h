//===- ExactOps.h - The ops that are specified to the bit -----------------===//

#ifndef SUPEROPT_LIB_NUMERICS_EXACTOPS_H
#define SUPEROPT_LIB_NUMERICS_EXACTOPS_H

#include "superopt/Numerics/Program.h"

namespace mlir::superopt::numerics {

/// Applies `step` to `size` lanes of `operands`, the first of which has the
/// type `from`. Where the op gives poison, the result is arbitrary.
void applyExactly(const Step &step, Scalar from, const Cell *const *operands,
                  Cell *result, unsigned size);

} // namespace mlir::superopt::numerics

#endif // SUPEROPT_LIB_NUMERICS_EXACTOPS_H

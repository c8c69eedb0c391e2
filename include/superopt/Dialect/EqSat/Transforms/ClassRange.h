//===- ClassRange.h - The written form of a real class's range ------------===//

#ifndef SUPEROPT_DIALECT_EQSAT_TRANSFORMS_CLASSRANGE_H
#define SUPEROPT_DIALECT_EQSAT_TRANSFORMS_CLASSRANGE_H

#include "superopt/Dialect/EqSat/IR/EqSat.h"
#include "superopt/Numerics/FloatRange.h"

namespace mlir::superopt::eqsat {

inline numerics::FloatRange getClassRange(ClassOp op) {
  std::optional<ArrayRef<double>> ends = op.getRange();
  return ends ? numerics::FloatRange{(*ends)[0], (*ends)[1], ends->size() > 2}
              : numerics::FloatRange();
}

inline void setClassRange(ClassOp op, const numerics::FloatRange &range) {
  const double ends[] = {range.lo, range.hi, NAN};
  if (range.hasNumbers() && range != numerics::FloatRange())
    op.setRange(ArrayRef(ends).drop_back(!range.mayBeNaN));
}

} // namespace mlir::superopt::eqsat

#endif // SUPEROPT_DIALECT_EQSAT_TRANSFORMS_CLASSRANGE_H

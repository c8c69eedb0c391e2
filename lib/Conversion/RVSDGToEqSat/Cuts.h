//===- Cuts.h - Where a long summed computation is split ------------------===//

#ifndef SUPEROPT_LIB_CONVERSION_RVSDGTOEQSAT_CUTS_H
#define SUPEROPT_LIB_CONVERSION_RVSDGTOEQSAT_CUTS_H

#include "superopt/Dialect/RVSDG/IR/RVSDG.h"

namespace mlir::superopt {

/// The ops of `islands` at which one part ends and others begin. A part is
/// searched and approximated on its own, in a time that does not grow with the
/// program, and a form that fails takes only its part back.
DenseSet<Operation *> findCuts(rvsdg::LambdaOp lambda,
                               const DenseSet<Operation *> &islands);

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_CONVERSION_RVSDGTOEQSAT_CUTS_H

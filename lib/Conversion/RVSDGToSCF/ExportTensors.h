//===- ExportTensors.h - Tensor values as linalg ops ----------------------===//

#ifndef SUPEROPT_LIB_CONVERSION_RVSDGTOSCF_EXPORTTENSORS_H
#define SUPEROPT_LIB_CONVERSION_RVSDGTOSCF_EXPORTTENSORS_H

#include "superopt/Dialect/RVSDG/IR/RVSDG.h"

namespace mlir::superopt {

/// Replaces the views, reductions and contractions of `lambda` with upstream
/// ops. If its elementwise ops on tensors came from `linalg`, they fuse into
/// generics.
void exportValues(rvsdg::LambdaOp lambda);

/// Replaces its reads and writes too.
LogicalResult exportTensors(rvsdg::LambdaOp lambda);

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_CONVERSION_RVSDGTOSCF_EXPORTTENSORS_H

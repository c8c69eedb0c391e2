//===- Islands.h - Which float values may be relaxed ----------------------===//

#ifndef SUPEROPT_LIB_CONVERSION_RVSDGTOEQSAT_ISLANDS_H
#define SUPEROPT_LIB_CONVERSION_RVSDGTOEQSAT_ISLANDS_H

#include "superopt/Dialect/RVSDG/IR/RVSDG.h"
#include "superopt/Numerics/Policy.h"

namespace mlir::superopt {

/// Whether `op` stands for a function of real numbers.
bool hasRealMeaning(Operation *op);

/// Whether validation looks through `op` wherever it stands.
bool isEvaluable(Operation *op);

/// The ops of each unit that need not keep their bits.
using Islands = DenseMap<Operation *, DenseSet<Operation *>>;

/// Finds those of a function's `lambda`, and of the bodies of its elementwise
/// `linalg` ops. Each leads only to results, by ways that validation can
/// follow: never to a decision, a loop or a callee with a body.
Islands findIslands(rvsdg::LambdaOp lambda, const Policy &policy);

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_CONVERSION_RVSDGTOEQSAT_ISLANDS_H

//===- Exhaustive.h - Checks a program on every input ---------------------===//

#ifndef SUPEROPT_EXECUTION_EXHAUSTIVE_H
#define SUPEROPT_EXECUTION_EXHAUSTIVE_H

#include "superopt/Execution/Program.h"

namespace mlir::superopt {

/// Runs an elementwise function of one float of at most 32 bits, on its target,
/// on every value in its range, and judges the results. It stops at a failure.
llvm::Expected<Verdict> checkExhaustively(const Program &program,
                                          unsigned threads);

} // namespace mlir::superopt

#endif // SUPEROPT_EXECUTION_EXHAUSTIVE_H

//===- Pareto.h - Time against error over a ladder of budgets -------------===//

#ifndef SUPEROPT_LIB_TOOLS_PARETO_H
#define SUPEROPT_LIB_TOOLS_PARETO_H

#include "RunOptions.h"

namespace mlir::superopt {

/// What was measured under one setting.
struct Rung {
  /// Such as "fp=strict".
  std::string setting;
  std::string evidence;
  double microseconds;
  /// The least budget on the ladder's line that the outputs keep.
  double error;
  /// Whether they keep their own setting.
  bool passed;
  /// Whether no other rung is both faster and as accurate.
  bool isOptimal = true;
};

/// `superopt-run --pareto`.
llvm::Error runPareto(const llvm::MemoryBuffer &source,
                      const RunOptions &options, SuperoptThreadPool *pool);

/// Both plot time over the logarithm of error. Rung `i` is the `i`th letter.
void plotAsText(ArrayRef<Rung> rungs, raw_ostream &os);
void plotAsSVG(ArrayRef<Rung> rungs, raw_ostream &os);

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_TOOLS_PARETO_H

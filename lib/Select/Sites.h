//===- Sites.h - The places of a form where a fit can stand ---------------===//

#ifndef SUPEROPT_LIB_SELECT_SITES_H
#define SUPEROPT_LIB_SELECT_SITES_H

#include "mlir/IR/Operation.h"

namespace mlir::superopt {

/// Whether `op` costs more than a few sums: a function, a root or a division.
bool isHeavy(Operation *op);

/// A value that is a function of one other value, and of constants.
struct Site {
  /// The ops between the two. The last computes the value.
  SmallVector<Operation *> ops;
  Value variable;
};

/// The sites among `ops`, the relaxable ops of `form`, that hold a heavy op and
/// cannot grow towards the result. A variable is an input, a value of several
/// inputs, or the result of a heavy op.
std::vector<Site> findSites(Value form, ArrayRef<Operation *> ops);

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_SELECT_SITES_H

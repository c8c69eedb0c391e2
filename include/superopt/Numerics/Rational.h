//===- Rational.h - Exact real constants ----------------------------------===//

#ifndef SUPEROPT_NUMERICS_RATIONAL_H
#define SUPEROPT_NUMERICS_RATIONAL_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/APFloat.h"

namespace mlir::superopt {

/// Rounds the text of an `eqsat.rational` to the nearest float, ties to even.
APFloat roundRational(StringRef text, const llvm::fltSemantics &format);

} // namespace mlir::superopt

#endif // SUPEROPT_NUMERICS_RATIONAL_H

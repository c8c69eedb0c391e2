//===- Clamps.h - Keeps quotients from becoming inf / inf -----------------===//

#ifndef SUPEROPT_LIB_CONVERSION_EQSATTORVSDG_CLAMPS_H
#define SUPEROPT_LIB_CONVERSION_EQSATTORVSDG_CLAMPS_H

#include "mlir/IR/Operation.h"

namespace mlir::superopt {

/// A quotient such as `n / (n + 2)` has settled on its limit long before its
/// two sides overflow. Clamps the one value that such a quotient among `ops`
/// depends on, between those two points. `ops` need not keep their bits.
void clampSaturatingQuotients(ArrayRef<Operation *> ops);

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_CONVERSION_EQSATTORVSDG_CLAMPS_H

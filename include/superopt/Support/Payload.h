//===- Payload.h - What the body of a linalg op reads ---------------------===//

#ifndef SUPEROPT_SUPPORT_PAYLOAD_H
#define SUPEROPT_SUPPORT_PAYLOAD_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::superopt {

/// Whether the body of `op` uses the elements of `operand`. Upstream's
/// `payloadUsesValueFromOperand` denies that of any `linalg.map`'s output,
/// although the body can read it, and upstream's lowerings let it.
inline bool isReadByBody(linalg::LinalgOp op, OpOperand &operand) {
  return !op.getMatchingBlockArgument(&operand).use_empty();
}

} // namespace mlir::superopt

#endif // SUPEROPT_SUPPORT_PAYLOAD_H

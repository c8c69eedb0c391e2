//===- TargetPass.h - Passes that compile for one machine -----------------===//

#ifndef SUPEROPT_SUPPORT_TARGETPASS_H
#define SUPEROPT_SUPPORT_TARGETPASS_H

#include "superopt/Target/Target.h"

namespace mlir::superopt {

/// Gives `target` to a pass whose generated base has the option `targetName`.
template <typename GeneratedBase>
class TargetPass : public GeneratedBase {
public:
  using GeneratedBase::GeneratedBase;

protected:
  LogicalResult initialize(MLIRContext *context) override {
    FailureOr<Target> found = Target::get(
        this->targetName, [&] { return emitError(UnknownLoc::get(context)); });
    if (failed(found))
      return failure();
    target = *found;
    return success();
  }

  Target target;
};

} // namespace mlir::superopt

#endif // SUPEROPT_SUPPORT_TARGETPASS_H

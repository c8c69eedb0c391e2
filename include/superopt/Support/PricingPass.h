//===- PricingPass.h - Passes that weigh the costs of ops -----------------===//

#ifndef SUPEROPT_SUPPORT_PRICINGPASS_H
#define SUPEROPT_SUPPORT_PRICINGPASS_H

#include "superopt/Target/Target.h"

namespace mlir::superopt {

/// Gives `target` to a pass whose generated base has `pricingOptions`.
template <typename GeneratedBase>
class PricingPass : public GeneratedBase {
public:
  using GeneratedBase::GeneratedBase;

protected:
  LogicalResult initialize(MLIRContext *context) override {
    FailureOr<Target> found = Target::get(
        this->targetName, [&] { return emitError(UnknownLoc::get(context)); });
    if (failed(found))
      return failure();
    target = *found;
    return this->costsFile.empty() ? success()
                                   : target.loadCosts(this->costsFile, context);
  }

  Target target;
};

} // namespace mlir::superopt

#endif // SUPEROPT_SUPPORT_PRICINGPASS_H

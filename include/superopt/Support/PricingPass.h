//===- PricingPass.h - Passes that weigh the costs of ops -----------------===//

#ifndef SUPEROPT_SUPPORT_PRICINGPASS_H
#define SUPEROPT_SUPPORT_PRICINGPASS_H

#include "superopt/Support/TargetPass.h"

namespace mlir::superopt {

/// Adds the costs file to the target of a pass that has `pricingOptions`.
template <typename GeneratedBase>
class PricingPass : public TargetPass<GeneratedBase> {
public:
  using TargetPass<GeneratedBase>::TargetPass;

protected:
  LogicalResult initialize(MLIRContext *context) override {
    if (failed(TargetPass<GeneratedBase>::initialize(context)))
      return failure();
    return this->costsFile.empty()
               ? success()
               : this->target.loadCosts(this->costsFile, context);
  }
};

} // namespace mlir::superopt

#endif // SUPEROPT_SUPPORT_PRICINGPASS_H

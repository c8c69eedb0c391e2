//===- PricingPass.td - Passes that weigh the costs of ops ----------------===//

#ifndef SUPEROPT_SUPPORT_PRICINGPASS_TD
#define SUPEROPT_SUPPORT_PRICINGPASS_TD

include "mlir/Pass/PassBase.td"

// The options that `PricingPass` reads.
defvar pricingOptions = [
  Option<"targetName", "target", "std::string", [{"generic"}],
         "The machine whose costs and instructions count">,
  Option<"costsFile", "costs", "std::string", [{""}],
         "A file of costs that go before the target's">
];

#endif // SUPEROPT_SUPPORT_PRICINGPASS_TD

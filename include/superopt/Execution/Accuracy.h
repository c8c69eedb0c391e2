//===- Accuracy.h - How far a function is from its source -----------------===//

#ifndef SUPEROPT_EXECUTION_ACCURACY_H
#define SUPEROPT_EXECUTION_ACCURACY_H

#include "mlir/Support/LLVM.h"
#include "llvm/Support/JSON.h"

namespace mlir {
class Operation;
} // namespace mlir

namespace mlir::superopt {

struct Accuracy {
  std::string evidence = "exact";
  /// The user's unverified rules that the evidence rests on.
  std::vector<std::string> assumed;
  /// The error found, and the share of the allowance that it takes.
  std::optional<double> error, spent;

  /// What the optimizer recorded on `function`.
  static Accuracy getFrom(Operation *function);

  void print(raw_ostream &os) const;
  llvm::json::Object toJSON() const;
  static Accuracy fromJSON(const llvm::json::Object &object);
};

} // namespace mlir::superopt

#endif // SUPEROPT_EXECUTION_ACCURACY_H

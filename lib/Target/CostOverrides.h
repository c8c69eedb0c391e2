//===- CostOverrides.h - The costs in a user's file -----------------------===//

#ifndef SUPEROPT_LIB_TARGET_COSTOVERRIDES_H
#define SUPEROPT_LIB_TARGET_COSTOVERRIDES_H

#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/Types.h"
#include "llvm/ADT/StringMap.h"

#include <memory>

namespace mlir::superopt {

/// Sums of much greater costs would lose the ordinary ones to rounding.
constexpr double maxCost = 1e9;

/// After the line `superopt-costs 1`, each line is `OP [ELEMENT-TYPE] COST`.
class CostOverrides {
public:
  /// Null after an error.
  static std::unique_ptr<CostOverrides> load(StringRef path,
                                             MLIRContext *context);

  /// A line that names the type goes before one that does not.
  std::optional<double> lookup(StringRef name, Type elementType) const;

private:
  /// Starts an error at a word of the line.
  using EmitError = function_ref<InFlightDiagnostic(StringRef word)>;
  LogicalResult addLine(ArrayRef<StringRef> words, MLIRContext *context,
                        EmitError emitError);

  /// The null type stands for all others.
  llvm::StringMap<DenseMap<Type, double>> costs;
};

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_TARGET_COSTOVERRIDES_H

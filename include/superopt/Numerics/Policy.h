//===- Policy.h - What the optimizer may do to floats ---------------------===//

#ifndef SUPEROPT_NUMERICS_POLICY_H
#define SUPEROPT_NUMERICS_POLICY_H

#include "mlir/Interfaces/FunctionInterfaces.h"

#include <limits>
#include <optional>

namespace mlir::superopt {

/// On a function: `{fp = "...", rtol = ..., atol = ...}`, over the options.
constexpr StringLiteral numericsAttrName = "superopt.numerics";
/// On a function whose results already differ from its source's: the error
/// found and its evidence. Such a function has nothing left to spend.
constexpr StringLiteral accuracyAttrName = "superopt.accuracy";
/// On an argument: `[lo, hi]`, with `unit` for an open end.
constexpr StringLiteral rangeAttrName = "superopt.range";
/// On a function between `superopt-inline` and `convert-rvsdg-to-scf`: calls to
/// it remain, and their callers did not allow for any error.
constexpr StringLiteral calledAttrName = "superopt.called";

/// Allows an error of `atol + rtol * |ref|`.
struct Budget {
  double rtol = 0, atol = 0;
};

struct Policy {
  /// Whether real-number algebra is allowed. A budget implies it.
  bool relaxed = false;
  std::optional<Budget> budget;

  /// Reads the options `fp`, `rtol` and `atol`, each empty if it is not given.
  static FailureOr<Policy> parse(StringRef fp, StringRef rtol, StringRef atol,
                                 function_ref<InFlightDiagnostic()> emitError);

  /// The policy in the attribute of `function`, or else this one.
  FailureOr<Policy> forFunction(FunctionOpInterface function) const;
};

/// The caller's promise about an argument. A declared range excludes NaN.
struct InputRange {
  double lo = -std::numeric_limits<double>::infinity();
  double hi = std::numeric_limits<double>::infinity();
};

/// The range of argument `index`, if it declares one.
FailureOr<std::optional<InputRange>> getRange(FunctionOpInterface function,
                                              unsigned index);

/// Adds the names of unverified rules to those that the accuracy of `function`
/// rests on.
void recordAssumed(FunctionOpInterface function, ArrayAttr rules);

} // namespace mlir::superopt

#endif // SUPEROPT_NUMERICS_POLICY_H

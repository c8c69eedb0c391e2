//===- Check.h - Judge a run against the source program -------------------===//
//
// The reference behind `superopt-run --check`. It shares nothing with the
// optimizer, the back ends or the `math` implementations whose work it judges.
//
//===----------------------------------------------------------------------===//

#ifndef SUPEROPT_CHECK_CHECK_H
#define SUPEROPT_CHECK_CHECK_H

#include "superopt/Numerics/Policy.h"

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/JSON.h"

#include <optional>
#include <string>

namespace mlir::superopt {

/// A dense row-major array in host memory; a scalar has an empty shape. The
/// element type is that of the argument or result it stands for, in its own
/// format: a `bf16` takes two bytes, an `i1` one and an `index` eight.
struct HostArray {
  const void *data = nullptr;
  SmallVector<int64_t> shape;
  /// The position of an element that a sample of this output must include.
  int64_t suspect = 0;
};

/// What went into one call and what came out.
struct ObservedRun {
  /// One for each argument, as it was before the call.
  SmallVector<HostArray> inputs;
  /// The results, then the memref arguments in `writtenArguments`.
  SmallVector<HostArray> outputs;
  /// Every other memref argument is taken to have kept its contents.
  SmallVector<unsigned> writtenArguments;
};

/// A comparison of one element, or of a whole summed output by norm.
struct Finding {
  /// Such as "result 0" or "argument 1".
  std::string output;
  /// The element. Absent for a comparison by norm.
  std::optional<SmallVector<int64_t>> index;
  /// The elements at `index` of those arguments that have the output's shape,
  /// unless the output is summed.
  SmallVector<std::pair<unsigned, std::string>> inputs;
  /// With all the digits of their type. Empty for a comparison by norm.
  std::string value, reference;
  /// Absolute. The error of a wrong NaN or infinity is infinite.
  double error = 0, allowance = 0;
};

struct Verdict {
  /// Whether every output keeps the numerics.
  bool passed = true;
  /// The elements compared.
  int64_t checked = 0;
  /// The elements for which any value is right: the source leaves them
  /// undefined, or they hang on a decision that may go either way.
  int64_t undetermined = 0;
  /// The elements of large outputs that were left out of their samples.
  int64_t skipped = 0;
  /// The comparison that used the greatest share of its allowance.
  std::optional<Finding> worst;

  /// Prints one line, without its end.
  void print(raw_ostream &os) const;
};

llvm::json::Value toJSON(const Verdict &verdict);

/// Evaluates the function `entry` of `source` on the inputs of `run` and judges
/// the outputs by `policy`, or by the function's own numerics attribute. Emits
/// an error and fails if the source cannot be evaluated.
FailureOr<Verdict> checkRun(ModuleOp source, StringRef entry,
                            const Policy &policy, const ObservedRun &run);

} // namespace mlir::superopt

#endif // SUPEROPT_CHECK_CHECK_H

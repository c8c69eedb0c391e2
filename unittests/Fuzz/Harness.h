//===- Harness.h - Feeding any bytes to the readers of our formats --------===//

#ifndef SUPEROPT_UNITTESTS_FUZZ_HARNESS_H
#define SUPEROPT_UNITTESTS_FUZZ_HARNESS_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace mlir::superopt::fuzz {

struct Harness {
  /// Also the name of its folder in Corpus/.
  StringLiteral name;
  /// Says whether the input was accepted. Aborts if it was refused without a
  /// message, or if what was made of it is invalid.
  bool (*run)(StringRef input);
};

ArrayRef<Harness> getHarnesses();

bool readCosts(StringRef input);
bool readEGraph(StringRef input);
bool readArray(StringRef input);
bool readRules(StringRef input);
/// Reads rules, and optimizes Inputs/rewrites.mlir with them.
bool applyRules(StringRef input);
/// Reads a schedule, and applies it where it fits in Inputs/kernels.mlir.
bool applySchedule(StringRef input);

/// Aborts unless `holds`, in any kind of build.
void require(bool holds, const Twine &claim);

/// Has our dialects, and lasts as long as the process.
MLIRContext *getContext();
/// Runs `action`, which must report an error if it fails. Returns that error.
std::optional<std::string> getError(function_ref<LogicalResult()> action);

/// The path of a file in this folder.
std::string getPath(const Twine &name);
OwningOpRef<ModuleOp> loadModule(const Twine &name);
/// Puts `contents` in this process's temporary file, and returns its path.
std::string writeToFile(StringRef contents);

} // namespace mlir::superopt::fuzz

#endif // SUPEROPT_UNITTESTS_FUZZ_HARNESS_H

//===- Pipelines.h - The --superopt pipeline ------------------------------===//

#ifndef SUPEROPT_PIPELINES_PIPELINES_H
#define SUPEROPT_PIPELINES_PIPELINES_H

#include "superopt/Registration.h"

#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassOptions.h"

namespace mlir::superopt {

/// The options of `--superopt`.
struct OptimizerOptions : PassPipelineOptions<OptimizerOptions> {
  Option<std::string> target{
      *this, "target",
      llvm::cl::desc("generic, x86-64-v3, sm_90a and the like, or cpu")};
  Option<std::string> fp{*this, "fp",
                         llvm::cl::desc("strict (the default) or relaxed")};
  Option<std::string> rtol{*this, "rtol",
                           llvm::cl::desc("Relative error allowed")};
  Option<std::string> atol{*this, "atol",
                           llvm::cl::desc("Absolute error allowed")};
  Option<std::string> evidence{*this, "evidence",
                               llvm::cl::desc("sampled or proved"),
                               llvm::cl::init("sampled")};
  Option<std::string> rules{*this, "rules",
                            llvm::cl::desc("A file of further rewrite rules")};
  Option<bool> builtinRules{*this, "builtin-rules",
                            llvm::cl::desc("Use the built-in rules"),
                            llvm::cl::init(true)};
  Option<std::string> costs{*this, "costs",
                            llvm::cl::desc("A file of costs to override")};
  Option<std::string> extractor{*this, "extractor",
                                llvm::cl::desc("greedy or exact"),
                                llvm::cl::init("greedy")};
  Option<std::string> db{*this, "db", llvm::cl::desc("A tuning database")};
  Option<std::string> device{
      *this, "device",
      llvm::cl::desc("The device whose records in the database go first")};
};

/// Who compiles the optimizer's output.
enum class Consumer {
  /// Any compiler. Hardware estimates leave as intrinsics.
  Other,
  /// Our own back end, which takes `superopt.approx` ops and, for a GPU, runs
  /// scalar code on the host.
  Backend,
};

/// `--superopt`: from upstream dialects to faster upstream dialects. `pm` runs
/// on a module or, without inlining, on a function.
void buildOptimizerPipeline(OpPassManager &pm, const OptimizerOptions &options,
                            Consumer consumer = Consumer::Other);

/// Adds `superopt-load-plans` if the options name a database.
void addLoadPlans(OpPassManager &pm, const OptimizerOptions &options,
                  const std::string &target, Consumer consumer);

} // namespace mlir::superopt

#endif // SUPEROPT_PIPELINES_PIPELINES_H

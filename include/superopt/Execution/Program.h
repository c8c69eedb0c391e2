//===- Program.h - A function, from MLIR text to machine code -------------===//

#ifndef SUPEROPT_EXECUTION_PROGRAM_H
#define SUPEROPT_EXECUTION_PROGRAM_H

#include "superopt-c/Superopt.h"
#include "superopt/Check/Check.h"
#include "superopt/Execution/Accuracy.h"
#include "superopt/Execution/Signature.h"
#include "superopt/Schedule/Plan.h"
#include "superopt/Target/Target.h"

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/MemoryBuffer.h"

#include <mutex>

namespace mlir::superopt {

class CacheEntry;
class Jit;
namespace report {
class Recorder;
} // namespace report

/// The options that the tools and the C API share with the pipelines.
struct CompileOptions {
  std::string target = "cpu", entry = "main", evidence = "sampled";
  std::string extractor = "greedy";
  std::string fp, rtol, atol, rules, costs, sketch, scheduleRules, db;
  bool builtinRules = true, optimize = true, cache = true;
  /// With `report`, the compilation is recorded, and never comes from the
  /// cache.
  bool report = false;
  std::string reportTitle, reportSource;
  /// Goes before the database's. It has no public name.
  std::optional<Plan> plan;
  /// The processor that launches a GPU's kernels. It has no public name.
  std::string host = "cpu";

  /// Sets the option that has the public name `key`.
  llvm::Error set(StringRef key, StringRef value);
};

/// This machine's processor or GPU, whichever runs code for `target`.
std::string getDeviceName(const Target &target);

/// Fails unless this machine has the hardware of `target`.
llvm::Error checkHardware(const Target &target);

/// Errors are one line, which begins with a location if there is one.
class Program {
public:
  /// Optimizes the entry function of `source` and lowers it to LLVM IR. This
  /// needs none of the target's hardware. What `load` made of the same inputs
  /// comes from the cache on disk instead.
  static llvm::Expected<std::unique_ptr<Program>>
  compile(std::unique_ptr<llvm::MemoryBuffer> source,
          const CompileOptions &options);
  ~Program();

  /// Generates the host's machine code, once, if this machine can run it.
  /// Thread-safe.
  llvm::Expected<const SuperoptFunctions *> load();

  /// The bytes of an object file whose functions end in `name`. The program
  /// must be neither loaded nor from the cache.
  llvm::Expected<std::string> emitObject(StringRef name);

  /// Judges one call's outputs against the source, by `other` if it is given.
  /// `suspects` has a position in each output that a sample must include.
  llvm::Expected<Verdict> check(ArrayRef<Array> inputs, ArrayRef<Array> outputs,
                                const std::optional<Policy> &other = {},
                                ArrayRef<int64_t> suspects = {});

  /// The kernels under `fusion`, with the schedules that the heuristic picks
  /// or, with `isForced`, that the `sketch` option does.
  llvm::Expected<OwningOpRef<ModuleOp>> scheduleKernels(Fusion fusion,
                                                        bool isForced);

  bool isFromCache() const { return !optimized; }
  const CompileOptions &getOptions() const { return options; }
  /// The module as it was written, and as the optimizer left it. A program from
  /// the cache has only the first.
  ModuleOp getSource() const { return *source; }
  ModuleOp getOptimized() const { return *optimized; }
  /// The entry's own, if it has one.
  const Policy &getPolicy() const { return policy; }
  const Target &getTarget() const { return target; }
  const Signature &getSignature() const { return signature; }
  const Accuracy &getAccuracy() const { return accuracy; }
  /// One a line.
  const std::string &getWarnings() const { return warnings; }
  /// The module that the optimizer gave to the back end.
  std::string printOptimized() const;
  /// Each kernel's schedule, as the `sketch` option spells it.
  ArrayRef<std::string> getSchedules() const { return schedules; }
  /// The GPU kernels. Empty for a CPU.
  const std::string &getPtx() const;
  /// The report, as text and as a page. Empty without the option `report`.
  const std::string &getReportText() const { return reportText; }
  const std::string &getReportPage() const { return reportPage; }

private:
  explicit Program(const CompileOptions &options);
  LogicalResult resolveOptions();
  LogicalResult parse(llvm::MemoryBufferRef buffer);
  /// Finds the program's place in the cache, and returns whether it is there.
  bool restore(StringRef text, StringRef name);
  void store() const;
  LogicalResult optimize();
  LogicalResult lower();
  void finishReport(StringRef text);
  /// Runs `action`, and turns its diagnostics into an error and `warnings`.
  llvm::Error diagnose(function_ref<LogicalResult()> action);

  CompileOptions options;
  MLIRContext context;
  OwningOpRef<ModuleOp> source, optimized;
  Target target;
  Policy policy;
  Signature signature;
  Accuracy accuracy;
  std::string warnings;
  std::vector<std::string> schedules;
  std::unique_ptr<Jit> jit;
  std::unique_ptr<CacheEntry> cacheEntry;
  std::once_flag stored;
  /// Of a program from the cache.
  std::string optimizedText;
  /// Lasts as long as the compilation.
  std::unique_ptr<report::Recorder> recorder;
  std::string reportText, reportPage;
};

} // namespace mlir::superopt

#endif // SUPEROPT_EXECUTION_PROGRAM_H

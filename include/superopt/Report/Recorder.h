//===- Recorder.h - Watches a compilation, and describes it ---------------===//

#ifndef SUPEROPT_REPORT_RECORDER_H
#define SUPEROPT_REPORT_RECORDER_H

#include "superopt/Numerics/Policy.h"
#include "superopt/Target/Target.h"

#include "mlir/Pass/PassManager.h"

namespace mlir::superopt::report {

/// What went into a compilation and came out of it.
struct Outcome {
  StringRef title;
  /// The user's MLIR, and what a front end made it from, if any did.
  StringRef source, frontEndSource;
  Policy policy;
  /// Whether only guarantees count as evidence.
  bool needsProof = false;
  StringRef evidence;
  ArrayRef<std::string> assumed;
  std::optional<double> error, spent;
  /// One a line.
  StringRef warnings;
  StringRef ptx;
};

/// One report, twice. Both are valid UTF-8.
struct Pages {
  std::string text;
  /// A whole document. Its body can also stand inside another one.
  std::string html;
};

/// Takes over the remark engine and the action handler of a context that runs
/// no threads, until it is destroyed. It changes nothing that it sees.
class Recorder {
public:
  /// `target` is read only once a pass runs.
  Recorder(MLIRContext &context, const Target &target, StringRef scheduleRules);
  ~Recorder();

  /// Counts the time from now on towards `stage`, until a pass begins another.
  void beginStage(StringLiteral stage);
  /// `pm` must not run after this object is gone.
  void observe(PassManager &pm);

  Pages finish(const Outcome &outcome);

private:
  class Impl;
  std::unique_ptr<Impl> impl;
};

} // namespace mlir::superopt::report

#endif // SUPEROPT_REPORT_RECORDER_H

//===- Worker.h - A process that runs candidates --------------------------===//

#ifndef SUPEROPT_LIB_TUNER_WORKER_H
#define SUPEROPT_LIB_TUNER_WORKER_H

#include "Channel.h"
#include "superopt/Tuner/Tuner.h"

namespace mlir::superopt {

/// The tuner's handle on a worker. It starts the process when it is needed, and
/// again after a candidate has crashed, hung or spoiled it.
class Worker {
public:
  /// `source` is the path of the program as it was written.
  Worker(const TuneOptions &options, std::string source)
      : options(options), source(std::move(source)) {}
  Worker(const Worker &) = delete;
  ~Worker() { stop(); }

  struct Description {
    std::string shapes, device;
    /// Of the inputs and outputs.
    int64_t bytes;
  };

  /// Starts the process unless it runs. It makes the inputs and the reference.
  llvm::Error start();
  /// After a start.
  const Description &getDescription() const { return description; }

  /// Compiles the optimized program at `path` by the trial's plan, runs it once
  /// and judges its outputs, which sets the trial's status. With `isFinalist`,
  /// or on a mismatch, the interpreter has the last word if it can give it in
  /// time.
  llvm::Error load(Trial &trial, StringRef path, bool isFinalist);

  /// Times the loaded trial for about `seconds`, if it is ok.
  void time(Trial &trial, double seconds);

private:
  /// Sets the trial's outcome. Without an answer, it ends the process.
  void ask(Trial &trial, llvm::json::Object request);
  /// Code that goes wrong may have damaged memory or the CUDA context.
  void stopIfSpoiled(const Trial &trial);
  /// Ends the process, and says how it ended.
  std::string stop();

  const TuneOptions &options;
  std::string source;
  Description description;
  /// Until the interpreter has taken too long or too much memory.
  bool mayInterpret = true;
  pid_t process = 0;
  std::optional<Channel> channel;
};

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_TUNER_WORKER_H

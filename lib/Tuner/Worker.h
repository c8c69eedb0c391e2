//===- Worker.h - A process that runs candidates --------------------------===//

#ifndef SUPEROPT_LIB_TUNER_WORKER_H
#define SUPEROPT_LIB_TUNER_WORKER_H

#include "Channel.h"
#include "superopt/Tuner/Tuner.h"

#include "llvm/ADT/StringSet.h"

#include <atomic>
#include <mutex>

namespace mlir::superopt {

/// What all the workers of a search share.
struct Assignment {
  const TuneOptions &options;
  /// The request that starts one. It names the files to read.
  llvm::json::Object files;
  /// Until the interpreter has taken too long or too much memory.
  std::atomic<bool> mayInterpret = true;
  /// Held while large arrays are interpreted, which takes much memory.
  std::mutex largeTurn;
};

/// The tuner's handle on a worker. It starts the process when it is needed, and
/// again after a candidate has crashed, hung or spoiled it.
class Worker {
public:
  explicit Worker(Assignment &assignment) : assignment(assignment) {}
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
  /// time. The process keeps a finalist, and any other until the next load.
  llvm::Error load(Trial &trial, StringRef path, bool isFinalist);

  /// Whether the process still has this finalist.
  bool holds(const Plan &plan) const {
    return finalists.contains(plan.print());
  }

  /// Times a loaded trial for about `seconds`, if it is ok. A call that takes
  /// more than `patience` seconds may be the only one.
  void time(Trial &trial, double seconds, std::optional<double> patience);

private:
  /// Sets the trial's outcome. Without an answer, it ends the process.
  void ask(Trial &trial, llvm::json::Object request);
  /// Has the interpreter judge the last load. Returns whether it could.
  bool interpret(Trial &trial);
  /// Code that goes wrong may have damaged memory or the CUDA context.
  void stopIfSpoiled(const Trial &trial);
  /// Ends the process, and returns its status as `waitpid` does.
  int stop();

  Assignment &assignment;
  Description description;
  llvm::StringSet<> finalists;
  pid_t process = 0;
  std::optional<Channel> channel;
};

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_TUNER_WORKER_H

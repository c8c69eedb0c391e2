//===- Tuner.h - Finds the fastest plan by measuring ----------------------===//

#ifndef SUPEROPT_TUNER_TUNER_H
#define SUPEROPT_TUNER_TUNER_H

#include "superopt/Database/Database.h"
#include "superopt/Execution/Program.h"

namespace mlir::superopt {

enum class Strategy : uint8_t {
  /// Sketches with fresh random decisions.
  Replay,
  /// Mutations and crossings of the fastest so far.
  Evolve,
};

struct TuneOptions {
  /// With no trials, there is only the comparison of the finalists.
  unsigned trials = 128, trialsPerRound = 16;
  Strategy strategy = Strategy::Evolve;
  uint64_t seed = 0;
  /// This search takes the plans whose hash is `shard` modulo `numShards`.
  unsigned shard = 0, numShards = 1;
  /// For compiling and running a candidate, and again for timing it.
  unsigned timeoutSeconds = 30;
  /// 0 leaves it to the machine and the size of the inputs.
  unsigned workers = 0;
  /// A command line for this executable that makes it call `serveTrials`.
  std::vector<std::string> workerArguments;
};

struct TuneResult {
  struct Row {
    Plan plan;
    /// The kernels' schedules, in the program's order.
    std::vector<std::string> kernels;
    double microseconds;
    /// Whether it is timed in the last, longer comparison.
    bool isFinalist;
  };

  Row untuned, winner;
  /// The fastest first: the finalists, and the best of each set of sketches.
  std::vector<Row> best;
  /// How many trials have each status, those of earlier searches included.
  std::map<std::string, unsigned> statuses;
  unsigned numResumed = 0;
  /// The trials of this function that other devices have run.
  unsigned numElsewhere = 0;

  void print(raw_ostream &os) const;
  llvm::json::Object toJSON() const;
};

/// Searches the plans of the entry of `source`, and records the trials and the
/// winner in the database that `compile` names, if any. `inputs` are as
/// `makeInputs` takes them. Each worker reads them, and the rules and costs.
llvm::Expected<TuneResult> tune(llvm::MemoryBufferRef source,
                                const CompileOptions &compile,
                                ArrayRef<std::string> inputs,
                                const TuneOptions &options,
                                raw_ostream &progress);

/// If only one process can read `path`, and only once, this does so and changes
/// it to the path of a copy that has neither limit.
llvm::Error spoolPipe(std::string &path);

/// The life of a worker process.
llvm::Error serveTrials(const CompileOptions &compile,
                        SuperoptThreadPool *pool);

} // namespace mlir::superopt

#endif // SUPEROPT_TUNER_TUNER_H

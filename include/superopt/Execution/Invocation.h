//===- Invocation.h - Calling a program on host arrays --------------------===//

#ifndef SUPEROPT_EXECUTION_INVOCATION_H
#define SUPEROPT_EXECUTION_INVOCATION_H

#include "superopt/Execution/Program.h"
#include "superopt/Runtime/Timer.h"

#include <chrono>
#include <vector>

namespace mlir::superopt {

/// The arguments, results and workspace of a call, in the target's memory.
class Invocation {
public:
  /// `inputs` must match the signature and outlive the invocation, which never
  /// changes them. `pool` may be null.
  static llvm::Expected<std::unique_ptr<Invocation>>
  create(Program &program, ArrayRef<Array> inputs, SuperoptThreadPool *pool);
  ~Invocation();

  /// Calls the function and returns copies of its results, then of the
  /// arguments that it writes. Results start out poisoned.
  llvm::Expected<std::vector<Array>> run();

  /// The time of the last `run`, less the copies.
  double getRunMilliseconds() const { return runTime.count(); }

  /// Calls the function many times, unless on the CPU the first takes more than
  /// `patience` seconds. Written arguments are not restored.
  llvm::Expected<superopt_rt::Timing>
  benchmark(double seconds = 0.3, std::optional<double> patience = {});

private:
  class Buffer;

  Invocation(const Program &program, const SuperoptFunctions &functions);
  llvm::Error placeArguments(ArrayRef<Array> inputs);
  llvm::Error placeResults();
  llvm::Error placeWorkspace();
  SuperoptStatus call(void *stream);
  llvm::Error explain(SuperoptStatus status) const;

  const Signature &signature;
  const SuperoptFunctions &functions;
  bool onGpu;
  SuperoptContext context = {};
  std::chrono::duration<double, std::milli> runTime = {};
  std::vector<std::unique_ptr<Buffer>> arguments, results;
  std::unique_ptr<Buffer> workspace;
  std::vector<SuperoptBuffer> argumentViews, resultViews;
};

} // namespace mlir::superopt

#endif // SUPEROPT_EXECUTION_INVOCATION_H

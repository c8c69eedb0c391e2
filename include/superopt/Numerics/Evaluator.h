//===- Evaluator.h - Runs a program as a machine would --------------------===//

#ifndef SUPEROPT_NUMERICS_EVALUATOR_H
#define SUPEROPT_NUMERICS_EVALUATOR_H

#include "superopt/Numerics/Program.h"

#include <memory>

namespace mlir::superopt::numerics {

/// `program`, with a coarse bound for the f64 functions that no decision
/// depends on. It runs many times as fast.
Program coarsen(Program program);

/// Runs a program on one batch of inputs at a time. Each input has a lane.
class Evaluator {
public:
  static constexpr unsigned numLanes = 64;

  /// `program` must outlive this.
  explicit Evaluator(const Program &program);
  ~Evaluator();

  /// Runs the batch that starts at input `first`, with every uncertain step
  /// correctly rounded, and returns the number of its lanes.
  unsigned run(const Samples &samples, size_t first);

  /// The steps that are only known within a bound.
  ArrayRef<Slot> getUncertainSteps() const { return uncertain; }

  /// Runs the batch again. `direction(i, lane)` says whether uncertain step `i`
  /// errs downwards (-1) or upwards (1) by all that it may, or not at all (0).
  void rerun(function_ref<int(unsigned, unsigned)> direction);

  /// The value of a step in each lane.
  const Cell *get(Slot slot) const { return &cells[slot * numLanes]; }
  const Cell *getResult() const { return get(program.size() - 1); }

private:
  class Function;

  void runStep(Slot slot, function_ref<int(unsigned)> direction);

  const Program &program;
  std::vector<Cell> cells;
  /// For each step that is not exactly specified; else null.
  std::vector<std::unique_ptr<Function>> functions;
  SmallVector<Slot> uncertain;
  unsigned size = 0;
};

} // namespace mlir::superopt::numerics

#endif // SUPEROPT_NUMERICS_EVALUATOR_H

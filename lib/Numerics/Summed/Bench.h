//===- Bench.h - Tests the forms of a summed result at one size -----------===//

#ifndef SUPEROPT_LIB_NUMERICS_SUMMED_BENCH_H
#define SUPEROPT_LIB_NUMERICS_SUMMED_BENCH_H

#include "NormRule.h"
#include "TensorEvaluator.h"
#include "superopt/Numerics/Judge.h"

namespace mlir::superopt::numerics {

/// Holds the draws of a miniature, with what the source gives on each.
class Bench {
public:
  /// The miniature has `source` already.
  Bench(std::unique_ptr<Miniature> miniature, NodeId source,
        const std::optional<Budget> &budget);

  /// How many draws of each distribution a result of `size` elements needs.
  static unsigned countDraws(double size);

  Miniature &getMiniature() { return *miniature; }

  /// Adds what `form`, which the miniature has, gives on `data` to
  /// `findings`. Returns whether any finite element could be compared.
  llvm::Expected<bool> examine(NodeId form, Data data, Findings &findings);

  /// Names the input of an observation.
  static std::string describe(ArrayRef<Cell> input);

private:
  struct Trial {
    Draw draw;
    Run run;
    std::vector<long double> reference;
    /// The source's results with its sums in other orders, once they are
    /// needed.
    std::vector<std::vector<Cell>> reordered;
  };

  struct Comparison {
    std::vector<std::vector<Outcome>> rows{1};
    /// A wrong NaN or infinity.
    std::optional<Observation> failure;
  };

  /// Runs `cone` on each trial. With `reorderSource`, the source's error is
  /// taken from several orders of its sums.
  Comparison compare(ArrayRef<NodeId> cone, const Layout &common, Data data,
                     Errors errors, bool reorderSource);
  Outcome getOutcome(const Trial &trial, uint32_t element, double value,
                     bool reorderSource) const;

  /// Those on which the source does not overflow.
  MutableArrayRef<Trial> getTrials(Data data);

  std::unique_ptr<Miniature> miniature;
  SmallVector<NodeId> source;
  std::optional<Budget> budget;
  std::map<Data, std::vector<Trial>> trials;
};

} // namespace mlir::superopt::numerics

#endif // SUPEROPT_LIB_NUMERICS_SUMMED_BENCH_H

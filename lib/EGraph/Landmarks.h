//===- Landmarks.h - Lower bounds on the cost of an extraction ------------===//

#ifndef SUPEROPT_LIB_EGRAPH_LANDMARKS_H
#define SUPEROPT_LIB_EGRAPH_LANDMARKS_H

#include "superopt/EGraph/Extraction.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace egraph {

struct Landmarks {
  /// Every acyclic choice has a node of each of these sets.
  std::vector<std::vector<uint32_t>> sets;
  /// No choice costs less; infinite if there is none.
  double bound = 0;
  /// For each node, the part of its cost that `bound` does not count.
  std::vector<double> remainders;
  /// For each node, how much more than `bound` a choice with it costs at least.
  std::vector<double> excess;
};

/// The bounds hold wherever the search ends, which is after a bounded number of
/// steps or when `shouldStop`.
Landmarks findLandmarks(const ExtractionProblem &problem,
                        llvm::function_ref<bool()> shouldStop);

} // namespace egraph

#endif // SUPEROPT_LIB_EGRAPH_LANDMARKS_H

//===- Solver.h - Integer programs, solved by CBC -------------------------===//

#ifndef SUPEROPT_LIB_EGRAPH_SOLVER_H
#define SUPEROPT_LIB_EGRAPH_SOLVER_H

#include "superopt/EGraph/Extraction.h"

namespace egraph {

/// Minimizes a linear cost over variables that are 0 or 1.
class BinaryProgram {
public:
  struct Solution {
    /// Empty if none was found.
    std::vector<uint8_t> values;
    /// Whether the search ran to its end, so that there is no cheaper one.
    bool complete = false;
  };

  uint32_t addVariable(double cost);
  /// Bounds `sum(added) - sum(subtracted)`. No variable is named twice.
  void addConstraint(llvm::ArrayRef<uint32_t> added,
                     llvm::ArrayRef<uint32_t> subtracted, double lower,
                     double upper);

  /// Looks only for solutions that cost less than `cutoff`, which is positive.
  /// With `seconds`, the solver runs in a child process.
  Solution solve(double cutoff, unsigned maxBranches,
                 std::optional<double> seconds) const;

private:
  Solution callSolver(double cutoff, unsigned maxBranches,
                      std::optional<double> seconds) const;

  struct Column {
    double cost;
    /// The constraints that name the variable, each with its sign.
    std::vector<std::pair<int, int>> entries;
  };
  std::vector<Column> columns;
  std::vector<double> lowerBounds, upperBounds;
};

} // namespace egraph

#endif // SUPEROPT_LIB_EGRAPH_SOLVER_H

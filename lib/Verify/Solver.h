//===- Solver.h - Asks Z3 whether a formula can hold ----------------------===//

#ifndef SUPEROPT_LIB_VERIFY_SOLVER_H
#define SUPEROPT_LIB_VERIFY_SOLVER_H

#include "Claim.h"
#include "Evaluator.h"

namespace mlir::superopt::verify {

class Solver {
public:
  struct Answer {
    bool impossible = false;
    /// Only a suggestion: the solver does not know the `math` functions, and
    /// reals are rounded. Empty if the solver ran into its limit.
    std::optional<Sample> example;
  };

  /// `effort` is the limit of each query, in Z3's own steps, which do not
  /// depend on the machine's speed.
  explicit Solver(unsigned effort);

  /// Whether some inputs of `claim` make `goal` true.
  Answer solve(const Claim &claim, const z3::expr &goal);

  /// If the guards leave the constants only a few values: for each case, what
  /// `Claim::build` takes.
  std::optional<std::vector<SmallVector<z3::expr>>>
  listConstants(const Claim &claim);

  z3::context context;

private:
  void limit(z3::solver &solver, unsigned steps);

  unsigned effort;
  z3::tactic forBits, forReals;
};

} // namespace mlir::superopt::verify

#endif // SUPEROPT_LIB_VERIFY_SOLVER_H

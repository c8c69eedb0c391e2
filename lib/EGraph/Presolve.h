//===- Presolve.h - Shrinking an extraction problem -----------------------===//

#ifndef SUPEROPT_LIB_EGRAPH_PRESOLVE_H
#define SUPEROPT_LIB_EGRAPH_PRESOLVE_H

#include "superopt/EGraph/Extraction.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace egraph {

/// A smaller problem over the same classes. Its optimum, plus `paid`, is the
/// optimum of the original.
class Presolved {
public:
  /// Leaves out the roots that `start` does not compute.
  Presolved(const ExtractionProblem &original, const Extraction &start);

  /// Applies the reductions that keep the optimum, until none is left or they
  /// have taken a bounded number of sweeps.
  void simplify();
  /// Returns how many nodes went.
  size_t removeNodes(llvm::function_ref<bool(uint32_t node)> condition);
  /// Turns choices for `problem` into choices for the original.
  std::vector<uint32_t> restore(llvm::ArrayRef<uint32_t> choices) const;

  /// The children of each node are sorted and distinct, and so are the roots.
  ExtractionProblem problem;
  double paid = 0;

private:
  size_t removeUseless();
  size_t removeDominated();
  void shiftCosts();
  size_t fixFreeClasses();

  /// The number of each node in the original.
  std::vector<uint32_t> origins;
  /// The original nodes of the classes that have been decided.
  std::vector<uint32_t> fixed;
};

} // namespace egraph

#endif // SUPEROPT_LIB_EGRAPH_PRESOLVE_H

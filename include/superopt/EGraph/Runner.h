//===- Runner.h - Equality saturation -------------------------------------===//

#ifndef SUPEROPT_EGRAPH_RUNNER_H
#define SUPEROPT_EGRAPH_RUNNER_H

#include "superopt/EGraph/Pattern.h"

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringRef.h"

namespace egraph {

struct Rewrite {
  Pattern pattern;
  /// Adds what is equal to `root`, given the class of each variable.
  std::function<void(Node root, llvm::ArrayRef<ClassId> bindings)> apply;
};

/// All limits are counts, so a run ends alike on every machine.
struct Limits {
  unsigned iterations = ~0u;
  /// No match is applied to a graph of this many nodes.
  size_t nodes = SIZE_MAX;
  /// A rewrite with more matches in one iteration sits out for a while. Each
  /// time, its limit and the length of its next rest double.
  size_t matches = SIZE_MAX;
};

enum class StopReason { Saturated, IterationLimit, NodeLimit, Aborted };
llvm::StringRef toString(StopReason reason);

struct RunReport {
  StopReason reason;
  unsigned iterations;
};

/// Each iteration matches all rewrites on the graph as it stands, applies the
/// matches in the order of `rewrites`, and rebuilds.
///
/// `analyze` sees the rebuilt graph at the start and after each iteration. It
/// may change the graph if it leaves it rebuilt, and returns false to abort.
RunReport saturate(EGraph &graph, llvm::ArrayRef<Rewrite> rewrites,
                   const Limits &limits,
                   llvm::function_ref<bool()> analyze = nullptr);

} // namespace egraph

#endif // SUPEROPT_EGRAPH_RUNNER_H

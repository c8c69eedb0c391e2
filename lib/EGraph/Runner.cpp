//===- Runner.cpp - Equality saturation -----------------------------------===//

#include "superopt/EGraph/Runner.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/MathExtras.h"

using namespace egraph;
using llvm::ArrayRef;

namespace {
/// Keeps one explosive rewrite from taking the nodes that the others need.
struct BackOff {
  size_t limit;
  size_t restLeft = 0, nextRest = 2;

  /// The matches of this iteration; nothing if the rewrite sits it out.
  std::optional<Matches> search(const Pattern &pattern, const EGraph &graph) {
    if (restLeft != 0) {
      --restLeft;
      return std::nullopt;
    }
    std::optional<Matches> matches = pattern.search(graph, limit);
    if (!matches) {
      restLeft = nextRest;
      nextRest = llvm::SaturatingAdd(nextRest, nextRest);
      limit = llvm::SaturatingAdd(limit, limit);
    }
    return matches;
  }
};
} // namespace

llvm::StringRef egraph::toString(StopReason reason) {
  switch (reason) {
  case StopReason::Saturated:
    return "saturated";
  case StopReason::IterationLimit:
    return "iteration limit";
  case StopReason::NodeLimit:
    return "node limit";
  case StopReason::Aborted:
    return "aborted";
  }
  llvm_unreachable("unknown stop reason");
}

/// Returns false if the graph filled up first.
static bool applyAll(const EGraph &graph, ArrayRef<Rewrite> rewrites,
                     ArrayRef<std::optional<Matches>> found, size_t maxNodes) {
  for (auto [rewrite, matches] : llvm::zip_equal(rewrites, found)) {
    for (size_t i = 0, end = matches ? matches->size() : 0; i < end; ++i) {
      if (graph.getNumNodes() >= maxNodes)
        return false;
      rewrite.apply(matches->getRoot(i), matches->getBindings(i));
    }
  }
  return true;
}

RunReport egraph::saturate(EGraph &graph, ArrayRef<Rewrite> rewrites,
                           const Limits &limits,
                           llvm::function_ref<bool()> analyze) {
  auto settle = [&] {
    graph.rebuild();
    return !analyze || analyze();
  };
  if (!settle())
    return {StopReason::Aborted, 0};

  std::vector<BackOff> backOffs(rewrites.size(), {limits.matches});
  for (unsigned iteration = 0; iteration < limits.iterations;) {
    ++iteration;
    uint64_t version = graph.getVersion();
    std::vector<std::optional<Matches>> found;
    for (auto [rewrite, backOff] : llvm::zip_equal(rewrites, backOffs))
      found.push_back(backOff.search(rewrite.pattern, graph));
    bool allSearched = llvm::all_of(
        found, [](const auto &matches) { return matches.has_value(); });
    bool allApplied = applyAll(graph, rewrites, found, limits.nodes);
    found.clear();

    if (!settle())
      return {StopReason::Aborted, iteration};
    if (!allApplied)
      return {StopReason::NodeLimit, iteration};
    if (graph.getVersion() != version)
      continue;
    if (allSearched)
      return {StopReason::Saturated, iteration};
    // The others have finished, so there is nothing to wait for.
    for (BackOff &backOff : backOffs)
      backOff.restLeft = 0;
  }
  return {StopReason::IterationLimit, limits.iterations};
}

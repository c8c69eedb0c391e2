//===- Search.h - Reductions that their first hit decides -----------------===//

#ifndef SUPEROPT_LIB_SCHEDULE_CPU_SEARCH_H
#define SUPEROPT_LIB_SCHEDULE_CPU_SEARCH_H

#include "../Reduction.h"

namespace mlir::superopt::cpu {

/// A pass that only looks for a point that passes a test: an `or` or an `and`
/// of booleans, or the least index of such a point. Any stretch of a row that
/// holds its first hit gives the result of the whole row. If there is no hit,
/// any stretch does that is not empty.
class Search {
public:
  static std::optional<Search> match(const Reduction &reduction,
                                     const Nest &nest, unsigned pass);

  /// How many vectors of the test take the room of one of the whole kernel.
  unsigned getDensity() const { return density; }

  /// The start of such a stretch of at most `lanes * vectors` points, from
  /// `begin` up to `end`. `getPoint` gives the `lanes` from a position on.
  Int find(ImplicitLocOpBuilder &builder, Int begin, Int end, unsigned lanes,
           unsigned vectors, function_ref<Point(Int)> getPoint) const;

private:
  Search() = default;

  unsigned stage = 0;
  /// A value of the stage's body, and what it is at a hit.
  Value test;
  bool hit = true;
  unsigned density = 1;
};

} // namespace mlir::superopt::cpu

#endif // SUPEROPT_LIB_SCHEDULE_CPU_SEARCH_H

//===- Deferred.h - Tensors whose elements are computed when read ---------===//
//
// The result of a large op is compared only at a sample of its elements, and
// only what those need is ever computed.
//
//===----------------------------------------------------------------------===//

#ifndef SUPEROPT_LIB_CHECK_DEFERRED_H
#define SUPEROPT_LIB_CHECK_DEFERRED_H

#include "Array.h"

#include <functional>

namespace mlir::superopt::check {

/// Work is counted in iterations of a `linalg` body, each of which takes some
/// tenths of a microsecond. An op with more than this is deferred.
constexpr double quickWork = 0x1p24;
/// One element of an output may take this much, and all of them twice that.
constexpr double maxDeferredWork = 0x1p28;

/// What one element of a tensor needs of one op that leads to it.
struct Demand {
  double work;
  /// The work of all of that op.
  double whole;
  /// A bit for each dimension along which other elements need other parts.
  uint64_t dimensions;
};
using Demands = DenseMap<Operation *, Demand>;

class Deferred {
public:
  /// `compute` takes a position in the row-major order of `sizes`.
  Deferred(ArrayRef<int64_t> sizes, Demands demands, unsigned depth,
           std::function<Scalar(int64_t)> compute)
      : depth(depth), sizes(sizes), demands(std::move(demands)),
        compute(std::move(compute)) {}

  /// Only one thread may call this.
  Scalar read(int64_t position);

  /// Those of an element of `view`, whose storage this is.
  Demands getDemands(const Array &view) const;

  /// The longest chain of deferred tensors that ends in this one.
  const unsigned depth;

private:
  Indices sizes;
  Demands demands;
  std::function<Scalar(int64_t)> compute;
  DenseMap<int64_t, Scalar> known;
};

/// Some rows and columns of an array, where a row is its last dimension that is
/// longer than 1.
struct Sample {
  /// The elements, as a matrix.
  Array elements;
  /// The position of each in the row-major order of the array.
  std::vector<int64_t> positions;
};

/// Reads the row and column of the element at `suspect`, and then the first,
/// the last and some seeded ones of `array`, as many as it can before `work`,
/// which reading increases, has grown too much.
Sample drawSample(const Array &array, int64_t suspect, const double &work);

} // namespace mlir::superopt::check

#endif // SUPEROPT_LIB_CHECK_DEFERRED_H

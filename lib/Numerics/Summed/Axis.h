//===- Axis.h - A dimension along which few elements differ ---------------===//
//
// A tensor whose elements repeat along each dimension stays one under every op
// that a sum can be made of. So a program of any size can be evaluated exactly,
// on such data, in the time of a small one.
//
//===----------------------------------------------------------------------===//

#ifndef SUPEROPT_LIB_NUMERICS_SUMMED_AXIS_H
#define SUPEROPT_LIB_NUMERICS_SUMMED_AXIS_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/DenseMap.h"

#include <map>
#include <vector>

namespace mlir::superopt::numerics {

/// Sorts the indices of a dimension into groups that hold equal elements.
struct Axis {
  int64_t size;
  /// The group of each index, repeated up to the size.
  ArrayRef<uint32_t> pattern;
  /// For each group, its first index and the number of its indices.
  std::vector<int64_t> firsts, weights;

  int64_t getPeriod() const { return pattern.size(); }
  int64_t getNumGroups() const { return firsts.size(); }
  uint32_t getGroup(int64_t index) const {
    return pattern[index % getPeriod()];
  }
};

/// The axes of a tensor. It stores one element for each choice of groups, in
/// row-major order.
using Axes = SmallVector<const Axis *, 4>;

/// The elements that a tensor stores, and those that they stand for.
double countStored(ArrayRef<const Axis *> axes);
double countRepresented(ArrayRef<const Axis *> axes);

/// Owns axes, one of each. All sizes are positive. A result is null if an
/// operand is, or if its pattern would be too long.
class AxisTable {
public:
  const Axis *getPeriodic(int64_t size, int64_t period);
  const Axis *getUniform(int64_t size) { return getPeriodic(size, 1); }

  /// Two indices share a group if they do in both. The sizes are equal.
  const Axis *refine(const Axis *a, const Axis *b);
  const Axis *collapse(const Axis *outer, const Axis *inner);
  /// The outer and the inner part.
  std::pair<const Axis *, const Axis *> expand(const Axis *axis,
                                               int64_t innerSize);
  const Axis *slice(const Axis *axis, int64_t offset, int64_t size,
                    int64_t stride);
  const Axis *concatenate(const Axis *first, const Axis *second);

private:
  /// Indices with equal labels share a group.
  const Axis *create(int64_t size, int64_t period,
                     function_ref<uint64_t(int64_t)> getLabel);

  std::map<std::pair<int64_t, std::vector<uint32_t>>, Axis> axes;
  DenseMap<std::pair<int64_t, int64_t>, const Axis *> periodic;
  DenseMap<std::pair<const Axis *, const Axis *>, const Axis *> refined;
};

} // namespace mlir::superopt::numerics

#endif // SUPEROPT_LIB_NUMERICS_SUMMED_AXIS_H

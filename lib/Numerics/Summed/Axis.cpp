//===- Axis.cpp - A dimension along which few elements differ -------------===//

#include "Axis.h"

#include <numeric>

using namespace mlir;
using namespace mlir::superopt::numerics;

constexpr int64_t maxPeriod = 1 << 21;

double superopt::numerics::countStored(ArrayRef<const Axis *> axes) {
  double count = 1;
  for (const Axis *axis : axes)
    count *= axis->getNumGroups();
  return count;
}

double superopt::numerics::countRepresented(ArrayRef<const Axis *> axes) {
  double count = 1;
  for (const Axis *axis : axes)
    count *= axis->size;
  return count;
}

static uint64_t join(uint32_t high, uint32_t low) {
  return uint64_t(high) << 32 | low;
}

const Axis *AxisTable::create(int64_t size, int64_t period,
                              function_ref<uint64_t(int64_t)> getLabel) {
  period = std::min(period, size);
  if (period > maxPeriod)
    return nullptr;
  DenseMap<uint64_t, uint32_t> groups;
  std::vector<uint32_t> pattern(period);
  for (auto [index, group] : llvm::enumerate(pattern))
    group = groups.try_emplace(getLabel(index), groups.size()).first->second;
  if (groups.size() == 1)
    pattern.resize(period = 1);

  auto [entry, isNew] = axes.try_emplace({size, std::move(pattern)});
  Axis &axis = entry->second;
  if (!isNew)
    return &axis;
  axis.size = size;
  axis.pattern = entry->first.second;
  axis.weights.resize(groups.size());
  for (auto [index, group] : llvm::enumerate(axis.pattern)) {
    if (group == axis.firsts.size())
      axis.firsts.push_back(index);
    axis.weights[group] += llvm::divideCeil(size - index, period);
  }
  return &axis;
}

const Axis *AxisTable::getPeriodic(int64_t size, int64_t period) {
  const Axis *&axis = periodic[{size, std::min(size, period)}];
  if (!axis)
    axis = create(size, period, [](int64_t index) { return index; });
  return axis;
}

const Axis *AxisTable::refine(const Axis *a, const Axis *b) {
  if (!a || !b)
    return nullptr;
  if (a == b || b->getNumGroups() == 1 || a->getNumGroups() == a->size)
    return a;
  if (a->getNumGroups() == 1 || b->getNumGroups() == b->size)
    return b;
  const Axis *&axis = refined[{a, b}];
  if (!axis)
    axis = create(a->size, std::lcm(a->getPeriod(), b->getPeriod()),
                  [&](int64_t index) {
                    return join(a->getGroup(index), b->getGroup(index));
                  });
  return axis;
}

const Axis *AxisTable::collapse(const Axis *outer, const Axis *inner) {
  if (!outer || !inner)
    return nullptr;
  return create(outer->size * inner->size, outer->getPeriod() * inner->size,
                [&](int64_t index) {
                  return join(outer->getGroup(index / inner->size),
                              inner->getGroup(index % inner->size));
                });
}

std::pair<const Axis *, const Axis *> AxisTable::expand(const Axis *axis,
                                                        int64_t innerSize) {
  if (!axis)
    return {};
  int64_t outerSize = axis->size / innerSize, period = axis->getPeriod();
  int64_t numRows = std::min(outerSize, period / std::gcd(period, innerSize));
  int64_t numColumns = std::min(innerSize, period);
  if (numRows * numColumns > maxPeriod)
    return {};
  // Rows with the same groups in the same order get one label, as do columns.
  auto label = [&](int64_t stride, int64_t count, int64_t step) {
    return [=, labels = std::map<std::vector<uint32_t>, uint64_t>()](
               int64_t index) mutable {
      std::vector<uint32_t> line(count);
      for (auto [position, group] : llvm::enumerate(line))
        group = axis->getGroup(index * stride + position * step);
      return labels.try_emplace(std::move(line), labels.size()).first->second;
    };
  };
  return {create(outerSize, numRows, label(innerSize, numColumns, 1)),
          create(innerSize, numColumns, label(1, numRows, innerSize))};
}

const Axis *AxisTable::slice(const Axis *axis, int64_t offset, int64_t size,
                             int64_t stride) {
  return create(size, axis->getPeriod(), [&](int64_t index) {
    return axis->getGroup(offset + index * stride);
  });
}

const Axis *AxisTable::concatenate(const Axis *first, const Axis *second) {
  if (!first || !second)
    return nullptr;
  int64_t size = first->size + second->size;
  return create(size, size, [&](int64_t index) {
    return index < first->size ? join(0, first->getGroup(index))
                               : join(1, second->getGroup(index - first->size));
  });
}

//===- Deferred.cpp - Tensors whose elements are computed when read -------===//

#include "Deferred.h"

#include "llvm/ADT/SetVector.h"

#include <random>

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::check;

/// The elements that one tensor remembers: a few of the longest usual rows.
constexpr size_t maxKnown = 1 << 19;
/// A sample stops after this much work.
constexpr double sampleWork = 0x1p21;
/// It stops at this many elements, and has this many columns if it can.
constexpr int64_t maxElements = 1 << 18, wantedColumns = 256, minColumns = 2;

Scalar Deferred::read(int64_t position) {
  if (auto found = known.find(position); found != known.end())
    return found->second;
  if (known.size() == maxKnown)
    known.clear();
  Scalar element = compute(position);
  return known[position] = element;
}

Demands Deferred::getDemands(const Array &view) const {
  // A dimension of the view moves along those of the storage that it spans.
  Indices strides = Array::create(view.getFormat(), sizes).strides;
  Demands viewed = demands;
  for (Demand &demand : llvm::make_second_range(viewed)) {
    uint64_t own = std::exchange(demand.dimensions, 0);
    for (size_t dim = 0; dim < view.sizes.size(); ++dim)
      for (size_t whole = 0; whole < sizes.size(); ++whole)
        if (int64_t step = std::abs(view.strides[dim]);
            own >> whole & 1 && step < strides[whole] * sizes[whole] &&
            step * view.sizes[dim] > strides[whole])
          demand.dimensions |= uint64_t(1) << dim;
  }
  return viewed;
}

/// `count` different numbers below `size`: `lead`, the two ends, and others.
static SmallVector<int64_t> pick(int64_t count, int64_t size, int64_t lead) {
  std::mt19937_64 random(size);
  llvm::SetVector<int64_t> picked;
  picked.insert(lead);
  picked.insert(0);
  picked.insert(size - 1);
  while (int64_t(picked.size()) < std::min(count, size))
    picked.insert(random() % size);
  return SmallVector<int64_t>(picked.getArrayRef());
}

Sample check::drawSample(const Array &array, int64_t suspect,
                         const double &work) {
  int64_t length = array.getRowLength();
  int64_t numRows = array.getNumElements() / length;
  SmallVector<int64_t> columns = pick(
      std::max(wantedColumns, maxElements / numRows), length, suspect % length);

  double start = work;
  std::vector<int64_t> positions;
  std::vector<Scalar> elements;
  auto read = [&](int64_t row, int64_t column) {
    positions.push_back(row * length + column);
    elements.push_back(array.read(getPoint(positions.back(), array.sizes)));
  };
  // The first element pays for what a row shares.
  int64_t firstRow = suspect / length;
  read(firstRow, columns[0]);
  for (double shared = work; elements.size() < columns.size() &&
                             (work - shared < sampleWork / 4 ||
                              int64_t(elements.size()) < minColumns);)
    read(firstRow, columns[elements.size()]);
  columns.truncate(elements.size());
  SmallVector<int64_t> rows =
      pick(maxElements / columns.size(), numRows, firstRow);
  for (int64_t row : llvm::drop_begin(rows))
    if (work - start < sampleWork)
      for (int64_t column : columns)
        read(row, column);

  Array matrix = Array::create(
      array.getFormat(),
      {int64_t(elements.size() / columns.size()), int64_t(columns.size())});
  for (auto [index, element] : llvm::enumerate(elements))
    (*matrix.storage)[index] = element;
  return {std::move(matrix), std::move(positions)};
}

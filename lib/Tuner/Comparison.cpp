//===- Comparison.cpp - A candidate's outputs against the source's --------===//

#include "Comparison.h"

#include "superopt/Numerics/Tolerance.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::superopt;

/// The relative error that is allowed beyond a budget.
static double getRounding(ElementType type, bool summed) {
  double epsilon = type.kind == ElementType::BFloat ? 0x1p-7
                   : type.bytes == 2                ? 0x1p-10
                   : type.bytes == 4                ? 0x1p-23
                                                    : 0x1p-52;
  // Four ulps on each side. A sum of 4096 terms in order loses about ten of its
  // accumulator's, and may lose four times as many.
  double accumulator = std::min(epsilon, 0x1p-23);
  return 8 * epsilon + (summed ? 48 * accumulator : 0);
}

namespace {
/// The elements of an array, a block at a time. A block starts at `first`, and
/// stops short at `end`.
class Blocks {
public:
  static constexpr int64_t size = 512;

  explicit Blocks(const Array &array) : array(array) {}

  StringRef getBytes(int64_t first, int64_t end) const {
    size_t bytes = array.getType().bytes;
    return {array.getData() + first * bytes,
            std::min(size, end - first) * bytes};
  }

  /// Valid until the next is read.
  ArrayRef<double> read(int64_t first, int64_t end) {
    auto block = MutableArrayRef<double>(values).take_front(end - first);
    array.get(first, block);
    return block;
  }

private:
  const Array &array;
  std::array<double, size> values;
};
} // namespace

Difference superopt::compareOutput(const Array &output, const Array &reference,
                                   const Policy &policy, bool summed) {
  if (output.getShape() != reference.getShape())
    return {"it has another shape"};
  if (!std::memcmp(output.getData(), reference.getData(), output.getNumBytes()))
    return {};
  ElementType type = output.getType();
  bool isExact = !type.isFloat() || (!policy.relaxed && !summed);
  Budget budget = policy.budget.value_or(Budget());
  budget.rtol += getRounding(type, summed);

  int64_t count = output.getNumElements(), rowLength = 1;
  for (int64_t size : output.getShape())
    rowLength = size > 1 ? size : rowLength;
  double errors = 0, squares = 0, worstShare = 0;
  int64_t worst = 0;
  Blocks outputs(output), references(reference);
  for (int64_t row = 0; row < count; row += rowLength) {
    int64_t end = row + rowLength;
    double rowSquares = 0;
    for (int64_t first = row; first < end; first += Blocks::size)
      for (double value : references.read(first, end))
        rowSquares += std::isfinite(value) ? value * value : 0;
    squares += rowSquares;
    double scale = 8 * std::sqrt(rowSquares / double(rowLength));
    for (int64_t first = row; first < end; first += Blocks::size) {
      if (outputs.getBytes(first, end) == references.getBytes(first, end))
        continue;
      for (auto [index, value, expected] : llvm::enumerate(
               outputs.read(first, end), references.read(first, end))) {
        int64_t position = first + int64_t(index);
        // A double does not hold every integer.
        if (type.isFloat() ? isSameResult(value, expected)
                           : outputs.getBytes(position, position + 1) ==
                                 references.getBytes(position, position + 1))
          continue;
        double error = std::abs(value - expected);
        errors += error * error;
        double share =
            error / getBudgetAllowance(budget, std::abs(expected) + scale);
        if (isExact || !std::isfinite(error))
          share = INFINITY;
        if (share > worstShare)
          std::tie(worstShare, worst) = std::pair(share, position);
      }
    }
  }
  if (worstShare > 1)
    return {llvm::formatv("element {0} is {1}, not {2}", worst,
                          output.format(worst), reference.format(worst)),
            worst};
  double allowance =
      budget.atol * std::sqrt(double(count)) + budget.rtol * std::sqrt(squares);
  if (std::sqrt(errors) <= allowance)
    return {"", worst};
  return {llvm::formatv("its error by norm is {0:e2} of {1:e2} allowed",
                        std::sqrt(errors), allowance),
          worst};
}

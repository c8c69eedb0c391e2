//===- Remez.cpp - Minimax fits on a grid ---------------------------------===//
//
// Remez's exchange algorithm, from the multipoint Pade approximant. The powers
// of u make an ill-conditioned basis, which double-doubles make up for.
//
//===----------------------------------------------------------------------===//

#include "Remez.h"

#include "llvm/ADT/STLExtras.h"

#include <vector>

using namespace mlir;
using namespace mlir::superopt;
using numerics::Wide;

constexpr unsigned maxExchanges = 8;
/// Peaks that differ by less than this factor are level.
constexpr double levelEnough = 1.04;

/// Solves by Gaussian elimination. Each row ends in its right side.
static SmallVector<Wide> solve(std::vector<SmallVector<Wide, 16>> rows) {
  size_t size = rows.size();
  for (size_t column = 0; column < size; ++column) {
    auto below = MutableArrayRef(rows).drop_front(column);
    std::swap(rows[column], *llvm::max_element(below, [&](auto &a, auto &b) {
                return std::abs(a[column].high) < std::abs(b[column].high);
              }));
    const auto &pivot = rows[column];
    for (auto &row : below.drop_front()) {
      Wide factor = row[column] / pivot[column];
      for (size_t index = column + 1; index <= size; ++index)
        row[index] = row[index] - factor * pivot[index];
    }
  }
  SmallVector<Wide> solution(size);
  for (size_t row = size; row-- > 0;) {
    Wide rest = rows[row][size];
    for (size_t index = row + 1; index < size; ++index)
      rest = rest - rows[row][index] * solution[index];
    solution[row] = rest / rows[row][row];
  }
  return solution;
}

static std::vector<Wide> evaluate(ArrayRef<Wide> coefficients,
                                  ArrayRef<FitPoint> points) {
  std::vector<Wide> sums(points.size(), coefficients.back());
  for (Wide coefficient : llvm::reverse(coefficients.drop_back()))
    for (auto [sum, point] : llvm::zip(sums, points))
      sum = sum * point.u + coefficient;
  return sums;
}

/// The greatest error of each run of one sign, less the least of them until at
/// most `count` are left, which still alternate.
static SmallVector<unsigned> findPeaks(ArrayRef<double> errors, size_t count) {
  auto isLess = [&](unsigned a, unsigned b) {
    return std::abs(errors[a]) < std::abs(errors[b]);
  };
  SmallVector<unsigned> peaks = {0};
  for (unsigned index = 1; index < errors.size(); ++index) {
    if ((errors[index] < 0) != (errors[peaks.back()] < 0))
      peaks.push_back(index);
    else if (isLess(peaks.back(), index))
      peaks.back() = index;
  }
  while (peaks.size() > count) {
    unsigned *least = llvm::min_element(peaks, isLess);
    if (peaks.size() == count + 1)
      least =
          isLess(peaks.front(), peaks.back()) ? &peaks.front() : &peaks.back();
    if (least == &peaks.front() || least == &peaks.back()) {
      peaks.erase(least);
      continue;
    }
    least -= isLess(least[-1], least[1]);
    peaks.erase(least, least + 2);
  }
  return peaks;
}

/// `count` inner points, no two of them neighbours, that are spread as the
/// places between `peaks` are.
static SmallVector<unsigned> spreadNodes(ArrayRef<unsigned> peaks,
                                         unsigned count, unsigned numPoints) {
  SmallVector<unsigned> nodes;
  for (unsigned index = 0; index < count; ++index) {
    double place = (index + 0.5) / count * double(peaks.size() - 1);
    auto before = size_t(place);
    double node = peaks[before] + (place - double(before)) *
                                      (peaks[before + 1] - peaks[before]);
    nodes.push_back(std::clamp(unsigned(node + 0.5),
                               nodes.empty() ? 1 : nodes.back() + 2,
                               numPoints - 2 * (count - index)));
  }
  return nodes;
}

std::optional<Fit> superopt::fitMinimax(ArrayRef<FitPoint> points,
                                        unsigned pDegree, unsigned qDegree,
                                        ArrayRef<unsigned> peaks) {
  unsigned numPoints = points.size(), numFree = pDegree + 1 + qDegree;
  assert(2 * numFree < numPoints && "too few points for these degrees");
  SmallVector<unsigned> ends = {0, numPoints - 1};
  SmallVector<unsigned> nodes =
      spreadNodes(peaks.size() > 1 ? peaks : ends, numFree, numPoints);

  std::optional<Fit> best;
  std::vector<Wide> denominators;
  std::vector<double> errors(numPoints);
  for (unsigned exchange = 0; exchange <= maxExchanges; ++exchange) {
    // p - y q = 0 at first, and then +-level * tolerance * (the last q).
    std::vector<SmallVector<Wide, 16>> rows;
    for (auto [index, node] : llvm::enumerate(nodes)) {
      const FitPoint &point = points[node];
      auto &row = rows.emplace_back();
      for (Wide term{1}; row.size() <= pDegree; term = term * point.u)
        row.push_back(term);
      for (Wide term = -point.y; row.size() < numFree;)
        row.push_back(term = term * point.u);
      if (exchange > 0)
        row.push_back(Wide{index % 2 ? point.tolerance : -point.tolerance} *
                      denominators[node]);
      row.push_back(point.y);
    }
    SmallVector<Wide> solution = solve(std::move(rows));
    Fit fit{{solution.begin(), solution.begin() + pDegree + 1}, {Wide{1}}, 0};
    llvm::append_range(fit.q, ArrayRef(solution).slice(pDegree + 1, qDegree));

    denominators = evaluate(fit.q, points);
    for (auto [error, p, q, point] :
         llvm::zip(errors, evaluate(fit.p, points), denominators, points)) {
      error = (p - point.y * q).high / (q.high * point.tolerance);
      if (!(q.high > 0) || !std::isfinite(error))
        return best;
      fit.share = std::max(fit.share, std::abs(error));
    }
    nodes = fit.peaks = findPeaks(errors, numFree + 1);
    bool isLevel = llvm::all_of(nodes, [&](unsigned node) {
      return std::abs(errors[node]) * levelEnough >= fit.share;
    });
    if (!best || fit.share < best->share)
      best = std::move(fit);
    if (isLevel || nodes.size() <= numFree)
      break;
  }
  return best;
}

//===- Ladder.cpp - Fits of rising degree, ready to be built --------------===//

#include "Ladder.h"
#include "Remez.h"

#include "llvm/Support/FormatVariadic.h"

#include <numbers>

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::numerics;

constexpr unsigned numPoints = 144;
/// The greatest degree of a polynomial, and the greatest sum of a rational's.
constexpr unsigned maxDegree = 32, maxRationalDegree = 20;

//===----------------------------------------------------------------------===//
// Building
//===----------------------------------------------------------------------===//

/// Estrin's scheme: a few more products than Horner's, in a shallow tree.
static Expr estrin(Expr x, ArrayRef<double> coefficients) {
  SmallVector<Expr> sums;
  for (size_t index = 0; index < coefficients.size(); index += 2)
    sums.push_back(horner(x, coefficients.drop_front(index).take_front(2)));
  while (sums.size() > 1) {
    x = x * x;
    SmallVector<Expr> pairs;
    for (size_t index = 0; index < sums.size(); index += 2)
      pairs.push_back(index + 1 < sums.size()
                          ? sums[index + 1].fma(x, sums[index])
                          : sums[index]);
    sums = std::move(pairs);
  }
  return sums.front();
}

/// Horner's scheme on the even and on the odd terms: two chains of half the
/// length, in few registers.
static Expr hornerInHalves(Expr x, ArrayRef<double> coefficients) {
  Expr square = x * x;
  SmallVector<Expr, 2> sums;
  size_t last = coefficients.size() - 1;
  for (size_t parity : {0, 1})
    sums.push_back(x.constant(coefficients[last - (last + parity) % 2]));
  for (size_t index = coefficients.size() - 2; index-- > 0;)
    sums[index % 2] = sums[index % 2].fma(square, coefficients[index]);
  return sums[1].fma(x, sums[0]);
}

/// By the scheme whose ops and longest chain both take the least time.
static Expr evaluate(Expr x, ArrayRef<double> coefficients,
                     const Pipeline &pipeline) {
  double degree = double(coefficients.size() - 1);
  double depth = llvm::Log2_64_Ceil(coefficients.size());
  auto getTime = [&](double ops, double chain) {
    return std::max(ops, chain * pipeline.latency - pipeline.lookahead);
  };
  double plain = getTime(degree, degree);
  double halves = getTime(degree + 1, std::floor(degree / 2) + 2);
  double tree = getTime(degree + depth - 1, depth);
  if (degree < 3 || plain <= std::min(halves, tree))
    return horner(x, coefficients);
  return halves <= tree ? hornerInHalves(x, coefficients)
                        : estrin(x, coefficients);
}

Expr Approximant::build(Expr x, Value square) const {
  Expr t = shape.anchor == 0 ? x : x - shape.anchor;
  std::optional<Expr> known;
  if (square && shape.anchor == 0)
    known = x.wrap(square);
  auto getSquare = [&] { return known ? *known : *(known = t * t); };

  Expr u = t;
  if (shape.isInSquare && center != 0 && !known && shape.power < 2)
    u = t.fma(t, -center);
  else if (shape.isInSquare)
    u = center == 0 ? getSquare() : getSquare() - center;
  else if (center != 0)
    u = t - center;

  Expr result = evaluate(u, p, pipeline);
  if (!q.empty())
    result = divider.divide(result, evaluate(u, q, pipeline));
  unsigned power = shape.power;
  if (shape.offset != 0) {
    result = result.fma(t, shape.offset);
    --power;
  }
  for (; power >= 2; power -= 2)
    result = result * getSquare();
  return power ? result * t : result;
}

std::string Approximant::getName() const {
  unsigned step = shape.isInSquare ? 2 : 1;
  size_t degree = shape.power + step * (p.size() - 1);
  if (q.empty())
    return llvm::formatv("polynomial-{0}", degree);
  return llvm::formatv("rational-{0}-{1}", degree, step * (q.size() - 1));
}

Approximant Approximant::times(double factor) const {
  Approximant scaled = *this;
  scaled.shape.offset *= factor;
  for (double &coefficient : scaled.p)
    coefficient *= factor;
  return scaled;
}

//===----------------------------------------------------------------------===//
// Fitting
//===----------------------------------------------------------------------===//

/// The coefficients of `polynomial(u - center)`.
static SmallVector<Wide> shift(SmallVector<Wide> polynomial, double center) {
  for (size_t first = 0; first + 1 < polynomial.size(); ++first)
    for (size_t index = polynomial.size() - 1; index-- > first;)
      polynomial[index] =
          polynomial[index] - polynomial[index + 1] * Wide{center};
  return polynomial;
}

/// The value of a polynomial, and the sum of its terms' magnitudes.
static std::pair<double, double> sumTerms(ArrayRef<double> polynomial,
                                          double u) {
  double value = 0, magnitude = 0;
  for (double coefficient : llvm::reverse(polynomial)) {
    value = value * u + coefficient;
    magnitude = magnitude * std::abs(u) + std::abs(coefficient);
  }
  return {value, magnitude};
}

namespace {
class Fitter {
public:
  Fitter(const Shape &shape, const Demand &demand)
      : shape(shape), demand(demand), type(*Scalar::get(demand.type)),
        roundoff(getRoundoff(demand)) {}

  /// Turns the curve into R on Chebyshev's points. Fails if it is not finite.
  bool tabulate(const Curve &curve, double lo, double hi,
                ToleranceFn getTolerance) {
    auto toU = [&](double x) {
      Wide t = Wide::sum(x, -shape.anchor);
      return shape.isInSquare ? t * t : t;
    };
    double first = toU(lo).high, last = toU(hi).high;
    if (!(first < last) || !std::isfinite(last - first))
      return false;
    center = type.round(first / 2 + last / 2);

    double greatest = 0;
    SmallVector<Wide> leads;
    for (unsigned index = 0; index < numPoints; ++index) {
      double angle = std::numbers::pi * index / (numPoints - 1);
      double u =
          first + (last - first) * (1 - applyToDoubles(Opcode::Cos, angle)) / 2;
      double x = shape.isInSquare ? std::sqrt(u) : u + shape.anchor;
      x = index + 1 == numPoints ? hi : std::clamp(x, lo, hi);
      // R is 0 / 0 at the anchor.
      if (shape.power && x == shape.anchor)
        x += (x == hi ? lo - hi : hi - lo) * 0x1p-20;

      double y = curve(x), tolerance = getTolerance(x, y);
      double error =
          std::max(std::min(tolerance, std::abs(y)) * demand.leastShare,
                   std::abs(y) * roundoff);
      Wide exact = curve(x, std::isfinite(error) ? error / 16 : 0);
      y = exact.high;
      if (!std::isfinite(y))
        return false;
      greatest = std::max(greatest, std::abs(y));
      tolerance = std::max(getTolerance(x, y), std::abs(y) * roundoff / 2);
      if (y != 0)
        leastRelative = std::min(leastRelative, tolerance / std::abs(y));

      Wide t = Wide::sum(x, -shape.anchor), lead{1};
      for (unsigned count = 1; count <= shape.power; ++count) {
        if (count == shape.power)
          exact = exact - lead * Wide{shape.offset};
        lead = lead * t;
      }
      leads.push_back(lead);
      points.push_back({toU(x) - Wide{center}, exact / lead, tolerance});
    }
    for (auto [point, lead] : llvm::zip(points, leads))
      point.tolerance =
          std::min(point.tolerance, greatest) / std::abs(lead.high);
    return true;
  }

  /// Adds rungs up to `limit` in the sum of the degrees. Returns the sum at
  /// which no more accuracy is wanted or to be had, or else `limit`.
  unsigned climb(bool isRational, unsigned limit) {
    SmallVector<unsigned> peaks;
    SmallVector<double> shares;
    for (unsigned degree = isRational || !shape.power; degree <= limit;
         ++degree) {
      unsigned qDegree = isRational ? (degree + 1) / 2 : 0;
      std::optional<Fit> fit =
          fitMinimax(points, degree - qDegree, qDegree, peaks);
      double last = shares.empty() ? INFINITY : shares.back();
      shares.push_back(fit ? std::min(fit->share, last) : last);
      if (isHopeless(shares, limit - degree))
        break;
      if (!fit || fit->share > 0.9 * last)
        continue;
      peaks = fit->peaks;
      if (fit->share > demand.greatestShare)
        continue;
      double noise = addRung(*fit);
      if (fit->share <= std::max(demand.leastShare, noise / 4))
        return noise <= 1 ? degree : limit;
    }
    return limit;
  }

  Divider getDivider() const {
    return Divider::get(demand, leastRelative * demand.leastShare);
  }

  std::vector<Approximant> rungs;

private:
  /// Whether even twice the recent gains would not do in `remaining` steps.
  bool isHopeless(ArrayRef<double> shares, unsigned remaining) const {
    constexpr size_t window = 4;
    if (shares.size() < 2 * window)
      return false;
    double share = shares.back(),
           gain = share / shares.drop_back(window).back();
    for (unsigned steps = 0; steps < 2 * remaining; steps += window)
      share *= gain;
    return !(share <= demand.greatestShare);
  }

  /// The share that the rounding of coefficients and sums is likely to take.
  double getNoise(const Approximant &rung) const {
    auto underflows = [&](double coefficient) {
      return std::abs(coefficient) < type.getSmallestNormal();
    };
    if (underflows(rung.p.back()) ||
        (!rung.q.empty() && underflows(rung.q.back())))
      return INFINITY;
    double noise = 0;
    for (const FitPoint &point : points) {
      double u = point.u.high + (center - rung.center);
      double magnitude = sumTerms(rung.p, u).second;
      if (!rung.q.empty()) {
        auto [q, qMagnitude] = sumTerms(rung.q, u);
        magnitude =
            (magnitude + qMagnitude * std::abs(point.y.high)) / std::abs(q);
      }
      if (!std::isfinite(magnitude))
        return INFINITY;
      noise = std::max(noise, magnitude * roundoff / point.tolerance);
    }
    return noise;
  }

  /// Returns the rung's noise.
  double addRung(const Fit &fit) {
    auto round = [&](double origin) {
      Approximant rung{shape, origin, {}, {}, {}, demand.pipeline};
      for (Wide coefficient : shift(fit.p, center - origin))
        rung.p.push_back(type.round(coefficient.high));
      if (fit.q.size() > 1) {
        for (Wide coefficient : shift(fit.q, center - origin))
          rung.q.push_back(type.round(coefficient.high));
        rung.divider = getDivider();
      }
      return rung;
    };
    // Centering takes an op, so the validator gets its say in between.
    Approximant plain = round(0), centered = round(center);
    double plainNoise = getNoise(plain), centeredNoise = getNoise(centered);
    bool isCenteredBetter =
        plainNoise >
        std::max({2 * centeredNoise, fit.share / 4, demand.leastShare / 2});
    plain.share = fit.share + plainNoise;
    centered.share = fit.share + centeredNoise;
    if (!isCenteredBetter || plain.share <= demand.greatestShare)
      rungs.push_back(std::move(plain));
    if (isCenteredBetter)
      rungs.push_back(std::move(centered));
    // Beyond this the noise is more than an overestimate.
    llvm::erase_if(rungs, [&](const Approximant &rung) {
      return !(rung.share <= 8 * demand.greatestShare);
    });
    return isCenteredBetter ? centeredNoise : plainNoise;
  }

  const Shape &shape;
  const Demand &demand;
  Scalar type;
  double roundoff, center = 0, leastRelative = 1;
  std::vector<FitPoint> points;
};
} // namespace

std::vector<Approximant> superopt::fitLadder(const Curve &curve,
                                             const Shape &shape, double lo,
                                             double hi, ToleranceFn tolerance,
                                             const Demand &demand,
                                             Kinds kinds) {
  Fitter fitter(shape, demand);
  if (!fitter.tabulate(curve, lo, hi, tolerance))
    return {};
  double fma = std::max(demand.target->getCost("math.fma", demand.type), 1e-3);
  double limit = std::min<double>(maxDegree, demand.costLimit / fma);
  limit = fitter.climb(/*isRational=*/false, unsigned(limit));
  // A rational has to pay for its division with a lower degree.
  limit -= fitter.getDivider().cost / fma;
  if (kinds == Kinds::AlsoRationals && limit >= 1)
    fitter.climb(/*isRational=*/true,
                 std::min(unsigned(limit), maxRationalDegree));
  return std::move(fitter.rungs);
}

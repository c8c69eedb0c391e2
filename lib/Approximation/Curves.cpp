//===- Curves.cpp - One fit for a whole function --------------------------===//

#include "Ladder.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::numerics;

namespace {
/// A tolerance that stays under the leeway of a place and of its neighbours.
class Envelope {
public:
  explicit Envelope(const Demand &demand) {
    std::vector<Leeway> points = demand.leeway;
    llvm::sort(points, [](const Leeway &a, const Leeway &b) {
      return std::tie(a.variable, a.error) < std::tie(b.variable, b.error);
    });
    size_t size = points.size() / demand.resolution + 1;
    for (size_t first = 0; first < points.size(); first += size) {
      if (first)
        starts.push_back(points[first].variable);
      parts.push_back(Slack::get(ArrayRef(points)
                                     .take_front(first + 2 * size)
                                     .drop_front(first ? first - size : 0)));
    }
    if (parts.empty())
      parts.emplace_back();
  }

  double operator()(double x, double y) const {
    return parts[llvm::upper_bound(starts, x) - starts.begin()](x, y);
  }

private:
  /// Where each part but the first begins.
  SmallVector<double> starts;
  SmallVector<Slack> parts;
};

/// One end of the interval of a fit.
struct End {
  double place;
  /// The tolerance of all that is clamped to it.
  double tolerance = INFINITY;
};
} // namespace

/// The point nearest 0 from which `curve` is as good as constant up to `end`,
/// or else `end`.
static End findPlateau(const Curve &curve, double end, double otherEnd,
                       const Envelope &envelope, const Demand &demand) {
  End plateau{end};
  double limit = curve(end, /*error=*/0x1p-40).high;
  if (!std::isfinite(limit) ||
      std::abs(end) <= std::abs(otherEnd) * (end * otherEnd > 0))
    return plateau;
  double tolerance = envelope(end, limit);
  auto extend = [&](double x) {
    double least = std::min(tolerance, envelope(x, limit));
    double error = std::max(least * demand.leastShare,
                            std::abs(limit) * getRoundoff(demand) / 2);
    if (!(std::abs(curve(x, error / 4).high - limit) <= error) ||
        std::abs(x) < 0x1p-4 || (x * end <= otherEnd * end))
      return false;
    tolerance = least;
    plateau = {x, least * (1 - demand.leastShare)};
    return true;
  };
  Scalar type = *Scalar::get(demand.type);
  if (!extend(std::clamp(end * 0.875, -0x1p10, 0x1p10)))
    return plateau;
  for (double factor : {0.75, 0.9375, 0.984375})
    while (extend(type.round(plateau.place * factor))) {
    }
  return plateau;
}

/// How many times `curve` is 0 at `anchor`, up to 3.
static unsigned getOrderOfZero(const Curve &curve, double anchor) {
  constexpr double step = 0x1p-24;
  if (std::abs(curve(anchor, /*error=*/0).high) > 0)
    return 0;
  double ratio = curve(anchor + 2 * step, /*error=*/0).high /
                 curve(anchor + step, /*error=*/0).high;
  for (unsigned order = 1; order <= 3; ++order)
    if (std::abs(ratio - (1 << order)) < 0.01)
      return order;
  return 0;
}

/// The shape in the square, if `curve` over x^order is even, or odd but for a
/// constant.
static std::optional<Shape> findSymmetry(const Curve &curve, unsigned order,
                                         double reach) {
  SmallVector<double, 2> means;
  bool isEven = true;
  double size = 0;
  for (double x : {0.37 * reach, 0.83 * reach}) {
    auto divide = [&](double at) {
      Wide value = curve(at, /*error=*/0);
      for (unsigned count = 0; count < order; ++count)
        value = value / Wide{at};
      return value;
    };
    Wide right = divide(x), left = divide(-x);
    size = std::max(size, std::abs(right.high) * 0x1p-80);
    isEven &= std::abs((right - left).high) <= size;
    means.push_back((right + left).high / 2);
  }
  if (isEven)
    return Shape{.power = order, .isInSquare = true};
  if (means[0] == means[1] && std::isfinite(means[0]))
    return Shape{.power = order + 1, .isInSquare = true, .offset = means[0]};
  return std::nullopt;
}

namespace {
class CurveFitter {
public:
  CurveFitter(const Curve &curve, const Demand &demand)
      : curve(curve), demand(demand), envelope(demand) {}

  std::vector<Approximation> run() {
    const FloatRange &range = demand.range;
    if (!range.hasNumbers())
      return {};
    End lo = findPlateau(curve, range.lo, range.hi, envelope, demand);
    End hi = findPlateau(curve, range.hi, range.lo, envelope, demand);
    double width = hi.place - lo.place;
    if (!std::isfinite(width))
      return {};
    plain.power = getOrderOfZero(curve, 0);
    symmetric = findSymmetry(curve, plain.power,
                             std::min(std::max(-lo.place, hi.place), 2.0));
    if (!range.mayBeZero())
      plain.power = 0;
    if (!plain.power && range.contains(1))
      if (unsigned order = getOrderOfZero(curve, 1))
        plain = {.power = order, .anchor = 1};

    fit(lo, hi);
    // A clamp costs as much as a degree or two.
    if (range.hi - range.lo != width && !range.mayBeInfinite())
      fit({range.lo}, {range.hi});
    return std::move(found);
  }

private:
  void fit(End lo, End hi) {
    const FloatRange &range = demand.range;
    auto getTolerance = [&](double x, double y) {
      return std::min({envelope(x, y), x <= lo.place ? lo.tolerance : INFINITY,
                       x >= hi.place ? hi.tolerance : INFINITY});
    };
    // Symmetry halves the degree on a range around 0, and may gain on another.
    double inner = std::min(-lo.place, hi.place);
    double outer = std::max(-lo.place, hi.place);
    if (!symmetric || inner < outer / 2)
      add(fitLadder(curve, plain, lo.place, hi.place, getTolerance, demand,
                    Kinds::AlsoRationals),
          lo.place, hi.place);
    if (!symmetric)
      return;
    auto getLesser = [&](double x, double y) {
      return std::min(range.contains(x) ? getTolerance(x, y) : INFINITY,
                      range.contains(-x) ? getTolerance(-x, curve(-x))
                                         : INFINITY);
    };
    add(fitLadder(curve, *symmetric, std::max(-inner, 0.0), outer, getLesser,
                  demand, Kinds::AlsoRationals),
        -outer, outer);
  }

  void add(ArrayRef<Approximant> ladder, double lo, double hi) {
    bool clamps = demand.range.lo < lo || demand.range.hi > hi;
    Formula clamp = getClamp(demand, demand.range, lo, hi);
    for (const Approximant &rung : ladder) {
      Implementation implementation =
          implement((clamps ? "clamped-" : "") + rung.getName(),
                    [=](Expr x) { return rung.build(clamp(x)); });
      if (!clamps)
        implementation.build =
            [ofOne = implementation.build,
             ofTwo = implement("",
                               [=](Expr x, Expr square) {
                                 return rung.build(x, square);
                               })
                         .build](OpBuilder &builder, Location loc,
                                 ValueRange inputs) {
              return (inputs.size() > 1 ? ofTwo : ofOne)(builder, loc, inputs);
            };
      found.push_back({std::move(implementation), rung.share});
    }
  }

  const Curve &curve;
  const Demand &demand;
  Envelope envelope;
  Shape plain;
  std::optional<Shape> symmetric;
  std::vector<Approximation> found;
};
} // namespace

std::vector<Approximation> superopt::approximateCurve(const Curve &curve,
                                                      const Demand &demand) {
  return CurveFitter(curve, demand).run();
}

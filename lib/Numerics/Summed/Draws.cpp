//===- Draws.cpp - The data on which summed results are tested ------------===//

#include "Draws.h"
#include "superopt/Numerics/Sampler.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/xxhash.h"

#include <random>

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::numerics;

double Data::getScale() const {
  return std::ldexp(rung & 1 ? 1.5 : 1, rung >> 1);
}

std::string numerics::describe(Data data) {
  if (data.distribution > Distribution::Special)
    return llvm::formatv("{0:e1} {1}(0, 1)", data.getScale(),
                         data.distribution == Distribution::Bell ? "N" : "U");
  static constexpr StringLiteral names[] = {"N(0, 1) with scaled weights",
                                            "N(0, 1)",
                                            "U(0, 1)",
                                            "100 + N(0, 1)",
                                            "32 N(0, 1)",
                                            "large data",
                                            "large data and weights",
                                            "tiny data",
                                            "data far from zero",
                                            "data with a NaN or an infinity"};
  return names[unsigned(data.distribution)].str();
}

namespace {
/// The values from `center - radius` to `center + radius`.
struct Spread {
  double center, radius;
};
} // namespace

/// A bell curve is the mean of this many uniform numbers, which needs no libm.
constexpr int numTerms = 6, termBits = 21;
/// Its radius, in standard deviations.
constexpr double bellRadius = 4.242640687119285;

static Spread getSpread(Data data, Scalar type,
                        std::optional<double> weightScale) {
  Distribution distribution = data.distribution;
  if (distribution == Distribution::Uniform)
    return {0.5, 0.5};
  if (distribution == Distribution::Shifted)
    return {100, bellRadius};
  if (!type.format || distribution == Distribution::Normal)
    return {0, bellRadius};
  if (weightScale && distribution != Distribution::Huge)
    return {0, *weightScale * bellRadius};
  bool isHalf = type.format == &APFloat::IEEEhalf();
  switch (distribution) {
  case Distribution::Wide:
    return {0, 32 * bellRadius};
  case Distribution::Large:
  case Distribution::Huge:
    return {0, (isHalf ? 0x1p11 : 0x1p40) * bellRadius};
  case Distribution::Tiny:
    return {0, (isHalf ? 0x1p-10 : 0x1p-20) * bellRadius};
  case Distribution::Distant:
    // The squares of these have lost all digits of their differences.
    return {std::max(256.0, std::ldexp(2.0, type.getPrecision() / 2)),
            bellRadius};
  case Distribution::Positive:
    return {data.getScale() / 2, data.getScale() / 2};
  default:
    return {0, data.getScale() * bellRadius};
  }
}

static std::vector<Cell> drawInput(const Node &node, size_t size, Spread spread,
                                   bool isUniform, std::mt19937_64 &random) {
  Domain domain(node.type, node.range);
  double lo = domain.toNumber(domain.fromOrdinal(domain.getFirst()));
  double hi = domain.toNumber(domain.fromOrdinal(domain.getLast()));
  // Narrowed and moved no more than it must be to lie in the range.
  double radius = std::min(spread.radius, hi / 2 - lo / 2);
  double center = std::min(std::max(spread.center, lo + radius), hi - radius);

  std::vector<Cell> cells(size);
  for (Cell &cell : cells) {
    uint64_t bits[] = {random(), random()}, sum = 0;
    for (int term = 0; term < numTerms; ++term)
      sum += bits[term % 2] >> (term / 2 * termBits) & ((1 << termBits) - 1);
    double share = isUniform ? double(bits[0] >> 11) * 0x1p-53
                             : double(sum) / (numTerms << termBits);
    double number = center + radius * (2 * share - 1);
    if (node.type.format)
      cell.real = std::clamp(node.type.round(number), lo, hi);
    else
      cell.integer = std::llround(std::clamp(number, -0x1p62, 0x1p62));
  }
  return cells;
}

/// Where the element of a constant is taken that stands for `group`. The groups
/// are spread over the dimension from end to end, alike in all constants.
static int64_t pickIndex(const Axis &axis, int64_t group, const Draw &draw) {
  int64_t count = axis.getNumGroups();
  if (group == 0 || count == axis.size)
    return group;
  if (group == count - 1)
    return axis.size - 1;
  int64_t begin = axis.size * group / count;
  int64_t end = axis.size * (group + 1) / count;
  std::array<int64_t, 3> key = {group, draw.seed,
                                int64_t(draw.data.distribution)};
  uint64_t hash = llvm::xxh3_64bits(
      ArrayRef(reinterpret_cast<const uint8_t *>(key.data()), sizeof(key)));
  return begin + int64_t(hash % (end - begin));
}

/// An outlier would hide other errors, so most data have none.
static bool hasExtremes(Distribution distribution) {
  return distribution == Distribution::Normal ||
         distribution == Distribution::Wide ||
         distribution == Distribution::Tiny;
}

std::vector<Cell> numerics::drawLeaf(const Miniature &miniature, NodeId id,
                                     const Draw &draw) {
  const Node &node = miniature.tape[id];
  const Layout &layout = miniature.getAxes(id);
  if (layout.number)
    return {{.integer = *layout.number}};

  // Terms that repeat add up to more than independent ones would.
  std::optional<double> scale;
  if (std::optional<NodeId> sum = miniature.roles.getWeighted(id)) {
    ArrayRef<const Axis *> summed = miniature.getAxes(*sum).summed;
    double terms = countRepresented(summed);
    scale = std::sqrt(countStored(summed) / terms /
                      (node.kind == Node::Input ? terms : 1));
  }

  std::mt19937_64 random(uint64_t(id) << 32 | uint8_t(draw.data.rung) << 16 |
                         draw.seed << 8 | unsigned(draw.data.distribution));
  std::vector<Cell> cells;
  if (node.kind == Node::Input) {
    cells =
        drawInput(node, layout.size(), getSpread(draw.data, node.type, scale),
                  draw.data.distribution == Distribution::Uniform ||
                      draw.data.distribution == Distribution::Positive,
                  random);
    if (draw.special && draw.special->first == id)
      cells[random() % cells.size()].real = draw.special->second;
    return cells;
  }
  forEachStored(layout.axes, [&](ArrayRef<int64_t> index) {
    int64_t position = 0;
    for (auto [axis, coordinate] : llvm::zip_equal(layout.axes, index))
      position = position * axis->size + pickIndex(*axis, coordinate, draw);
    Cell &cell = cells.emplace_back(node.read(position));
    if (scale && node.type.format && !miniature.periods.wholeConstants)
      cell.real = node.type.round(cell.real * *scale);
  });
  if (hasExtremes(draw.data.distribution) &&
      countStored(layout.axes) < countRepresented(layout.axes)) {
    uint64_t place = random();
    for (Cell extreme : miniature.roles.getExtremes(id))
      cells[place++ % cells.size()] = extreme;
  }
  return cells;
}

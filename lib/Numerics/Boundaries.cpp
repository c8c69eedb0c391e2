//===- Boundaries.cpp - Where a program changes its behaviour -------------===//

#include "superopt/Numerics/Evaluator.h"
#include "superopt/Numerics/Sampler.h"

#include <cmath>
#include <numeric>
#include <set>

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::numerics;

/// Probes stay this many halvings of a binade away from a boundary, because any
/// change in rounding moves the very point where a value overflows.
constexpr int clearanceExponent = 11;

/// For each input, a hash of what every step did there: which comparisons held,
/// which operand each clamp took, and which values left the normal range.
static std::vector<uint64_t> getRegimes(const Program &program,
                                        Evaluator &evaluator,
                                        const Samples &samples) {
  using enum Opcode;
  std::vector<uint64_t> regimes(samples.size());
  for (size_t first = 0; first < samples.size();) {
    unsigned size = evaluator.run(samples, first);
    uint64_t *hashes = &regimes[first];
    for (auto [slot, step] : llvm::enumerate(program)) {
      if (step.opcode == Constant || (!step.type.format && step.opcode != CmpF))
        continue;
      const Cell *values = evaluator.get(slot), *clamped = nullptr;
      if (llvm::is_contained({Minimum, Maximum, MinNum, MaxNum}, step.opcode))
        clamped = evaluator.get(step.operands[0]);
      double normal = step.type.format ? step.type.getSmallestNormal() : 0;
      for (unsigned lane = 0; lane < size; ++lane) {
        unsigned regime;
        if (step.opcode == CmpF) {
          regime = values[lane].integer != 0;
        } else {
          double value = std::abs(values[lane].real);
          regime = (value > 0) + (value >= normal) + (value == INFINITY) +
                   4 * (clamped && clamped[lane].real == values[lane].real);
        }
        hashes[lane] = (hashes[lane] + regime + 1) * 0x9e3779b97f4a7c15;
        hashes[lane] ^= hashes[lane] >> 32;
      }
    }
    first += size;
  }
  return regimes;
}

namespace {
/// The line between two inputs, and the part of it that holds a boundary.
struct Segment {
  SmallVector<int64_t> from, to;
  uint64_t startRegime, endRegime;
  /// As fractions of the line.
  double start = 0, end = 1, clearance = 1;
};
} // namespace

/// The samples without NaN, in an order whose neighbours make good lines.
static SmallVector<size_t> getNeighbourOrder(ArrayRef<Domain> domains,
                                             const Samples &samples) {
  std::vector<std::pair<int64_t, size_t>> order;
  for (size_t index = 0; index < samples.size(); ++index) {
    bool hasNaN = false;
    for (auto [domain, cell] : llvm::zip(domains, samples[index]))
      hasNaN |= std::isnan(domain.toNumber(cell));
    if (!hasNaN)
      order.emplace_back(
          domains.size() == 1 ? domains[0].toOrdinal(samples[index][0]) : 0,
          // The random inputs, which come last, make the best lines.
          samples.size() - 1 - index);
  }
  llvm::sort(order);
  return llvm::map_to_vector(
      order, [&](auto entry) { return samples.size() - 1 - entry.second; });
}

/// Joins neighbouring samples that differ in regime, each two regimes once.
static std::vector<Segment> getSegments(ArrayRef<Domain> domains,
                                        const Samples &samples,
                                        ArrayRef<uint64_t> regimes,
                                        unsigned count) {
  SmallVector<size_t> order = getNeighbourOrder(domains, samples);

  std::vector<Segment> segments;
  std::set<std::pair<uint64_t, uint64_t>> seen;
  for (size_t i = 1; i < order.size() && segments.size() < count; ++i) {
    size_t a = order[i - 1], b = order[i];
    if (regimes[a] == regimes[b] ||
        !seen.emplace(regimes[a], regimes[b]).second)
      continue;
    Segment segment{{}, {}, regimes[a], regimes[b]};
    for (auto [domain, from, to] : llvm::zip(domains, samples[a], samples[b])) {
      segment.from.push_back(domain.toOrdinal(from));
      segment.to.push_back(domain.toOrdinal(to));
      double length =
          std::abs(double(segment.to.back()) - double(segment.from.back()));
      Scalar type = domain.getType();
      int bits = type.format ? type.getPrecision() - 1 - clearanceExponent : 0;
      segment.clearance = std::min(segment.clearance,
                                   std::ldexp(1.0, std::max(bits, 0)) / length);
    }
    segment.clearance = std::max(segment.clearance, 0x1p-32);
    segments.push_back(std::move(segment));
  }
  return segments;
}

Samples numerics::findBoundaries(const Program &program,
                                 ArrayRef<Domain> domains,
                                 const Samples &samples, unsigned count) {
  Evaluator evaluator(program);
  std::vector<Segment> segments = getSegments(
      domains, samples, getRegimes(program, evaluator, samples), count / 2);
  auto append = [&](Samples &to, const Segment &segment, double fraction) {
    SmallVector<Cell> input;
    for (auto [domain, first, last] :
         llvm::zip(domains, segment.from, segment.to))
      input.push_back(
          domain.interpolate(first, last, std::clamp(fraction, 0.0, 1.0)));
    to.append(input);
  };

  // A line may cross several boundaries: what lies beyond the first one found
  // is bisected in its turn.
  Samples probes(domains.size());
  while (!segments.empty() && probes.size() < count) {
    Samples middles(domains.size());
    for (const Segment &segment : segments)
      append(middles, segment, (segment.start + segment.end) / 2);
    std::vector<Segment> open;
    for (auto [segment, regime] :
         llvm::zip(segments, getRegimes(program, evaluator, middles))) {
      double middle = (segment.start + segment.end) / 2;
      if (segment.end - segment.start <= segment.clearance) {
        append(probes, segment, segment.start - segment.clearance);
        append(probes, segment, segment.end + segment.clearance);
        continue;
      }
      if (regime == segment.startRegime) {
        segment.start = middle;
      } else {
        if (regime != segment.endRegime && domains.size() == 1 &&
            open.size() < count) {
          Segment &rest = open.emplace_back(segment);
          rest.start = middle;
          rest.startRegime = regime;
        }
        segment.end = middle;
        segment.endRegime = regime;
      }
      open.push_back(std::move(segment));
    }
    segments = std::move(open);
  }
  return probes;
}

namespace {
/// A value of a program, and a number whose crossing is delicate.
struct Crossing {
  Slot slot;
  double level;

  bool operator==(const Crossing &) const = default;
};
} // namespace

/// The places where a function has a pole or its domain ends.
static SmallVector<Crossing> getSingularities(const Program &program) {
  using enum Opcode;
  SmallVector<Crossing> crossings;
  auto add = [&](Slot slot, double level) {
    Crossing crossing{slot, level};
    // An input's own are among the special values.
    if (!program[slot].operands.empty() &&
        !llvm::is_contained(crossings, crossing))
      crossings.push_back(crossing);
  };
  for (auto [slot, step] : llvm::enumerate(program)) {
    auto isAny = [&](std::initializer_list<Opcode> opcodes) {
      return llvm::is_contained(opcodes, step.opcode);
    };
    if (step.opcode == Tan)
      add(slot, 0);
    if (step.opcode == DivF)
      add(step.operands[1], 0);
    if (isAny({Atan2, Cbrt, Log, Log10, Log2, PowF, PowI, Rsqrt, Sqrt}))
      add(step.operands[0], 0);
    if (isAny({Acos, Asin, Atanh, Log1p}))
      add(step.operands[0], -1);
    if (isAny({Acos, Acosh, Asin, Atanh}))
      add(step.operands[0], 1);
  }
  return crossings;
}

/// For each input, 1 above the level, 2 below it, and else 0.
static std::vector<uint64_t> getSides(Evaluator &evaluator, Crossing crossing,
                                      const Samples &samples) {
  std::vector<uint64_t> sides;
  while (sides.size() < samples.size()) {
    unsigned size = evaluator.run(samples, sides.size());
    for (Cell value : ArrayRef(evaluator.get(crossing.slot), size))
      sides.push_back((value.real > crossing.level) +
                      2 * (value.real < crossing.level));
  }
  return sides;
}

/// Appends every second input of the bisection of up to `count` crossings.
static void closeIn(Evaluator &evaluator, Crossing crossing,
                    ArrayRef<Domain> domains, const Samples &samples,
                    unsigned count, Samples &probes) {
  std::vector<uint64_t> sides = getSides(evaluator, crossing, samples);
  std::vector<Segment> segments;
  std::optional<size_t> last;
  for (size_t index : getNeighbourOrder(domains, samples)) {
    if (!sides[index])
      continue;
    if (last && sides[*last] != sides[index]) {
      Segment segment{{}, {}, sides[*last], sides[index]};
      for (auto [domain, from, to] :
           llvm::zip(domains, samples[*last], samples[index])) {
        segment.from.push_back(domain.toOrdinal(from));
        segment.to.push_back(domain.toOrdinal(to));
      }
      segments.push_back(std::move(segment));
    }
    last = index;
  }
  // Of a line's many crossings, the middle ones have moderate magnitudes.
  if (segments.size() > count) {
    segments.erase(segments.begin(),
                   segments.begin() + (segments.size() - count) / 2);
    segments.resize(count);
  }

  unsigned numHalvings = 0;
  for (const Domain &domain : domains)
    numHalvings = std::max(numHalvings, domain.getType().width);
  for (unsigned halving = 0; halving < numHalvings; ++halving) {
    Samples middles(domains.size());
    for (const Segment &segment : segments) {
      SmallVector<Cell> input;
      for (auto [domain, from, to] :
           llvm::zip(domains, segment.from, segment.to))
        input.push_back(domain.fromOrdinal(std::midpoint(from, to)));
      middles.append(input);
      if (halving % 2)
        probes.append(input);
    }
    for (auto [segment, side] :
         llvm::zip(segments, getSides(evaluator, crossing, middles)))
      for (auto [from, to] : llvm::zip(segment.from, segment.to))
        (side == segment.startRegime ? from : to) = std::midpoint(from, to);
  }
}

Samples numerics::findCrossings(const Program &program,
                                ArrayRef<Domain> domains,
                                const Samples &samples, bool withRoots) {
  constexpr unsigned maxRoots = 8, maxSingularities = 8, maxEach = 3;
  Evaluator evaluator(program);
  Samples probes(domains.size());
  if (withRoots)
    closeIn(evaluator, {Slot(program.size() - 1), 0}, domains, samples,
            maxRoots, probes);
  SmallVector<Crossing> singularities = getSingularities(program);
  for (Crossing crossing : ArrayRef(singularities).take_back(maxSingularities))
    closeIn(evaluator, crossing, domains, samples, maxEach, probes);
  return probes;
}

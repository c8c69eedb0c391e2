//===- Sampler.cpp - Seeded inputs that find errors -----------------------===//

#include "superopt/Numerics/Sampler.h"

#include <cmath>

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::numerics;

Domain::Domain(Scalar type, const std::optional<InputRange> &range)
    : type(type), withNaN(type.format && !range) {
  InputRange ends = range.value_or(InputRange());
  first = toOrdinal(round(ends.lo));
  last = toOrdinal(round(ends.hi));
  // A range beyond the signed integers means unsigned ones, which wrap in
  // cells.
  if (!type.format && ends.hi >= std::ldexp(1.0, type.width - 1) &&
      (std::isfinite(ends.hi) || type.width == 1))
    first = llvm::minIntN(type.width);
}

Cell Domain::round(double number) const {
  if (type.format)
    return {.real = type.round(number)};
  double limit = std::ldexp(1.0, type.width - 1);
  if (number >= limit)
    return {.integer = llvm::maxIntN(type.width)};
  return {.integer = int64_t(std::max(number, -limit))};
}

int64_t Domain::toOrdinal(Cell value) const {
  if (!type.format)
    return value.integer;
  int64_t magnitude = type.toBits(std::abs(value.real));
  return value.real < 0 ? -magnitude : magnitude;
}

Cell Domain::fromOrdinal(int64_t ordinal) const {
  if (!type.format)
    return {.integer = ordinal};
  double magnitude = type.fromBits(std::abs(ordinal));
  return {.real = ordinal < 0 ? -magnitude : magnitude};
}

Cell Domain::interpolate(int64_t from, int64_t to, double fraction) const {
  if (from > to) {
    std::swap(from, to);
    fraction = 1 - fraction;
  }
  uint64_t span = uint64_t(to) - uint64_t(from);
  double offset = std::max(fraction, 0.0) * double(span) + 0.5;
  return fromOrdinal(offset >= double(span) ? to : from + uint64_t(offset));
}

Cell Domain::move(Cell value, double distance) const {
  if (std::isnan(toNumber(value)))
    return value;
  int64_t ordinal;
  if (llvm::AddOverflow(toOrdinal(value), int64_t(distance), ordinal))
    return value;
  return fromOrdinal(std::clamp(ordinal, first, last));
}

std::optional<Cell> Domain::find(double number) const {
  if (std::isnan(number))
    return withNaN ? std::optional(Cell{.real = number}) : std::nullopt;
  Cell value = round(number);
  int64_t ordinal = toOrdinal(value);
  if (ordinal < first || ordinal > last)
    return std::nullopt;
  return value;
}

/// Steele, Lea and Flood's SplitMix64.
uint64_t Sampler::next() {
  uint64_t bits = state += 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

double Sampler::scatter(int leastExponent, int greatestExponent) {
  int exponent = leastExponent + int(pick(greatestExponent - leastExponent));
  double magnitude = std::ldexp(1 + uniform(), exponent);
  return pick(2) ? magnitude : -magnitude;
}

static SmallVector<Cell> getSpecialValues(const Domain &domain) {
  SmallVector<Cell> values = {domain.fromOrdinal(domain.getFirst()),
                              domain.fromOrdinal(domain.getLast())};
  SmallVector<double> numbers = {0, 1, 2, 0.5, 10};
  if (Scalar type = domain.getType(); type.format) {
    double largest = type.getLargest(), normal = type.getSmallestNormal();
    llvm::append_values(numbers, NAN, largest, largest / 2, std::sqrt(largest),
                        normal, normal / 2, std::sqrt(normal),
                        type.fromBits(1));
  }
  for (double number : numbers)
    for (double sign : {1, -1})
      if (std::optional<Cell> value = domain.find(sign * number))
        values.push_back(*value);
  return values;
}

namespace {
enum Distribution : unsigned {
  Normal,
  ScaledNormal,
  Moderate,
  WideRange,
  UniformInValue,
  UniformInBits,
  NearConstant,
  NearEnd,
};
} // namespace

/// Most errors peak at moderate arguments, so those get the most draws.
constexpr Distribution distributions[] = {
    Normal,        ScaledNormal,  ScaledNormal,  ScaledNormal, ScaledNormal,
    Moderate,      Moderate,      Moderate,      WideRange,    UniformInValue,
    UniformInBits, UniformInBits, UniformInBits, NearConstant, NearEnd};

Cell Sampler::draw(const Domain &domain, unsigned distribution,
                   ArrayRef<double> constants) {
  Scalar type = domain.getType();
  int precision = type.format ? type.getPrecision() : 8;
  double lo = domain.toNumber(domain.fromOrdinal(domain.getFirst()));
  double hi = domain.toNumber(domain.fromOrdinal(domain.getLast()));
  if (type.format) {
    lo = std::clamp(lo, -type.getLargest(), type.getLargest());
    hi = std::clamp(hi, -type.getLargest(), type.getLargest());
  }

  std::optional<Cell> value;
  switch (distribution) {
  case Normal:
  case ScaledNormal: {
    // Four uniform numbers add up to a bell with this variance of 1/3.
    double sum = -2;
    for (int i = 0; i < 4; ++i)
      sum += uniform();
    sum *= std::sqrt(3.0);
    value = domain.find(distribution == Normal ? sum : sum * (2 << pick(3)));
    break;
  }
  case Moderate:
    value = domain.find(scatter(-4, type.width == 64 ? 11 : 8));
    break;
  case WideRange:
    value = domain.find(type.format ? scatter(-precision - 8, precision + 8)
                                    : scatter(0, type.width));
    break;
  case UniformInBits:
    return domain.interpolate(domain.getFirst(), domain.getLast(), uniform());
  case NearConstant:
    if (!constants.empty()) {
      double constant = constants[pick(constants.size())];
      constant = pick(4) ? constant : 1 / constant;
      if ((value = domain.find(pick(2) ? constant : -constant)))
        value = domain.move(*value, scatter(-2, precision - 2));
    }
    break;
  case NearEnd:
    value = domain.find(pick(2) ? lo : hi);
    if (value)
      value = domain.move(*value, scatter(0, precision + 1));
    break;
  }
  if (value)
    return *value;
  double fraction = uniform();
  return domain.find(lo * (1 - fraction) + hi * fraction)
      .value_or(domain.fromOrdinal(domain.getFirst()));
}

Samples Sampler::drawMixed(const Program &source, unsigned count) {
  SmallVector<double> constants;
  for (const Step &step : source)
    if (step.opcode == Opcode::Constant && step.type.format)
      constants.push_back(step.immediate.real);
  auto specials = llvm::map_to_vector(domains, getSpecialValues);
  auto drawSpecial = [&](size_t variable) {
    return specials[variable][pick(specials[variable].size())];
  };
  auto pickDistribution = [&] {
    return distributions[pick(std::size(distributions))];
  };

  size_t width = domains.size();
  Samples samples(width);
  SmallVector<Cell> input(width);
  auto drawAll = [&](unsigned distribution) {
    for (auto [cell, domain] : llvm::zip(input, domains))
      cell = draw(domain, distribution, constants);
  };
  if (width == 0) {
    samples.append(input);
    return samples;
  }

  // Each special value of each variable, among ordinary ones.
  for (auto [variable, values] : llvm::enumerate(specials)) {
    for (Cell value : values) {
      drawAll(Normal);
      input[variable] = value;
      samples.append(input);
    }
  }

  count += samples.size();
  while (samples.size() < count) {
    drawAll(pickDistribution());
    size_t a = pick(width), b = pick(width);
    switch (width == 1 ? 0 : pick(8)) {
    case 1:
      for (auto [cell, domain] : llvm::zip(input, domains))
        cell = draw(domain, pickDistribution(), constants);
      break;
    case 2:
      input[a] = drawSpecial(a);
      input[b] = drawSpecial(b);
      break;
    case 3:
      for (size_t variable = 0; variable < width; ++variable)
        if (pick(4))
          input[variable] = drawSpecial(variable);
      break;
    case 4:
    case 5: {
      // Equal, opposite or nearly so: one pair, or several at once.
      bool negate = pick(4) == 0;
      int reach = int(pick(domains[a].getType().width * 3 / 4 + 1));
      for (unsigned pairs = 1 + pick(width - 1); pairs > 0; --pairs) {
        a = pick(width);
        b = (a + 1 + pick(width - 1)) % width;
        double number = domains[a].toNumber(input[a]);
        if (std::optional<Cell> twin =
                domains[b].find(negate ? -number : number))
          input[b] = domains[b].move(*twin, scatter(reach - 4, reach));
      }
      break;
    }
    default:
      break;
    }
    samples.append(input);
  }
  return samples;
}

Samples Sampler::drawAround(const Samples &centers, double radius,
                            unsigned count) {
  Samples samples(domains.size());
  for (unsigned index = 0; index < count; ++index) {
    SmallVector<Cell> input(centers[index % centers.size()]);
    // Moving only some of the variables keeps the others on a ridge.
    bool all = pick(2);
    size_t chosen = pick(domains.size());
    for (auto [variable, domain] : llvm::enumerate(domains)) {
      if (!all && variable != chosen)
        continue;
      Scalar type = domain.getType();
      double binade = type.format ? std::ldexp(1.0, type.getPrecision() - 1)
                                  : std::abs(domain.toNumber(input[variable]));
      double reach = std::clamp(binade * radius, 4.0, 0x1p60);
      input[variable] =
          domain.move(input[variable], (2 * uniform() - 1) * reach);
    }
    samples.append(input);
  }
  return samples;
}

Samples Sampler::enumerate() const {
  const Domain &domain = domains.front();
  Samples samples(1);
  for (double number : {-0.0, double(NAN)})
    if (std::optional<Cell> value = domain.find(number))
      samples.append(*value);
  for (int64_t ordinal = domain.getFirst(); ordinal <= domain.getLast();
       ++ordinal)
    samples.append(domain.fromOrdinal(ordinal));
  return samples;
}

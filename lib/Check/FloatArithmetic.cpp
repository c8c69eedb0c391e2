//===- FloatArithmetic.cpp - One float function, applied three ways -------===//

#include "FloatArithmetic.h"

#include <array>

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::check;

namespace {
template <typename Real>
using Box = std::array<Hull<Real>, 3>;

/// The points of a hull at which a function takes its extreme values.
template <typename Real>
struct Extremes {
  explicit Extremes(const Hull<Real> &hull) {
    if (hull.hasNumbers())
      points[count++] = hull.lo;
    if (precedes(hull.lo, hull.hi))
      points[count++] = hull.hi;
    if (std::signbit(hull.lo) != std::signbit(hull.hi) && count == 2) {
      points[count++] = -0.0;
      points[count++] = 0.0;
    }
    // Domains end at these too.
    for (Real edge : {-1, 1})
      if (std::max(hull.lo - edge, edge - hull.hi) < 0)
        points[count++] = edge;
    if (hull.hasNaN || count == 0)
      points[count++] = NAN;
  }
  const Real *begin() const { return points; }
  const Real *end() const { return points + count; }

  Real points[7];
  unsigned count = 0;
};
} // namespace

/// The results of `fn` at the extreme points of `box`.
template <typename Real, typename Fn>
static Hull<Real> sample(Fn fn, const Box<Real> &box) {
  Hull<Real> results;
  Extremes<Real> as(box[0]), bs(box[1]), cs(box[2]);
  for (Real a : as)
    for (Real b : bs)
      for (Real c : cs)
        results.add(fn(a, b, c));
  return results;
}

/// The results of `fn` on all of `box`.
template <typename Real, typename Fn>
static Hull<Real> sweep(Fn fn, FloatFunction::Trait trait,
                        const Box<Real> &box) {
  Hull<Real> results = sample(fn, box);
  Real width = box[0].hi - box[0].lo;
  if (trait == FloatFunction::Wave && width > 0) {
    // A curvature of at most one bounds a crest between the ends.
    Real crest = width * width / 8;
    results.add(std::fmax(results.lo - crest, Real(-1)));
    results.add(std::fmin(results.hi + crest, Real(1)));
  } else if (trait == FloatFunction::Tangent && width > 0 &&
             (width > 3 || fn(box[0].lo, 0, 0) > fn(box[0].hi, 0, 0))) {
    results.add({-infinity, infinity});
  } else if (trait == FloatFunction::Remainder && results.hasNumbers()) {
    auto getQuotient = [](Real a, Real b, Real) { return std::trunc(a / b); };
    Real limit = std::fmax(-box[1].lo, box[1].hi);
    if (!sample(getQuotient, box).isPoint())
      results.add({-limit, limit});
  } else if (trait == FloatFunction::UnorderedZeros &&
             ((box[0].contains(0.0) && box[1].contains(-0.0)) ||
              (box[0].contains(-0.0) && box[1].contains(0.0)))) {
    results.add({-0.0, 0.0});
  } else if (trait == FloatFunction::SignCopying && box[1].hasNaN) {
    results.add({-results.hi, -results.lo});
  }
  return results;
}

/// The farthest value toward `direction` that an inexact op may give for
/// `exact`. Zeros, infinities and limits are special cases, and signs are kept.
template <typename Real>
static double stretch(Real exact, int direction, FloatFunction::Trait trait,
                      const Format &format) {
  if (exact == 0 || std::isinf(exact) ||
      (trait == FloatFunction::Saturating && std::abs(exact) == 1))
    return format.round(exact);
  Real limit = exact + direction * 4 * Real(format.getUlp(exact));
  if (std::signbit(limit) != std::signbit(exact))
    return std::copysign(0.0, exact);
  double rounded = format.round(limit);
  // Stay within the limit, not just near it.
  if (std::isfinite(rounded) && (rounded - limit) * direction > 0)
    rounded = format.round(limit - direction * Real(format.getUlp(limit)) / 2);
  return rounded;
}

template <typename Real>
static Scalar applyIn(const FloatFunction &function,
                      Real (*wide)(Real, Real, Real),
                      ArrayRef<const Scalar *> operands, const Format &format) {
  Scalar result;
  result.flags = 0;
  Real machine[3] = {}, reference[3] = {};
  Box<Real> strict, perturbed;
  bool isFixed = true, isRounded = false;
  for (size_t index = 0; index < 3; ++index) {
    if (index >= operands.size()) {
      strict[index] = perturbed[index] = {0, 0};
      continue;
    }
    const Scalar &operand = *operands[index];
    result.flags |= operand.flags;
    machine[index] = operand.machine;
    reference[index] = operand.reference;
    strict[index] = {operand.strict.lo, operand.strict.hi,
                     operand.strict.hasNaN};
    perturbed[index].add(reference[index] - operand.bound);
    perturbed[index].add(reference[index] + operand.bound);
    isFixed &= operand.strict.isPoint();
    isRounded |= operand.bound != 0 || reference[index] != machine[index];
  }

  // An `f64` op that rounds correctly must not round to `long double` first.
  auto unrounded = [&](Real a, Real b, Real c) -> Real {
    return function.accuracy == FloatFunction::Inexact
               ? wide(a, b, c)
               : function.inDouble(a, b, c);
  };
  Real centre = unrounded(machine[0], machine[1], machine[2]);
  result.machine = format.round(centre);

  Hull<Real> spread;
  spread.add(centre);
  if (!isFixed || function.trait == FloatFunction::UnorderedZeros ||
      function.trait == FloatFunction::SignCopying)
    spread.add(sweep(unrounded, function.trait, strict));
  result.strict = {format.round(spread.lo), format.round(spread.hi),
                   spread.hasNaN};
  if (function.accuracy == FloatFunction::Inexact && spread.hasNumbers())
    result.strict.add({stretch(spread.lo, -1, function.trait, format),
                       stretch(spread.hi, 1, function.trait, format)});

  if (function.accuracy == FloatFunction::Decision) {
    result.reference = result.machine;
    result.flags &= ~(Scalar::Overflowed | Scalar::NoReference);
    if (!result.strict.isPoint())
      result.flags |= Scalar::Forked;
    return result;
  }

  Real exact = wide(reference[0], reference[1], reference[2]);
  result.reference = exact;
  if (std::isfinite(exact)) {
    if (isRounded) {
      Hull<Real> moved = sweep(wide, function.trait, perturbed);
      result.bound = std::max({Real(0), moved.hi - exact, exact - moved.lo});
    }
    if (function.accuracy != FloatFunction::Exact)
      result.bound += format.getRoundingError(exact);
    if (function.trait == FloatFunction::Saturating && std::abs(exact) == 1 &&
        std::abs(reference[0]) > 1000)
      result.flags |= Scalar::Saturated;
    result.flags &= ~Scalar::Overflowed;
  } else if (result.is(Scalar::Overflowed)) {
    if (std::isnan(exact) || function.trait == FloatFunction::Compressing)
      result.flags |= Scalar::NoReference;
  } else if (std::isinf(exact) &&
             llvm::all_of(ArrayRef(reference, operands.size()),
                          [](Real x) { return std::isnormal(x); })) {
    result.flags |= Scalar::Overflowed;
  }
  return result;
}

Scalar FloatFunction::apply(ArrayRef<const Scalar *> operands,
                            const Format &format) const {
  return format.width == 64 ? applyIn(*this, inLongDouble, operands, format)
                            : applyIn(*this, inDouble, operands, format);
}

void check::admitRelaxed(Scalar &value, const Format &format) {
  if (!std::isfinite(value.reference))
    return;
  double reach = 4 * std::fmax(format.getUlp(value.reference), value.bound);
  value.strict.add(format.round(value.reference - reach));
  value.strict.add(format.round(value.reference + reach));
}

//===----------------------------------------------------------------------===//
// Sum
//===----------------------------------------------------------------------===//

Sum::Sum(const Scalar &initial, const Format &format)
    : format(format), partials{-0.0} {
  add(initial);
}

double Sum::accumulate(double a, double b) const {
  return format.width == 64 ? a + b : static_cast<float>(a + b);
}

void Sum::add(const Scalar &term) {
  flags |= term.flags;
  hasNaN |= term.strict.hasNaN;
  lo += term.strict.lo;
  hi += term.strict.hi;
  magnitude += std::abs(term.machine);

  // Knuth's two-sum, since a long sum outgrows the few spare digits that the
  // reference has over `f64`.
  long double next = reference + term.reference, taken = next - reference;
  compensation += (reference - (next - taken)) + (term.reference - taken);
  reference = next;

  // Many rounding errors add up like independent ones.
  long double unitRoundoff = std::min(format.unitRoundoff, 0x1p-24);
  auto addBound = [&](long double bound) { squaredBounds += bound * bound; };
  addBound(term.bound);
  double carry = term.machine;
  int64_t blocks = ++count;
  for (size_t level = 0;; ++level, blocks /= blockLength) {
    if (level == partials.size())
      partials.push_back(-0.0);
    partials[level] = accumulate(partials[level], carry);
    addBound(partials[level] * unitRoundoff);
    if (blocks % blockLength)
      return;
    carry = std::exchange(partials[level], -0.0);
  }
}

Scalar Sum::getResult() const {
  double total = -0.0;
  for (double partial : partials)
    total = accumulate(total, partial);
  Scalar result = Scalar::fromFloat(format.round(total), flags);
  result.reference =
      std::isfinite(reference) ? reference + compensation : reference;
  result.bound =
      std::sqrt(squaredBounds) + format.getRoundingError(result.reference);
  result.strict.hasNaN |= hasNaN;
  if (std::isfinite(total)) {
    // The worst order is off by `count` roundings of `magnitude`, but in a long
    // sum they do not all go one way.
    long double reach = std::min<double>(count, 4 * std::sqrt(count)) *
                        std::min(format.unitRoundoff, 0x1p-24) * magnitude;
    result.strict.add(format.round(lo - reach));
    result.strict.add(format.round(hi + reach));
  }
  return result;
}

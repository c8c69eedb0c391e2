//===- Judge.cpp - Compares outputs with what the source gives ------------===//

#include "Judge.h"
#include "Deferred.h"

#include "superopt/Numerics/Tolerance.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::check;

/// `|out - reference|`, which is infinite between values of different kinds.
static double getDistance(double out, long double reference) {
  if (std::isfinite(out) && std::isfinite(reference))
    return std::abs(out - reference);
  return isSameResult(out, reference) ? 0 : infinity;
}

/// How far `hull` reaches from `centre` on the side of `out`.
static double getReach(const Hull<double> &hull, long double centre,
                       double out) {
  if (!std::isfinite(centre))
    return 0;
  return std::max<double>(0,
                          out < centre ? centre - hull.lo : hull.hi - centre);
}

static bool isUnbounded(const Hull<double> &hull) {
  return hull.lo == -infinity && hull.hi == infinity;
}

/// The reference's own error: it rounds where the source does, with more bits.
static double getDoubt(const Scalar &expected, const Format &format) {
  if (expected.is(Scalar::Saturated))
    return 0;
  return expected.bound * (format.width == 64 ? 0x1p-11 : 0x1p-29);
}

/// Whether the rules for summed results apply to `expected`.
static bool isSummed(const Scalar &expected) {
  return (expected.flags & (Scalar::Summed | Scalar::Undetermined |
                            Scalar::NoReference)) == Scalar::Summed &&
         std::isfinite(expected.machine) && std::isfinite(expected.reference);
}

static double getBound(const Scalar &expected) {
  return std::isnan(expected.bound) ? infinity : expected.bound;
}

/// The error of a summed element. After a decision that may go either way, only
/// what lies beyond both outcomes counts.
static double getSummedError(double out, const Scalar &expected) {
  double error = getDistance(out, expected.reference);
  if (!expected.is(Scalar::Forked) || std::isinf(error))
    return error;
  return std::max(0.0,
                  error - getReach(expected.strict, expected.reference, out));
}

std::optional<Judge::Measure>
Judge::measureStrict(double out, const Scalar &expected) const {
  if (isUnbounded(expected.strict))
    return std::nullopt;
  return Measure{expected.machine, getDistance(out, expected.machine),
                 getReach(expected.strict, expected.machine, out),
                 expected.strict.contains(out)};
}

std::optional<Judge::Measure>
Judge::measureRelaxed(double out, const Scalar &expected,
                      const Format &format) const {
  // The strict program is always admissible, and zero's sign is free.
  bool isStrict = expected.strict.contains(out) ||
                  (out == 0 && expected.strict.contains(-out));
  if (isUnbounded(expected.strict) ||
      (!isStrict && expected.is(Scalar::NoReference)))
    return std::nullopt;

  // A NaN or an infinity must be the source's, unless the source overflows on
  // the way to a finite reference. Another order may exchange the two in a sum,
  // or avoid a NaN that came of an overflow.
  long double reference = expected.reference;
  if (!std::isfinite(reference) || (std::isnan(expected.machine) && isStrict))
    reference = expected.machine;
  if (!std::isfinite(reference) || !std::isfinite(out)) {
    bool isExchanged =
        std::isnan(expected.machine)
            ? std::isinf(out) && (expected.is(Scalar::Summed) ||
                                  !std::isnan(expected.reference))
            : std::isinf(expected.machine) && std::isnan(out) &&
                  expected.is(Scalar::Summed);
    if (isStrict || isExchanged || out == format.round(reference))
      return Measure{reference};
  }
  if (!std::isfinite(reference))
    return Measure{reference, infinity, 0, /*isKept=*/false};

  // The source meets the budget only if it does so beyond doubt.
  double doubt = getDoubt(expected, format);
  double source =
      expected.machine + std::copysign(doubt, expected.machine - reference);
  double allowance =
      doubt + getAllowance({double(reference), source, expected.bound},
                           *format.semantics, policy.budget);
  double reach = getReach(expected.strict, reference, out);
  if (expected.is(Scalar::Forked))
    allowance += reach;
  double error = getDistance(out, reference);
  // An infinity is the rounding of any number beyond the largest.
  if (std::isinf(out) && (out > 0) == (reference > 0))
    error = std::max<double>(0, format.largest - std::abs(reference)) +
            format.getUlp(format.largest) / 2;
  if (std::isinf(allowance) && std::isfinite(out))
    return std::nullopt;
  if (isStrict && error > allowance)
    allowance = std::max(reach, error);
  return Measure{reference, error, allowance,
                 error <= allowance && std::isfinite(error)};
}

double Judge::judgeNorm(const Twine &name, const Array &actual,
                        const Array &expected) {
  long double count = 0, references = 0, ulps = 0, bounds = 0;
  long double errors = 0, sourceErrors = 0;
  auto addSquare = [](long double &sum, long double x) { sum += x * x; };
  (void)forEachPoint(expected.sizes, [&](const Indices &point) {
    Scalar element = expected.read(point);
    if (!isSummed(element))
      return success();
    ++count;
    addSquare(references, element.reference);
    addSquare(ulps, expected.getFormat().getUlp(element.reference));
    addSquare(bounds, getBound(element));
    addSquare(sourceErrors, element.machine - element.reference);
    // The rule for elements reports an infinite error, with its place.
    double error = getSummedError(actual.read(point).machine, element);
    addSquare(errors, std::isinf(error) ? 0 : error);
    return success();
  });
  if (count == 0)
    return 0;

  // The source may have been lucky with this one draw. Over many, an error
  // that is uniform within its bound has a third of the bound's square.
  long double norm = std::sqrt(references), expectedErrors = bounds / 3;
  // A bound grows with every layer of a deep program, until it admits anything.
  // Luck has its limits where there are many elements.
  if (count >= 16)
    expectedErrors =
        std::min(expectedErrors, std::max(0x1p8 * sourceErrors, 0x1p16 * ulps));
  double sourceError = std::sqrt(std::max(sourceErrors, expectedErrors));
  double allowance = 4 * std::max<double>(std::sqrt(ulps), sourceError);
  double relative = norm == 0 ? 0 : allowance / norm;
  if (policy.budget) {
    double budget =
        policy.budget->atol * std::sqrt(count) + policy.budget->rtol * norm;
    bool applies = sourceError <= budget || allowance <= budget;
    allowance = applies ? budget : allowance;
    relative = applies ? policy.budget->rtol : relative;
  }
  double error = std::sqrt(errors);
  record(name, {norm, error, allowance, error <= allowance});
  return relative;
}

/// The root mean square of the summed elements among `length` from `position`.
static double getRowScale(const Array &expected, int64_t position,
                          int64_t length) {
  long double squares = 0;
  for (int64_t index = position; index < position + length; ++index)
    if (Scalar element = expected.storage->read(index); isSummed(element))
      squares += element.reference * element.reference;
  return std::sqrt(squares / length);
}

void Judge::judge(const Twine &name, const Array &actual, const Array &source,
                  int64_t suspect) {
  if (actual.sizes != source.sizes) {
    auto describe = [](const Array &array) {
      return llvm::formatv("shape [{0}]", llvm::make_range(array.sizes.begin(),
                                                           array.sizes.end()))
          .str();
    };
    if (Finding *finding = record(name, {0, infinity, 0, /*isKept=*/false})) {
      finding->value = describe(actual);
      finding->reference = describe(source);
    }
    return;
  }
  if (!source.isDeferred() || source.getNumElements() == 0) {
    bool isRowMajor = source.offset == 0 && source.strides == actual.strides;
    return compare(name, actual, isRowMajor ? source : source.clone(),
                   source.sizes, [](int64_t position) { return position; });
  }
  Sample sample = drawSample(source, suspect, work);
  Array picked = Array::create(actual.getFormat(), sample.elements.sizes);
  for (auto [index, position] : llvm::enumerate(sample.positions))
    (*picked.storage)[index] = actual.storage->read(position);
  verdict.skipped += source.getNumElements() - picked.getNumElements();
  compare(name, picked, sample.elements, source.sizes,
          [&](int64_t index) { return sample.positions[index]; });
}

void Judge::compare(const Twine &name, const Array &actual,
                    const Array &expected, ArrayRef<int64_t> outputSizes,
                    function_ref<int64_t(int64_t)> locate) {
  const Format &format = expected.getFormat();
  double relative = format.isFloat() ? judgeNorm(name, actual, expected) : 0;
  double absolute = policy.budget ? policy.budget->atol : 0;

  int64_t rowLength = expected.getRowLength();
  double rowScale = 0;

  for (int64_t position = 0, end = expected.getNumElements(); position < end;
       ++position) {
    if (relative != 0 && position % rowLength == 0)
      rowScale = getRowScale(expected, position, rowLength);
    Scalar out = actual.storage->read(position);
    Scalar element = expected.storage->read(position);
    std::optional<Measure> measure;
    if (element.is(Scalar::Undetermined)) {
      measure = std::nullopt;
    } else if (!format.isFloat()) {
      long double a = out.getInteger(), b = element.getInteger();
      measure = {b, double(std::abs(a - b)), 0, a == b};
    } else if (isSummed(element)) {
      double error = getSummedError(out.machine, element);
      double allowance = std::max<double>(
          absolute + relative * (std::abs(element.reference) + 8 * rowScale),
          4 * getBound(element));
      if (std::isfinite(relative) || std::isinf(error))
        measure = {element.reference, error, allowance,
                   error <= allowance && std::isfinite(error)};
    } else if (policy.relaxed || element.is(Scalar::Summed)) {
      measure = measureRelaxed(out.machine, element, format);
    } else {
      measure = measureStrict(out.machine, element);
    }

    ++(measure ? verdict.checked : verdict.undetermined);
    Finding *finding = measure ? record(name, *measure) : nullptr;
    if (!finding)
      continue;
    Indices point = getPoint(locate(position), outputSizes);
    finding->index.emplace(point.begin(), point.end());
    finding->value = out.toString(format);
    if (format.isFloat())
      element.machine = measure->reference;
    finding->reference = element.toString(format);
    for (auto [number, input] : llvm::enumerate(inputs))
      if (ArrayRef(input.sizes) == outputSizes && !element.is(Scalar::Summed))
        finding->inputs.emplace_back(
            number, input.read(point).toString(input.getFormat()));
  }
}

Finding *Judge::record(const Twine &name, const Measure &measure) {
  double share = measure.error == 0 ? 0 : measure.error / measure.allowance;
  // An admissible NaN or infinity has no meaningful share.
  if (measure.isKept)
    share = std::isfinite(share) ? std::min(share, 1.0) : 0;
  else if (!(share > 1))
    share = infinity;
  verdict.passed &= measure.isKept;
  if (share <= worstShare)
    return nullptr;
  worstShare = share;
  Finding &finding = verdict.worst.emplace();
  finding.output = name.str();
  finding.error = measure.error;
  finding.allowance = measure.allowance;
  return &finding;
}

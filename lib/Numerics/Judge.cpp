//===- Judge.cpp - Compares a form with the reference ---------------------===//

#include "superopt/Numerics/Judge.h"
#include "superopt/Numerics/Evaluator.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::numerics;

constexpr unsigned numLanes = Evaluator::numLanes;
/// Up to this many uncertain steps, every pattern of their errors is tried.
constexpr unsigned maxEnumerated = 3;

static double getRatio(double error, double allowance) {
  if (error == 0 || std::isinf(error))
    return error;
  return error / allowance;
}

double Observation::getShare() const { return getRatio(error, allowance); }

/// Runs the batch under the patterns of errors that can move its results the
/// furthest. Returns a row for each lane, whose first value has no error.
static void explore(Evaluator &evaluator, unsigned size,
                    std::vector<double> &values, unsigned &numPatterns) {
  unsigned count = evaluator.getUncertainSteps().size();
  numPatterns = count == 0               ? 1
                : count <= maxEnumerated ? 1 + (1 << count)
                                         : 3 + count;
  values.resize(numLanes * numPatterns);
  unsigned pattern = 0;
  auto record = [&] {
    const Cell *results = evaluator.getResult();
    for (unsigned lane = 0; lane < size; ++lane)
      values[lane * numPatterns + pattern] = results[lane].real;
    ++pattern;
  };
  record();
  if (count <= maxEnumerated) {
    for (unsigned signs = 0; signs + 1 < numPatterns; ++signs) {
      evaluator.rerun(
          [&](unsigned step, unsigned) { return signs >> step & 1 ? 1 : -1; });
      record();
    }
    return;
  }
  // See which way each step pushes the result, then push with all of them.
  for (unsigned only = 0; only < count; ++only) {
    evaluator.rerun([&](unsigned step, unsigned) { return int(step == only); });
    record();
  }
  for (int sign : {1, -1}) {
    evaluator.rerun([&](unsigned step, unsigned lane) {
      const double *row = &values[lane * numPatterns];
      return row[1 + step] < row[0] ? -sign : sign;
    });
    record();
  }
}

/// Whether `value` is right whatever its distance from the reference.
static bool isExcused(double value, const Reference &reference) {
  if (isSameResult(value, reference.source))
    return true;
  if (std::isfinite(reference.source))
    return false;
  // Reaching an infinity without a NaN on the way is as right.
  if (std::isnan(reference.source) && std::isinf(reference.ref) &&
      !reference.isUnknown && value == reference.ref)
    return true;
  if (!reference.overflowed)
    return false;
  if (reference.isUnknown)
    return !std::isnan(value);
  // A fused or reordered product turns inf - inf into one of the two.
  return reference.cancelledInfinities && std::isinf(value);
}

void Judge::judge(ArrayRef<Cell> input, const Reference &given,
                  ArrayRef<double> values) {
  const llvm::fltSemantics &format = *form.back().type.format;
  // Without a finite reference, the source's result is what counts.
  Reference reference = given;
  if (!std::isfinite(given.ref) || given.isUnknown ||
      (!std::isfinite(given.source) && !given.overflowed)) {
    reference.ref = given.source;
    reference.refLow = reference.sourceBound = 0;
  }
  bool isFinite = std::isfinite(reference.ref);
  double allowance = isFinite ? getAllowance(reference, format, budget) : 0;

  double worst = values.front(), error = 0, checkedError = 0;
  for (double value : values) {
    double distance =
        isFinite && std::isfinite(value) ? reference.getError(value) : INFINITY;
    if (!isExcused(value, given))
      checkedError = std::max(checkedError, distance);
    else if (distance > allowance || std::isinf(distance))
      continue;
    if (distance > error) {
      error = distance;
      worst = value;
    }
  }

  // The uncertain steps are at their bounds and the last rounding is at most
  // half an ulp. What sampling can underestimate is the rest.
  double noise = 0;
  if (double nominal = values.front();
      isFinite && std::isfinite(nominal) && !isExcused(nominal, given))
    noise = std::max(0.0,
                     reference.getError(nominal) - getUlp(nominal, format) / 2);
  // A step at its bound is measured from a true value that is itself rounded.
  constexpr double slack = 1 + 0x1p-20;
  double pressure = getRatio(checkedError + (margin - 1) * noise, allowance);
  bool fails = !(pressure <= slack);

  if (fails || findings.worst.input.size() != input.size() ||
      getRatio(error, allowance) > findings.worst.getShare())
    findings.worst = {SmallVector<Cell>(input), worst, reference.ref, error,
                      allowance};
  findings.isValid = !fails;

  if (budget && given.misses(*budget)) {
    double wanted = getBudgetAllowance(*budget, reference.ref);
    double sourceError = reference.getError(given.source);
    if (error > wanted) {
      Observation miss = {SmallVector<Cell>(input), worst, reference.ref, error,
                          wanted};
      if (!findings.shortfall ||
          miss.getShare() > findings.shortfall->getShare())
        findings.shortfall = miss;
      // Where the source only just misses the budget, it meets it next door.
      if (checkedError > wanted)
        pressure = std::max(pressure, std::sqrt(wanted / sourceError));
    }
  }
  if (pressure > 0) {
    suspicion.emplace_back(-pressure, examined->size());
    examined->append(input);
  }
}

bool Judge::examine(const Samples &samples, ArrayRef<Reference> references) {
  Evaluator evaluator(form);
  std::vector<double> values;
  for (size_t first = 0; first < samples.size() && findings.isValid;) {
    if (!examined)
      examined.emplace(samples[0].size());
    unsigned size = evaluator.run(samples, first), numPatterns;
    explore(evaluator, size, values, numPatterns);
    for (unsigned lane = 0; lane < size && findings.isValid; ++lane)
      judge(samples[first + lane], references[first + lane],
            {&values[lane * numPatterns], numPatterns});
    first += size;
  }
  return findings.isValid;
}

Samples Judge::getSuspects(unsigned count) {
  count = std::min<size_t>(count, suspicion.size());
  std::partial_sort(suspicion.begin(), suspicion.begin() + count,
                    suspicion.end());
  Samples suspects(findings.worst.input.size());
  for (auto [pressure, index] : ArrayRef(suspicion).take_front(count))
    suspects.append((*examined)[index]);
  return suspects;
}

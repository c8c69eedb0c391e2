//===- Evaluator.cpp - Runs a program as a machine would ------------------===//

#include "superopt/Numerics/Evaluator.h"
#include "ExactOps.h"
#include "Grid.h"
#include "Real.h"

#include <bit>

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::numerics;

/// The values that a function never leaves, in any library.
static std::pair<double, double> getCodomain(Opcode opcode) {
  switch (opcode) {
  case Opcode::Sin:
  case Opcode::Cos:
  case Opcode::Erf:
  case Opcode::Tanh:
    return {-1, 1};
  case Opcode::ExpM1:
    return {-1, INFINITY};
  default:
    return {-INFINITY, INFINITY};
  }
}

/// A step that a library or an estimate computes: its true value, give or take
/// its documented bound.
class Evaluator::Function {
public:
  explicit Function(const Step &step) : step(step) {}

  double apply(double x, double y, int direction, unsigned lane) {
    x = flush(x);
    y = flush(y);
    // An error pattern leaves the operands of most steps as they were.
    Known &known = lanes[lane];
    std::pair key(std::bit_cast<uint64_t>(x), std::bit_cast<uint64_t>(y));
    if (known.operands != key)
      known = {key, getTrueValue(x, y)};
    auto [high, low] = known.value;

    double nearest = grid.round(high);
    if (direction == 0 || isExact(x, y, high))
      return flush(nearest);
    const Instruction *estimate = step.instruction;
    if (estimate && estimate->reach != 0 && std::abs(x) > estimate->reach)
      return NAN;
    double bound =
        estimate ? estimate->relative * std::abs(high) + estimate->absolute
                 : step.ulps * grid.getUlp(high);
    double offset = low + direction * bound;
    double result = grid.round(high + offset);
    if (std::isfinite(result) && direction * (result - high - offset) > 0)
      result = grid.getNext(result, -direction);
    if (direction * result < direction * nearest)
      result = nearest;
    // No error of a few ulps changes a sign.
    if (result * high < 0 && !hasAbsoluteError)
      result = std::copysign(0.0, high);
    if (estimate)
      return flush(result);
    auto [least, greatest] = getCodomain(step.opcode);
    return std::clamp(result, least, greatest);
  }

private:
  double flush(double value) const {
    bool flushes = step.instruction && step.instruction->flushesSubnormals &&
                   std::abs(value) < grid.getSmallestNormal();
    return flushes ? std::copysign(0.0, value) : value;
  }

  Wide getTrueValue(double x, double y) {
    if (step.type.width < 64 || step.instruction ||
        step.ulps >= Step::coarseUlps)
      if (std::optional<double> value = applyQuickly(step.opcode, x, y))
        return {*value, 0};
    mpfr_set_d(first, x, MPFR_RNDN);
    mpfr_set_d(second, y, MPFR_RNDN);
    mpfr_ptr operands[] = {first, second};
    applyReal(step.opcode, value, operands);
    return toWide(value, first);
  }

  /// Whether every implementation gives the true value: C's special cases, a
  /// saturated library function, and a close estimate that scales by 1.
  bool isExact(double x, double y, double value) const {
    if (!std::isfinite(value) || !std::isfinite(x) || !std::isfinite(y))
      return true;
    if (hasAbsoluteError)
      return false;
    switch (step.opcode) {
    case Opcode::Reciprocal:
    case Opcode::Sqrt:
    case Opcode::Rsqrt:
      return x == 0 || (x == 1 && step.instruction &&
                        step.instruction->relative <= 0x1p-22);
    case Opcode::DivF:
      return x == 0 || y == 1;
    case Opcode::PowF:
    case Opcode::PowI:
      return value == 0 || x == 1 || y == 0;
    case Opcode::Erf:
    case Opcode::Tanh:
    case Opcode::ExpM1:
      return x == 0 || (!step.instruction && std::abs(value) == 1);
    default:
      return value == 0 || (x == 0 && value == 1);
    }
  }

  struct Known {
    std::optional<std::pair<uint64_t, uint64_t>> operands;
    Wide value;
  };

  const Step &step;
  Grid grid{step.type};
  bool hasAbsoluteError = step.instruction &&
                          step.instruction->absolute > grid.getSmallestNormal();
  mpfr_prec_t precision = step.type.width < 64 ? 60 : 96;
  Real first{precision}, second{precision}, value{precision};
  Known lanes[numLanes];
};

Program numerics::coarsen(Program program) {
  SmallVector<bool> isDecisive(program.size());
  for (Slot slot = program.size(); slot-- > 0;) {
    Step &step = program[slot];
    OpcodeKind kind = getKind(step.opcode);
    if (isDecisive[slot] || kind == OpcodeKind::Decision ||
        step.opcode == Opcode::CopySign)
      for (Slot operand : step.operands)
        isDecisive[operand] = true;
    else if (kind == OpcodeKind::Function && step.type.width == 64)
      step.ulps = std::max(step.ulps, Step::coarseUlps);
  }
  return program;
}

Evaluator::Evaluator(const Program &program)
    : program(program), cells(program.size() * numLanes),
      functions(program.size()) {
  for (auto [slot, step] : llvm::enumerate(program)) {
    if (step.opcode == Opcode::Constant)
      std::fill_n(&cells[slot * numLanes], numLanes, step.immediate);
    if (step.isUncertain())
      uncertain.push_back(slot);
    if (step.isUncertain() || getKind(step.opcode) == OpcodeKind::Function)
      functions[slot] = std::make_unique<Function>(step);
  }
}

Evaluator::~Evaluator() = default;

unsigned Evaluator::run(const Samples &samples, size_t first) {
  size = std::min<size_t>(numLanes, samples.size() - first);
  for (Slot slot = 0; slot < program.size(); ++slot) {
    const Step &step = program[slot];
    if (step.opcode == Opcode::Variable)
      for (unsigned lane = 0; lane < size; ++lane)
        cells[slot * numLanes + lane] =
            samples[first + lane][step.immediate.integer];
    runStep(slot, [](unsigned) { return 0; });
  }
  return size;
}

void Evaluator::rerun(function_ref<int(unsigned, unsigned)> direction) {
  if (uncertain.empty())
    return;
  unsigned index = 0;
  for (Slot slot = uncertain.front(); slot < program.size(); ++slot) {
    bool errs = program[slot].isUncertain();
    runStep(slot,
            [&](unsigned lane) { return errs ? direction(index, lane) : 0; });
    index += errs;
  }
}

void Evaluator::runStep(Slot slot, function_ref<int(unsigned)> direction) {
  const Step &step = program[slot];
  if (step.operands.empty())
    return;
  const Cell *operands[3] = {};
  for (unsigned index = 0; index < step.operands.size(); ++index)
    operands[index] = get(step.operands[index]);
  Cell *result = &cells[slot * numLanes];
  Function *function = functions[slot].get();
  if (!function)
    return applyExactly(step, program[step.operands[0]].type, operands, result,
                        size);
  for (unsigned lane = 0; lane < size; ++lane) {
    double y = 0;
    if (operands[1])
      y = step.opcode == Opcode::PowI ? double(operands[1][lane].integer)
                                      : operands[1][lane].real;
    result[lane].real =
        function->apply(operands[0][lane].real, y, direction(lane), lane);
  }
}

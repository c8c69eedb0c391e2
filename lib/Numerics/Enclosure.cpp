//===- Enclosure.cpp - Runs a program on a whole box of inputs ------------===//

#include "Enclosure.h"
#include "ExactOps.h"
#include "Real.h"
#include "superopt/Numerics/Tolerance.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::numerics;
using enum Opcode;

TaylorModel numerics::getModel(const Enclosure &value, const Basis &basis) {
  if (const auto *model = std::get_if<TaylorModel>(&value))
    return *model;
  const auto *cell = std::get_if<Cell>(&value);
  return {basis, cell ? Interval(cell->real) : Interval::failure()};
}

namespace {
/// Encloses one step, given its operands.
class StepEncloser {
public:
  StepEncloser(const Program &program, const Step &step, const Basis &basis,
               ArrayRef<Enclosure> values, Forks &forks)
      : program(program), step(step), basis(basis), forks(forks) {
    for (Slot operand : step.operands)
      operands.push_back(values[operand]);
  }

  Enclosure runMachine();
  /// For an `Arithmetic` or `Function` step.
  Enclosure runReal();

private:
  TaylorModel model(unsigned index) const {
    return getModel(operands[index], basis);
  }
  const Cell *cell(unsigned index) const {
    return std::get_if<Cell>(&operands[index]);
  }
  bool isSpecial(unsigned index) const {
    return cell(index) && program[step.operands[index]].type.format &&
           !std::isfinite(cell(index)->real);
  }
  bool isExact() const {
    return getKind(step.opcode) != OpcodeKind::Function && !step.isUncertain();
  }
  Cell compute(ArrayRef<Cell> cells) const;

  std::optional<bool> isNegative(Interval values);
  Enclosure choose(bool wantsLess);
  Enclosure power();
  Enclosure propagateSpecial();
  Enclosure round(const TaylorModel &exact);
  Enclosure estimate();
  Enclosure decide();
  Enclosure computeBits();

  const Program &program;
  const Step &step;
  const Basis &basis;
  Forks &forks;
  SmallVector<Enclosure, 3> operands;
};
} // namespace

Cell StepEncloser::compute(ArrayRef<Cell> cells) const {
  const Cell *pointers[3] = {};
  for (auto [index, each] : llvm::enumerate(cells))
    pointers[index] = &each;
  Cell result;
  applyExactly(step, program[step.operands[0]].type, pointers, &result, 1);
  return result;
}

//===----------------------------------------------------------------------===//
// Over the reals
//===----------------------------------------------------------------------===//

/// For a step that is continuous at zero, which may then count as either sign.
std::optional<bool> StepEncloser::isNegative(Interval values) {
  if (!values.isFinite())
    return std::nullopt;
  return values.lo >= 0 ? false : values.hi <= 0 ? true : forks.take();
}

/// A minimum or a maximum.
Enclosure StepEncloser::choose(bool wantsLess) {
  for (unsigned index : {0, 1}) {
    if (!isSpecial(index))
      continue;
    double special = cell(index)->real;
    bool wins = std::isnan(special)
                    ? step.opcode == Minimum || step.opcode == Maximum
                    : (special < 0) == wantsLess;
    return operands[wins ? index : 1 - index];
  }
  std::optional<bool> isLess = isNegative((model(0) - model(1)).getRange());
  if (!isLess)
    return {};
  // A zero may be of either sign, which a cell would fix.
  const Enclosure &chosen = operands[*isLess == wantsLess ? 0 : 1];
  TaylorModel result = getModel(chosen, basis);
  return result.getRange().isZero() ? Enclosure(result) : chosen;
}

Enclosure StepEncloser::power() {
  constexpr double maxProducts = 64;
  double exponent = !cell(1)              ? NAN
                    : step.opcode == PowI ? double(cell(1)->integer)
                                          : cell(1)->real;
  if (!(std::abs(exponent) <= maxProducts) || exponent != std::rint(exponent))
    return step.opcode == PowI ? Enclosure()
                               : (model(0).apply(Log) * model(1)).apply(Exp);
  TaylorModel result(basis, 1), factor = model(0);
  for (auto rest = unsigned(std::abs(exponent)); rest > 0; rest /= 2) {
    if (rest % 2)
      result = result * factor;
    factor = factor.square();
  }
  return exponent < 0 ? result.apply(Reciprocal) : result;
}

Enclosure StepEncloser::runReal() {
  switch (step.opcode) {
  case AddF:
    return model(0) + model(1);
  case SubF:
    return model(0) - model(1);
  case MulF:
  case Fma: {
    bool isSquare = step.operands[0] == step.operands[1];
    TaylorModel product = isSquare ? model(0).square() : model(0) * model(1);
    return step.opcode == Fma ? product + model(2) : product;
  }
  case DivF:
    return model(0) * model(1).apply(Reciprocal);
  case NegF:
    return -model(0);
  case AbsF:
  case CopySign: {
    std::optional<bool> flips = isNegative(model(0).getRange());
    std::optional<bool> negates = false;
    if (step.opcode == CopySign) {
      Interval sign = model(1).getRange();
      negates = sign.hasZero() ? forks.take() : sign.hi < 0;
    }
    if (!flips || !negates)
      return {};
    return *flips != *negates ? -model(0) : model(0);
  }
  case Minimum:
  case MinNum:
    return choose(/*wantsLess=*/true);
  case Maximum:
  case MaxNum:
    return choose(/*wantsLess=*/false);
  case ExtF:
  case TruncF:
    return operands[0];
  case SIToFP:
  case UIToFP:
    if (!cell(0) || !llvm::isInt<53>(cell(0)->integer) ||
        (step.opcode == UIToFP && cell(0)->integer < 0))
      return {};
    return Cell{.real = double(cell(0)->integer)};
  case Select:
    return cell(0) ? operands[cell(0)->integer ? 1 : 2] : Enclosure();
  case PowF:
  case PowI:
    return power();
  case Atan2:
    if (!(model(1).getRange().lo > 0))
      return {};
    return (model(0) * model(1).apply(Reciprocal)).apply(Atan);
  default:
    return model(0).apply(step.opcode);
  }
}

//===----------------------------------------------------------------------===//
// On the machine
//===----------------------------------------------------------------------===//

/// Beside an infinity or a NaN, only the sign of a finite operand counts.
Enclosure StepEncloser::propagateSpecial() {
  SmallVector<Cell, 3> cells;
  bool hasNaN = llvm::any_of(llvm::seq(operands.size()), [&](unsigned index) {
    return isSpecial(index) && std::isnan(cell(index)->real);
  });
  for (unsigned index : llvm::seq(operands.size())) {
    Interval values = model(index).getRange();
    bool isFactor = step.opcode != AddF && step.opcode != SubF && index < 2 &&
                    (isSpecial(0) || isSpecial(1));
    if (!cell(index) && isFactor && !hasNaN && values.hasZero())
      return {};
    cells.push_back(cell(index) ? *cell(index)
                                : Cell{.real = values.lo < 0 ? -1.0 : 1.0});
  }
  if (isExact())
    return compute(cells);
  if (operands.size() > 1)
    return hasNaN && step.opcode == DivF ? Cell{.real = NAN} : Enclosure();
  // Libraries and estimates keep C's special cases.
  Real operand(53), result(53);
  mpfr_set_d(operand, cells[0].real, MPFR_RNDN);
  mpfr_ptr pointers[] = {operand, operand};
  applyReal(step.opcode, result, pointers);
  double value = mpfr_get_d(result, MPFR_RNDN);
  bool isSpecialCase = std::isnan(value) || value == std::rint(value);
  return isSpecialCase ? Cell{.real = value} : Enclosure();
}

Enclosure StepEncloser::round(const TaylorModel &exact) {
  Interval values = exact.getRange();
  if (!values.isFinite())
    return {};
  double lo = step.type.round(values.lo), hi = step.type.round(values.hi);
  if (lo == hi && !values.hasZero())
    return Cell{.real = lo};
  if (std::isinf(lo) || std::isinf(hi))
    return {};
  // Adding a large constant rounds to an integer on purpose.
  if (hi - lo == 1 && getUlp(values.getMignitude(), *step.type.format) == 1) {
    std::optional<bool> isUpper = forks.take();
    return isUpper ? Cell{.real = *isUpper ? hi : lo} : Enclosure();
  }
  double ulp = getUlp(values.getMagnitude(), *step.type.format);
  return exact.widen(std::max(ulp / 2, 0x1p-1074)).within({lo, hi});
}

/// A library's function or a hardware estimate.
Enclosure StepEncloser::estimate() {
  const Instruction *instruction = step.instruction;
  double leastNormal = step.type.getSmallestNormal();
  bool flushes = instruction && instruction->flushesSubnormals;
  for (Enclosure &operand : operands) {
    Interval values = getModel(operand, basis).getRange();
    if (instruction && instruction->reach != 0 &&
        values.getMagnitude() > instruction->reach)
      return {};
    if (flushes && values.getMignitude() < leastNormal)
      operand = getModel(operand, basis).widen(leastNormal);
  }
  // Not even a double holds these.
  if ((step.opcode == Exp || step.opcode == Exp2) && step.type.width < 64 &&
      model(0).getRange().lo > 256)
    return Cell{.real = INFINITY};
  TaylorModel exact = getModel(runReal(), basis);
  Interval values = exact.getRange();
  double size = values.getMagnitude();
  if (!values.isFinite())
    return {};
  Interval error = instruction ? Interval(instruction->relative) * size +
                                     instruction->absolute
                               : Interval(std::max(step.ulps, 0.5)) *
                                     getUlp(size, *step.type.format);
  // The validator's model, too, admits the correctly rounded value.
  error.hi = std::max(error.hi, getUlp(size, *step.type.format) / 2);
  if (flushes && values.widen(error.hi).getMignitude() < leastNormal)
    error = error + leastNormal;
  TaylorModel result = exact.widen(error.hi);
  values = result.getRange();
  if (std::isinf(step.type.round(values.getMignitude())))
    return Cell{.real = std::copysign(INFINITY, values.lo)};
  return values.getMagnitude() > step.type.getLargest() ? Enclosure() : result;
}

/// A comparison or a rounding, by its outcomes at the ends of the box.
Enclosure StepEncloser::decide() {
  Interval values = model(0).getRange();
  if (step.opcode == Bitcast) {
    if (!step.type.format)
      return OffsetBits{model(0), program[step.operands[0]].type, 0};
    // A multiple of the exponent's unit scales a normal number.
    const auto *bits = std::get_if<OffsetBits>(&operands[0]);
    int shift = step.type.getPrecision() - 1;
    if (!bits || bits->type.format != step.type.format ||
        bits->offset % (int64_t(1) << shift))
      return {};
    if (bits->offset == 0)
      return bits->number;
    double factor = std::ldexp(1.0, int(bits->offset >> shift));
    TaylorModel result = bits->number * TaylorModel(basis, factor);
    for (Interval each : {bits->number.getRange(), result.getRange()})
      if (!each.isFinite() || each.getMagnitude() > step.type.getLargest() ||
          each.getMignitude() < step.type.getSmallestNormal())
        return {};
    return result;
  }
  if (step.opcode == CmpF) {
    // The outcomes where the first is less, the same and greater.
    if (isSpecial(0) || isSpecial(1))
      return compute({cell(0) ? *cell(0) : Cell{.real = 0},
                      cell(1) ? *cell(1) : Cell{.real = 0}});
    Interval gap = (model(0) - model(1)).getRange();
    if (!gap.isFinite())
      return {};
    SmallVector<int64_t, 3> outcomes;
    for (double each : {gap.lo, std::clamp(0.0, gap.lo, gap.hi), gap.hi}) {
      double sign = double(each > 0) - double(each < 0);
      outcomes.push_back(compute({{.real = sign}, {.real = 0}}).integer);
    }
    if (llvm::all_equal(outcomes))
      return Cell{.integer = outcomes[0]};
    std::optional<bool> holds = forks.take();
    return holds ? Cell{.integer = -int64_t(*holds)} : Enclosure();
  }
  if (step.opcode == IsFinite || step.opcode == IsInf || step.opcode == IsNaN)
    return compute(Cell{.real = 1});
  // What is left is monotonic, and its outcomes are integers.
  bool isInteger = !step.type.format;
  if (step.opcode == RemF || step.opcode == IsNormal || step.opcode == FPToUI ||
      values.getMagnitude() >=
          (isInteger ? std::ldexp(1.0, int(step.type.width) - 1) - 1 : 0x1p52))
    return {};
  Scalar from = program[step.operands[0]].type;
  Cell lo = compute(Cell{.real = from.round(values.lo)});
  Cell hi = compute(Cell{.real = from.round(values.hi)});
  double gap = isInteger ? double(hi.integer - lo.integer) : hi.real - lo.real;
  std::optional<bool> isUpper = gap == 0 ? false : forks.take();
  if (gap > 1 || !isUpper)
    return {};
  Cell outcome = *isUpper ? hi : lo;
  // A zero may be of either sign, which a cell would fix.
  if (!isInteger && outcome.real == 0)
    return TaylorModel(basis, 0);
  return outcome;
}

/// An integer op on the bits of a float and a constant.
Enclosure StepEncloser::computeBits() {
  if (operands.size() != 2)
    return {};
  if (cell(0) && llvm::is_contained({AddI, AndI, OrI, XOrI}, step.opcode))
    std::swap(operands[0], operands[1]);
  const auto *found = std::get_if<OffsetBits>(&operands[0]);
  if (!found || !cell(1))
    return {};
  OffsetBits bits = *found;
  auto add = [&](uint64_t change) {
    bits.offset =
        llvm::SignExtend64(uint64_t(bits.offset) + change, step.type.width);
    return bits;
  };
  if (step.opcode == AddI || step.opcode == SubI)
    return add(step.opcode == AddI ? cell(1)->integer
                                   : -uint64_t(cell(1)->integer));

  // A reduced sine gets its sign so.
  if (step.opcode == XOrI && bits.offset == 0) {
    if (cell(1)->integer == llvm::minIntN(step.type.width))
      bits.number = -bits.number;
    else if (cell(1)->integer != 0)
      return {};
    return bits;
  }

  // The bits above the mantissa must be the same on the box, or on each side of
  // one step.
  Interval values = bits.number.getRange();
  if (values.hasZero() || values.getMagnitude() > bits.type.getLargest())
    return {};
  int shift = bits.type.getPrecision() - 1;
  auto getHigh = [&](double end) {
    uint64_t sum =
        uint64_t(bits.type.toBits(bits.type.round(end))) + bits.offset;
    return llvm::SignExtend64(sum, bits.type.width) >> shift;
  };
  int64_t first = getHigh(values.lo), last = getHigh(values.hi);
  std::optional<bool> isLast = first == last ? false : forks.take();
  if (std::abs(first - last) > 1 || !isLast)
    return {};
  Cell high{.integer = int64_t(uint64_t(*isLast ? last : first) << shift)};
  Cell result = compute({high, *cell(1)});
  int64_t mantissa = (int64_t(1) << shift) - 1;
  int64_t low = cell(1)->integer & mantissa;
  if (((step.opcode == ShRSI || step.opcode == ShRUI) &&
       cell(1)->integer >= shift) ||
      (step.opcode == AndI && low == 0))
    return result;
  if ((step.opcode == AndI && low == mantissa) ||
      (step.opcode == OrI && low == 0))
    return add(uint64_t(result.integer) - high.integer);
  return {};
}

Enclosure StepEncloser::runMachine() {
  if (step.opcode == Select)
    return runReal();
  SmallVector<Cell, 3> cells;
  bool hasSpecial = false;
  for (auto [index, operand] : llvm::enumerate(operands)) {
    if (std::holds_alternative<std::monostate>(operand))
      return {};
    hasSpecial |= isSpecial(index);
    if (cell(index))
      cells.push_back(*cell(index));
  }
  OpcodeKind kind = getKind(step.opcode);
  if (isExact() && cells.size() == operands.size())
    return compute(cells);
  if (kind == OpcodeKind::Decision)
    return decide();
  if (kind == OpcodeKind::Integer)
    return computeBits();
  if (llvm::is_contained({Minimum, Maximum, MinNum, MaxNum}, step.opcode))
    return runReal();
  if (hasSpecial)
    return step.opcode == CopySign ? Enclosure() : propagateSpecial();
  if (llvm::is_contained({Sqrt, Rsqrt, Log, Log2, Log10}, step.opcode) &&
      model(0).getRange().hi <= -step.type.getSmallestNormal())
    return Cell{.real = NAN};
  if (!isExact())
    return estimate();
  if (llvm::is_contained({NegF, AbsF, CopySign, ExtF}, step.opcode))
    return runReal();
  return round(getModel(runReal(), basis));
}

/// Makes a model that is a failure into nothing known.
static Enclosure normalize(Enclosure value) {
  const auto *model = std::get_if<TaylorModel>(&value);
  return model && !model->getRange().isFinite() ? Enclosure() : value;
}

std::vector<Enclosure> numerics::encloseMachine(const Program &program,
                                                const Basis &basis,
                                                ArrayRef<Enclosure> inputs,
                                                Forks &forks) {
  std::vector<Enclosure> values;
  values.reserve(program.size());
  for (const Step &step : program) {
    if (step.opcode == Constant)
      values.emplace_back(step.immediate);
    else if (step.opcode == Opcode::Variable)
      values.push_back(inputs[step.immediate.integer]);
    else
      values.push_back(normalize(
          StepEncloser(program, step, basis, values, forks).runMachine()));
  }
  return values;
}

Enclosure numerics::encloseReal(const Program &program, const Basis &basis,
                                ArrayRef<Enclosure> machine, Forks &forks) {
  std::vector<Enclosure> values;
  values.reserve(program.size());
  for (auto [step, outcome] : llvm::zip_equal(program, machine)) {
    OpcodeKind kind = getKind(step.opcode);
    if (!step.type.format ||
        (kind != OpcodeKind::Arithmetic && kind != OpcodeKind::Function))
      values.push_back(outcome);
    else
      values.push_back(normalize(
          StepEncloser(program, step, basis, values, forks).runReal()));
  }
  return values.back();
}

//===- Trace.cpp - A program over the reals, in doubles -------------------===//

#include "Trace.h"
#include "superopt/Numerics/Curve.h"

#include <cmath>
#include <numbers>

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::numerics;
using enum Opcode;

bool numerics::isReal(const Step &step) {
  OpcodeKind kind = getKind(step.opcode);
  return step.type.format &&
         (kind == OpcodeKind::Arithmetic || kind == OpcodeKind::Function);
}

bool numerics::rounds(Opcode opcode) {
  return !llvm::is_contained(
      {NegF, AbsF, CopySign, Minimum, Maximum, MinNum, MaxNum, ExtF, Select},
      opcode);
}

/// The derivatives by each operand of `opcode`, whose result is `value`.
static std::array<double, 3> getSlopes(Opcode opcode, double x, double y,
                                       double value) {
  using namespace std::numbers;
  auto getBell = [&] { return 2 * inv_sqrtpi * applyToDoubles(Exp, -x * x); };
  // clang-format off
  switch (opcode) {
  case AddF: return {1, 1};
  case SubF: return {1, -1};
  case MulF: return {y, x};
  case Fma: return {y, x, 1};
  case DivF: return {1 / y, -value / y};
  case NegF: return {-1};
  case AbsF:
  case CopySign: return {value == x ? 1.0 : -1.0};
  case Minimum:
  case Maximum:
  case MinNum:
  case MaxNum: return {double(value == x), double(value != x)};
  case Select: return {0, double(x != 0), double(x == 0)};
  case ExtF:
  case TruncF:
  case SIToFP:
  case UIToFP: return {1};
  case Reciprocal: return {-value / x};
  case Sqrt: return {0.5 / value};
  case Rsqrt: return {-0.5 * value / x};
  case Cbrt: return {value / (3 * x)};
  case Acos: return {-1 / std::sqrt((1 - x) * (1 + x))};
  case Asin: return {1 / std::sqrt((1 - x) * (1 + x))};
  case Atan: return {1 / (1 + x * x)};
  case Atan2: return {y / (x * x + y * y), -x / (x * x + y * y)};
  case Acosh: return {1 / std::sqrt((x - 1) * (x + 1))};
  case Asinh: return {1 / std::sqrt(x * x + 1)};
  case Atanh: return {1 / ((1 - x) * (1 + x))};
  case Cos: return {-applyToDoubles(Sin, x)};
  case Sin: return {applyToDoubles(Cos, x)};
  case Tan: return {1 + value * value};
  case Cosh: return {applyToDoubles(Sinh, x)};
  case Sinh: return {applyToDoubles(Cosh, x)};
  case Tanh: {
    double e = applyToDoubles(Exp, -2 * std::abs(x));
    return {4 * e / ((1 + e) * (1 + e))};
  }
  case Erf: return {getBell()};
  case Erfc: return {-getBell()};
  case Exp: return {value};
  case Exp2: return {value * ln2};
  case ExpM1: return {applyToDoubles(Exp, x)};
  case Log: return {1 / x};
  case Log2: return {log2e / x};
  case Log10: return {log10e / x};
  case Log1p: return {1 / (1 + x)};
  case PowF: return {value * y / x, value * applyToDoubles(Log, x)};
  case PowI: return {value * y / x};
  default: llvm_unreachable("not a function of reals");
  }
  // clang-format on
}

/// What an error in operand `index`, which is `x`, must be small against for
/// the slope to tell its effect.
static double getScale(Opcode opcode, unsigned index, double x) {
  if (llvm::is_contained({Exp, Exp2, ExpM1, Erf, Tanh, Sin, Cos, Atan}, opcode))
    return std::max(std::abs(x), 1.0);
  bool isCurved = getKind(opcode) == OpcodeKind::Function || opcode == Sqrt ||
                  (opcode == DivF && index == 1);
  return isCurved ? std::abs(x) : INFINITY;
}

void Trace::run(function_ref<Cell(Slot)> getOutcome) {
  // More than any underflow loses.
  constexpr double leastError = 0x1p-1000;
  for (Slot slot = 0; slot < program.size(); ++slot) {
    const Step &step = program[slot];
    Node &node = nodes[slot];
    if (!isReal(step)) {
      Cell cell = getOutcome(slot);
      node = {step.type.format ? cell.real : double(cell.integer)};
      continue;
    }
    double x[3] = {}, errors[3] = {};
    for (unsigned index = 0; index < step.operands.size(); ++index) {
      x[index] = nodes[step.operands[index]].value;
      errors[index] = nodes[step.operands[index]].error;
    }
    Opcode opcode = step.opcode;
    if (opcode == CopySign)
      x[1] = getOutcome(step.operands[1]).real;
    if (opcode == UIToFP && x[0] < 0)
      x[0] += std::ldexp(1.0, program[step.operands[0]].type.width);
    node.value = applyToDoubles(opcode, x[0], x[1], x[2]);
    node.slopes = getSlopes(opcode, x[0], x[1], node.value);

    if (!rounds(opcode)) {
      node.error = errors[0] + errors[1] + errors[2];
      continue;
    }
    bool isSeries = getKind(opcode) == OpcodeKind::Function;
    node.error = std::abs(node.value) * (isSeries ? 0x1p-46 : 0x1p-53);
    if (opcode == MulF || opcode == Fma)
      node.error += errors[0] * errors[1];
    for (unsigned index = 0; index < 3; ++index)
      if (errors[index] != 0)
        node.error +=
            errors[index] <= 0x1p-20 * getScale(opcode, index, x[index])
                ? std::abs(node.slopes[index]) * errors[index]
                : INFINITY;
    // An integer operand may have more bits than a double.
    if (opcode == PowI && std::abs(x[1]) > 0x1p53)
      node.error = INFINITY;
    node.error += leastError;
  }
}

void Trace::differentiate() {
  for (Node &node : nodes)
    node.adjoint = node.grossAdjoint = 0;
  nodes.back().adjoint = nodes.back().grossAdjoint = 1;
  for (Slot slot = program.size(); slot-- > 0;) {
    const Node &node = nodes[slot];
    if (node.grossAdjoint == 0 || !isReal(program[slot]))
      continue;
    for (auto [operand, slope] :
         llvm::zip(program[slot].operands, node.slopes)) {
      if (!std::isfinite(slope))
        continue;
      nodes[operand].adjoint += node.adjoint * slope;
      nodes[operand].grossAdjoint += node.grossAdjoint * std::abs(slope);
    }
  }
}

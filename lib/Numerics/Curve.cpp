//===- Curve.cpp - Real functions of one variable -------------------------===//

#include "superopt/Numerics/Curve.h"
#include "Real.h"
#include "Trace.h"

#include <deque>

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::numerics;

constexpr mpfr_prec_t curvePrecision = 128;

Curve::Curve() : program({{Opcode::Variable, {&APFloat::IEEEdouble(), 64}}}) {}

Curve Curve::then(Opcode opcode, std::optional<double> constant) const {
  Program steps = program;
  Step step{opcode, steps.back().type, {Slot(steps.size() - 1)}};
  if (constant) {
    step.operands.push_back(steps.size());
    steps.push_back({Opcode::Constant, step.type, {}, {.real = *constant}});
  }
  steps.push_back(step);
  return Curve(std::move(steps));
}

static Cell getLeaf(const Step &step, double x) {
  return step.opcode == Opcode::Variable ? Cell{.real = x} : step.immediate;
}

static Trace traceAt(const Program &program, double x) {
  Trace trace(program);
  trace.run([&](Slot slot) { return getLeaf(program[slot], x); });
  return trace;
}

double Curve::operator()(double x) const {
  return traceAt(program, x).getResult();
}

Wide Curve::operator()(double x, double error) const {
  if (Trace trace = traceAt(program, x); trace.getError() <= error)
    return {trace.getResult()};
  std::deque<Real> values;
  for (const Step &step : program) {
    mpfr_ptr operands[3] = {};
    for (auto [index, operand] : llvm::enumerate(step.operands))
      operands[index] = values[operand];
    Real &value = values.emplace_back(curvePrecision);
    if (!step.operands.empty())
      applyReal(step.opcode, value, operands);
    else if (step.type.format)
      mpfr_set_d(value, getLeaf(step, x).real, MPFR_RNDN);
    else
      mpfr_set_sj(value, step.immediate.integer, MPFR_RNDN);
  }
  return toWide(values.back(), Real(curvePrecision));
}

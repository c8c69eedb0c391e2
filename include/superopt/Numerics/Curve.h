//===- Curve.h - Real functions of one variable ---------------------------===//

#ifndef SUPEROPT_NUMERICS_CURVE_H
#define SUPEROPT_NUMERICS_CURVE_H

#include "superopt/Numerics/Program.h"
#include "superopt/Numerics/Wide.h"

namespace mlir::superopt::numerics {

/// The value of an `Arithmetic` or `Function` opcode on doubles, to at least 46
/// bits, and the same on every machine.
double applyToDoubles(Opcode opcode, double x, double y = 0, double z = 0);

/// A program of one variable, without decisions, over the reals.
class Curve {
public:
  /// The variable itself.
  Curve();
  explicit Curve(Program program) : program(std::move(program)) {}

  /// `opcode` of this curve, and then of `constant` if there is one.
  Curve then(Opcode opcode, std::optional<double> constant = {}) const;

  /// The value at `x`, to within `error` or else to about 100 bits.
  Wide operator()(double x, double error) const;
  /// The value at `x`, with the rounding errors of doubles.
  double operator()(double x) const;

private:
  Program program;
};

} // namespace mlir::superopt::numerics

#endif // SUPEROPT_NUMERICS_CURVE_H

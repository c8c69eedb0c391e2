//===- Real.h - Real numbers and their functions --------------------------===//

#ifndef SUPEROPT_LIB_NUMERICS_REAL_H
#define SUPEROPT_LIB_NUMERICS_REAL_H

#include "superopt/Numerics/Program.h"
#include "superopt/Numerics/Wide.h"

// MPFR declares its functions on intmax_t only after this header.
#include <cstdint>
#include <mpfr.h>

namespace mlir::superopt::numerics {

/// An MPFR number.
class Real {
public:
  explicit Real(mpfr_prec_t precision);
  Real(const Real &) = delete;
  Real &operator=(const Real &) = delete;
  ~Real() { mpfr_clear(value); }

  operator mpfr_ptr() { return value; }
  mpfr_ptr operator->() { return value; }

private:
  mpfr_t value;
};

/// Overwrites `scratch`, which is as precise as `value`.
Wide toWide(mpfr_srcptr value, mpfr_ptr scratch);

/// Applies an `Arithmetic` or `Function` opcode. An integer operand is given by
/// its value.
void applyReal(Opcode opcode, mpfr_ptr result, const mpfr_ptr *operands);

/// The value of a common function to about 47 bits, which is as good as true
/// for an f32 and a hundred times as fast as MPFR. Nothing for the others.
std::optional<double> applyQuickly(Opcode opcode, double x, double y);

} // namespace mlir::superopt::numerics

#endif // SUPEROPT_LIB_NUMERICS_REAL_H

//===- Encoder.h - The meaning of the arith and math ops as formulas ------===//
//
// Written from the ops' documentation, without the constant folder. A machine
// value is a bit-vector. A function that the solver has no theory for is an
// uninterpreted function with the op's name, which the evaluator knows.
//
//===----------------------------------------------------------------------===//

#ifndef SUPEROPT_LIB_VERIFY_ENCODER_H
#define SUPEROPT_LIB_VERIFY_ENCODER_H

#include "superopt/Rules/Flags.h"
#include "superopt/Rules/ScalarOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

#include <z3++.h>

namespace mlir::superopt::verify {

struct Symbolic {
  Type type;
  /// A bit-vector or a real.
  z3::expr value;
  /// Whether it is poison or, for a real, outside an op's domain.
  z3::expr poison;
};

/// One op of a rule, at one choice of types.
struct TypedOp {
  StringRef name;
  Type type;
  Flags flags;
  /// Which result it stands for.
  unsigned result;
  SmallVector<Symbolic, 3> operands;
  /// Of a comparison, such as `slt`.
  StringRef predicate;

  bool has(Flags flag) const { return hasAny(flags, flag); }
};

/// Encodes one side of a rule.
class Encoder {
public:
  /// If `real`, floats are real numbers. `side` tells the choices apart.
  Encoder(z3::context &context, bool real, StringRef side)
      : undefined(context.bool_val(false)), context(context), real(real),
        side(side) {}

  /// Nothing if the op's meaning is unknown.
  std::optional<Symbolic> encode(const TypedOp &op);
  /// Whether the `math` op `op` may give the bits `result`.
  z3::expr admits(const TypedOp &op, const z3::expr &result);

  /// Whether an op so far has undefined behavior.
  z3::expr undefined;
  /// A truth value for each thing left open so far, such as a zero's sign.
  std::vector<z3::expr> choices;

private:
  /// Each also adds to `poison` where the op makes some.
  std::optional<z3::expr> encodeInteger(const TypedOp &op, z3::expr &poison);
  std::optional<z3::expr> encodeDivision(const TypedOp &op, z3::expr &poison);
  std::optional<z3::expr> encodeFloat(const TypedOp &op, z3::expr &poison);
  std::optional<z3::expr> encodeFloatCast(const TypedOp &op, z3::expr &poison);
  std::optional<z3::expr> encodeFloatArithmetic(const TypedOp &op);
  std::optional<z3::expr> encodeReal(const TypedOp &op, z3::expr &poison);

  z3::expr choose();
  /// `bits`, with either sign if it is a zero.
  z3::expr forgetZeroSign(const z3::expr &bits);

  z3::context &context;
  bool real;
  StringRef side;
};

inline unsigned getWidth(const z3::expr &bits) {
  return bits.get_sort().bv_size();
}

z3::expr getBits(z3::context &context, const APInt &bits);
z3::expr getReal(z3::context &context, const Rational &number);
/// The `i1` that says whether `condition` holds.
z3::expr toBit(const z3::expr &condition);
/// Extends or truncates `bits`.
z3::expr resize(const z3::expr &bits, unsigned width, bool isSigned);
/// The float of type `type` that is nearest to a quotient of signed integers.
z3::expr divideToFloat(const z3::expr &a, const z3::expr &b, Type type);
/// The uninterpreted function `name` of `arguments`.
z3::expr applyFunction(const Twine &name, ArrayRef<z3::expr> arguments,
                       const z3::sort &result);

/// The fields of a float's encoding.
struct FloatBits {
  FloatBits(const z3::expr &bits, Type type);

  z3::expr isNegative() const { return sign == 1; }
  z3::expr isZero() const { return magnitude == 0; }
  z3::expr isFinite() const { return z3::ult(magnitude, infinity); }
  z3::expr isInfinite() const { return magnitude == infinity; }
  z3::expr isNaN() const { return z3::ult(infinity, magnitude); }
  z3::expr isNormal() const { return isFinite() && exponent != 0; }

  z3::expr sign, magnitude, exponent, fraction;
  /// The magnitude of an infinity.
  z3::expr infinity;
};

/// The relation `predicate` of `arith.cmpi`.
z3::expr compareIntegers(StringRef predicate, const z3::expr &a,
                         const z3::expr &b);

} // namespace mlir::superopt::verify

#endif // SUPEROPT_LIB_VERIFY_ENCODER_H

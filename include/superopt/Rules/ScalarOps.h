//===- ScalarOps.h - What the arith and math ops are and compute ----------===//

#ifndef SUPEROPT_RULES_SCALAROPS_H
#define SUPEROPT_RULES_SCALAROPS_H

#include "superopt/Rules/Rational.h"

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/BuiltinTypes.h"

namespace mlir::superopt {

/// An op of the arith or math dialect. All of them apply elementwise.
struct ScalarOp {
  enum Signature {
    /// The operands and the result have one float type, or one integer type.
    Float,
    Integer,
    /// A condition, and two values of the result's type.
    Select,
    /// A float and an integer exponent.
    FloatPower,
    /// Two operands of one type, a predicate, and an `i1` result.
    FloatComparison,
    IntegerComparison,
    /// The operand and the result have different types.
    FloatCast,
    IntegerCast,
    FloatToInteger,
    IntegerToFloat,
    /// Two operands and two results of one integer type.
    Extended,
    /// Only the op's verifier knows its types.
    Other,
  };
  enum Trait {
    None,
    /// Exchanging the first two operands keeps the bits, NaN payloads aside.
    Commutative,
    /// It may give any value within its documented bound.
    Inexact,
    /// It may trap, unless its divisor is neither 0 nor -1.
    Division,
  };

  StringLiteral name;
  unsigned arity;
  Signature signature;
  Trait trait = None;

  /// Null if there is no such op.
  static const ScalarOp *lookup(StringRef name);
};

/// The width of a number; an index has 64 bits.
inline unsigned getBitWidth(Type type) {
  return type.isIndex() ? IndexType::kInternalStorageBitWidth
                        : type.getIntOrFloatBitWidth();
}

/// The value of every element of a constant class.
struct Constant {
  /// `bits` is an `IntegerAttr` or a `FloatAttr`.
  explicit Constant(TypedAttr bits);
  explicit Constant(const Rational &real) : number(real) {}

  /// Null in a real class.
  TypedAttr bits;
  /// Empty for NaN and the infinities. An integer is read as signed.
  std::optional<Rational> number;
};

/// Computes result `resultIndex` of `op`, whose element type is `type`, on
/// operands that are all machine constants or all real. Real results are exact,
/// and `math` ops are correctly rounded.
///
/// Gives nothing where the op traps, gives poison or leaves its bits open (a
/// new NaN), for a real result that is no small fraction, and for operands and
/// properties that the op does not take.
std::optional<Constant> fold(const ScalarOp &op,
                             ArrayRef<const Constant *> operands,
                             DictionaryAttr properties, Type type,
                             unsigned resultIndex = 0);

} // namespace mlir::superopt

#endif // SUPEROPT_RULES_SCALAROPS_H

//===- Expr.h - Guards and computed constants -----------------------------===//

#ifndef SUPEROPT_RULES_EXPR_H
#define SUPEROPT_RULES_EXPR_H

#include "superopt/Numerics/FloatRange.h"
#include "superopt/Rules/IntegerFacts.h"

#include <vector>

namespace mlir::superopt {

/// What is known of the value that a variable matched. A pointer may be null.
struct Binding {
  const Constant *constant = nullptr;
  const IntegerFacts *facts = nullptr;
  const numerics::FloatRange *range = nullptr;
  bool isBroadcast = false;
};

/// A moderate magnitude is between 2 to minus this and 2 to this, so a product
/// of four is a normal f32.
constexpr int moderateExponent = 30;

/// Arithmetic on exact fractions, in which nothing wraps. A truth is 1 or 0.
struct RuleExpr {
  enum class Kind {
    Number,

    // Of the variable `index`, which must be a finite constant.
    /// An integer is read as signed.
    Value,
    Unsigned,
    IsConstant,
    /// Its reciprocal is exact.
    IsInvertible,

    // Of the variable `index`, which must be an integer. Only guards have them.
    SignedMin,
    SignedMax,
    UnsignedMin,
    UnsignedMax,
    /// The bits that may be set, and that must be set, as an unsigned number.
    MaybeOnes,
    KnownOnes,

    // Of the variable `index`, which must be a float. Only guards have them. A
    // test that is not known to hold has no value.
    /// These four say nothing of NaN.
    FloatMin,
    FloatMax,
    IsSignClear,
    IsModerate,
    IsNotNaN,
    IsFinite,
    /// It repeats the elements of a smaller tensor.
    IsBroadcast,

    // Of the type `index`.
    Width,
    /// `index` is not an integer here: its width is the target's.
    IsInteger,
    IsIndex,
    IsFloat,

    // Of one operand.
    Negate,
    Abs,
    Floor,
    Ceil,
    /// Of a positive integer, rounded down.
    Log2,
    Pow2,
    IsEven,
    IsOdd,
    IsPowerOfTwo,

    // Of two operands.
    Add,
    Subtract,
    Multiply,
    Divide,
    /// `a - b * floor(a / b)`.
    Mod,
    Min,
    Max,
    /// On the two's complement of integers, without end.
    BitAnd,
    BitOr,
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
  };

  Kind kind = Kind::Number;
  Rational number;
  unsigned index = 0;
  std::vector<RuleExpr> operands;

  bool readsConstant() const {
    return Kind::Value <= kind && kind <= Kind::IsInvertible;
  }
  bool readsFacts() const {
    return Kind::SignedMin <= kind && kind <= Kind::IsBroadcast;
  }
  bool readsFloatFacts() const {
    return readsFacts() && kind >= Kind::FloatMin;
  }
  bool readsType() const {
    return Kind::Width <= kind && kind <= Kind::IsFloat;
  }
  /// Whether `test` holds for this or for any expression inside it.
  bool contains(function_ref<bool(const RuleExpr &)> test) const;

  /// Nothing where it has no value, as for a division by zero or a variable
  /// that is not constant. `types` are element types.
  std::optional<Rational> evaluate(ArrayRef<Binding> variables,
                                   ArrayRef<Type> types) const;
};

} // namespace mlir::superopt

#endif // SUPEROPT_RULES_EXPR_H

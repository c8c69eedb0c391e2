//===- Scalar.h - What the reference knows about one number ---------------===//

#ifndef SUPEROPT_LIB_CHECK_SCALAR_H
#define SUPEROPT_LIB_CHECK_SCALAR_H

#include "mlir/IR/BuiltinAttributes.h"
#include "llvm/ADT/APFloat.h"

#include <cmath>
#include <limits>
#include <optional>
#include <string>

namespace mlir::superopt::check {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// A scalar type, in a form that is quick to query.
struct Format {
  unsigned width = 0;
  /// Null for an integer, and then the other fields mean nothing.
  const llvm::fltSemantics *semantics = nullptr;
  int precision = 0, minExponent = 0;
  double largest = 0, smallest = 0, unitRoundoff = 0;

  /// Knows integers of up to 64 bits, `index`, `f16`, `bf16`, `f32` and `f64`.
  static std::optional<Format> get(Type type);

  bool isFloat() const { return semantics; }

  /// Rounds to the nearest value, ties to even.
  template <typename Real>
  double round(Real x) const {
    if (width == 32)
      return static_cast<float>(x);
    return width == 64 ? static_cast<double>(x) : roundToHalfWidth(x);
  }

  /// The spacing of the values around `x`, or below the largest.
  double getUlp(double x) const;

  /// The most that rounding can change `x`.
  double getRoundingError(double x) const {
    return std::max(std::abs(x) * unitRoundoff, smallest / 2);
  }

private:
  double roundToHalfWidth(long double x) const;
};

/// Like `<`, but -0 comes before +0.
template <typename Real>
bool precedes(Real a, Real b) {
  return a < b || (a == b && std::signbit(a) && !std::signbit(b));
}

/// A closed interval, which may be empty, with or without NaN.
template <typename Real>
struct Hull {
  Real lo = infinity, hi = -infinity;
  bool hasNaN = false;

  void add(Real x) {
    hasNaN |= std::isnan(x);
    // Plain minima need no branch, and only a zero needs more.
    lo = std::min(lo, x);
    hi = std::max(hi, x);
    if (x == 0) [[unlikely]] {
      lo = precedes(x, lo) ? x : lo;
      hi = precedes(hi, x) ? x : hi;
    }
  }
  void add(const Hull &other) {
    hasNaN |= other.hasNaN;
    if (other.hasNumbers()) {
      add(other.lo);
      add(other.hi);
    }
  }

  bool hasNumbers() const { return lo <= hi; }
  bool isPoint() const { return hasNaN ? !hasNumbers() : !precedes(lo, hi); }
  bool contains(Real x) const {
    return std::isnan(x) ? hasNaN : !precedes(x, lo) && !precedes(hi, x);
  }
};

/// An integer or a float that the source computes.
struct Scalar {
  enum Flag : uint8_t {
    /// Any value is right: it is uninitialized or poison, or follows from a
    /// decision that may go either way.
    Undetermined = 1 << 0,
    /// It follows from a decision that may go either way, and `strict` covers
    /// both outcomes.
    Forked = 1 << 1,
    /// It depends on a reduction, a contraction or a loop's accumulator.
    Summed = 1 << 2,
    /// `reference` is infinite only for want of range.
    Overflowed = 1 << 3,
    /// `reference` came through such an infinity and means nothing.
    NoReference = 1 << 4,
    /// A comparison of two values that are within rounding error of each other.
    Close = 1 << 5,
    /// It follows from a function so near its limit that `reference` is exact
    /// there, whatever `bound` suggests.
    Saturated = 1 << 6,
  };

  /// The source over the reals, with the decisions of `machine`.
  long double reference = 0;
  /// The source in its own types, with correctly rounded ops.
  double machine = 0;
  /// The first-order bound on `|machine - reference|`.
  double bound = 0;
  /// What a program may give under `fp=strict`. It is wider than `machine`
  /// after inexact `math` ops, fast-math flags and sums in another order.
  Hull<double> strict;
  uint8_t flags = Undetermined;

  bool is(Flag flag) const { return flags & flag; }

  /// An integer is kept sign-extended, in the place of `machine`.
  int64_t getInteger() const { return llvm::bit_cast<int64_t>(machine); }

  static Scalar fromInteger(int64_t value, uint8_t flags = 0) {
    Scalar result;
    result.machine = llvm::bit_cast<double>(value);
    result.flags = flags;
    return result;
  }

  static Scalar fromFloat(double value, uint8_t flags = 0) {
    Scalar result;
    result.reference = result.machine = value;
    result.strict.add(value);
    result.flags = flags;
    return result;
  }

  /// The value that `bits` encodes.
  static Scalar fromBits(uint64_t bits, const Format &format);
  /// The value of an integer or float attribute.
  static Scalar fromAttribute(Attribute attr);

  /// Also admits `other`, which a decision might have chosen instead.
  void admit(const Scalar &other, const Format &format);

  /// `machine` or the integer, with all its digits.
  std::string toString(const Format &format) const;
};

} // namespace mlir::superopt::check

#endif // SUPEROPT_LIB_CHECK_SCALAR_H

//===- FloatArithmetic.h - One float function, applied three ways ---------===//
//
// A function is given only by its values. The spread of its results over a box
// of arguments yields both the error bound and what `fp=strict` admits, so no
// table of derivatives is needed.
//
//===----------------------------------------------------------------------===//

#ifndef SUPEROPT_LIB_CHECK_FLOATARITHMETIC_H
#define SUPEROPT_LIB_CHECK_FLOATARITHMETIC_H

#include "Scalar.h"

namespace mlir::superopt::check {

struct FloatFunction {
  enum Accuracy {
    /// The result needs no rounding.
    Exact,
    /// The result is correctly rounded.
    Rounded,
    /// The result may be off by 4 ulp.
    Inexact,
    /// The result is exact, and jumps. The reference takes the source's side.
    Decision,
  };
  /// What is special about the function, beyond being monotonic in each
  /// argument between -1, 0 and 1 and beyond them.
  enum Trait {
    Plain,
    /// Sine or cosine.
    Wave,
    Tangent,
    Remainder,
    /// It reaches -1 or 1 as a limit.
    Saturating,
    /// It maps numbers beyond the reference's range to ordinary ones.
    Compressing,
    /// Either zero may be the extremum of -0 and +0.
    UnorderedZeros,
    /// The sign of its second argument counts, even that of a NaN.
    SignCopying,
  };

  /// `fn` takes three arguments of any one float type, and ignores those that
  /// the function lacks.
  template <typename Fn>
  FloatFunction(Accuracy accuracy, Fn fn, Trait trait = Plain)
      : inDouble(fn), inLongDouble(fn), accuracy(accuracy), trait(trait) {}

  /// Computes everything about a result of type `format`. The reference is
  /// `long double` for `f64`, and `double` for narrower types.
  Scalar apply(ArrayRef<const Scalar *> operands, const Format &format) const;

  double (*inDouble)(double, double, double);
  long double (*inLongDouble)(long double, long double, long double);
  Accuracy accuracy;
  Trait trait;
};

/// Also admits what real-number algebra may give in the place of `value`.
void admitRelaxed(Scalar &value, const Format &format);

/// A sum that may be taken in any order.
class Sum {
public:
  Sum(const Scalar &initial, const Format &format);

  void add(const Scalar &term);
  Scalar getResult() const;

private:
  /// The source's error is that of a sum in nested blocks of this length.
  static constexpr int64_t blockLength = 4096;

  /// Adds in the accumulator's type, which is at least `f32`.
  double accumulate(double a, double b) const;

  const Format &format;
  int64_t count = 0;
  /// The unfinished block at each level.
  SmallVector<double, 4> partials;
  long double reference = 0, compensation = 0, lo = 0, hi = 0;
  long double magnitude = 0, squaredBounds = 0;
  bool hasNaN = false;
  uint8_t flags = Scalar::Summed;
};

} // namespace mlir::superopt::check

#endif // SUPEROPT_LIB_CHECK_FLOATARITHMETIC_H

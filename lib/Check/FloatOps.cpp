//===- FloatOps.cpp - The meaning of ops on floats ------------------------===//

#include "FloatArithmetic.h"
#include "Interpreter.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/ADT/APSInt.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::check;
using arith::FastMathFlags;

template <typename Real>
static Real maximum(Real a, Real b) {
  return std::isnan(b) || precedes(a, b) ? b : a;
}

template <typename Real>
static Real minimum(Real a, Real b) {
  return std::isnan(b) || precedes(b, a) ? b : a;
}

/// `a * b + c` for types of up to 32 bits. It is rounded to odd, so that
/// rounding it again to such a type is as good as rounding once.
static double fmaToOdd(double a, double b, double c) {
  double product = a * b, sum = product + c, taken = sum - product;
  double lost = (product - (sum - taken)) + (c - taken);
  if (!std::isfinite(sum) || lost == 0 || llvm::bit_cast<uint64_t>(sum) % 2)
    return sum;
  return std::nextafter(sum, lost * infinity);
}

#define FUNCTION(accuracy, trait, ...)                                         \
  FloatFunction(                                                               \
      FloatFunction::accuracy,                                                 \
      []<typename Real>(Real a, Real b, Real c) -> Real {                      \
        return __VA_ARGS__;                                                    \
      },                                                                       \
      FloatFunction::trait)

static std::optional<FloatFunction> getFloatFunction(Operation *op) {
#define OP(Op, ...)                                                            \
  if (isa<Op>(op))                                                             \
    return FUNCTION(__VA_ARGS__);
  OP(arith::AddFOp, Rounded, Plain, a + b)
  OP(arith::SubFOp, Rounded, Plain, a - b)
  OP(arith::MulFOp, Rounded, Plain, a * b)
  OP(arith::DivFOp, Rounded, Plain, a / b)
  OP(arith::NegFOp, Exact, Plain, -a)
  OP(arith::TruncFOp, Rounded, Plain, a)
  OP(arith::RemFOp, Decision, Remainder, std::fmod(a, b))
  OP(arith::MaximumFOp, Exact, Plain, maximum(a, b))
  OP(arith::MinimumFOp, Exact, Plain, minimum(a, b))
  OP(arith::MaxNumFOp, Exact, UnorderedZeros, std::fmax(a, b))
  OP(arith::MinNumFOp, Exact, UnorderedZeros, std::fmin(a, b))
  OP(math::ClampFOp, Exact, Plain, maximum(minimum(a, c), b))
  OP(math::AbsFOp, Exact, Plain, std::abs(a))
  OP(math::CopySignOp, Exact, SignCopying, std::copysign(a, b))
  OP(math::CeilOp, Decision, Plain, std::ceil(a))
  OP(math::FloorOp, Decision, Plain, std::floor(a))
  OP(math::RoundOp, Decision, Plain, std::round(a))
  OP(math::RoundEvenOp, Decision, Plain, std::rint(a))
  OP(math::TruncOp, Decision, Plain, std::trunc(a))
  OP(math::FmaOp, Rounded, Plain, std::fma(a, b, c))
  OP(math::SqrtOp, Rounded, Plain, std::sqrt(a))
  OP(math::RsqrtOp, Inexact, Plain, 1 / std::sqrt(a))
  OP(math::CbrtOp, Inexact, Plain, std::cbrt(a))
  OP(math::PowFOp, Inexact, Compressing, std::pow(a, b))
  OP(math::ExpOp, Inexact, Plain, std::exp(a))
  OP(math::Exp2Op, Inexact, Plain, std::exp2(a))
  OP(math::ExpM1Op, Inexact, Saturating, std::expm1(a))
  OP(math::LogOp, Inexact, Compressing, std::log(a))
  OP(math::Log2Op, Inexact, Compressing, std::log2(a))
  OP(math::Log10Op, Inexact, Compressing, std::log10(a))
  OP(math::Log1pOp, Inexact, Compressing, std::log1p(a))
  OP(math::SinOp, Inexact, Wave, std::sin(a))
  OP(math::CosOp, Inexact, Wave, std::cos(a))
  OP(math::TanOp, Inexact, Tangent, std::tan(a))
  OP(math::AsinOp, Inexact, Plain, std::asin(a))
  OP(math::AcosOp, Inexact, Plain, std::acos(a))
  OP(math::AtanOp, Inexact, Plain, std::atan(a))
  OP(math::Atan2Op, Inexact, Plain, std::atan2(a, b))
  OP(math::SinhOp, Inexact, Plain, std::sinh(a))
  OP(math::CoshOp, Inexact, Plain, std::cosh(a))
  OP(math::TanhOp, Inexact, Saturating, std::tanh(a))
  OP(math::AsinhOp, Inexact, Compressing, std::asinh(a))
  OP(math::AcoshOp, Inexact, Compressing, std::acosh(a))
  OP(math::AtanhOp, Inexact, Plain, std::atanh(a))
  OP(math::ErfOp, Inexact, Saturating, std::erf(a))
  OP(math::ErfcOp, Inexact, Plain, std::erfc(a))
#undef OP
  return std::nullopt;
}

static FastMathFlags getFastMathFlags(Operation *op) {
  auto interface = dyn_cast<arith::ArithFastMathInterface>(op);
  if (!interface || !interface.getFastMathFlagsAttr())
    return FastMathFlags::none;
  return interface.getFastMathFlagsAttr().getValue();
}

/// Whether `value` may break the promise of `nnan` or `ninf`.
static bool isExcluded(const Scalar &value, FastMathFlags flags) {
  return (bitEnumContainsAny(flags, FastMathFlags::nnan) &&
          value.strict.hasNaN) ||
         (bitEnumContainsAny(flags, FastMathFlags::ninf) &&
          (value.strict.contains(infinity) ||
           value.strict.contains(-infinity)));
}

/// Returns a function that applies `function` as `op` does, with its flags.
static auto bind(FloatFunction function, Operation *op) {
  return [function, format = getFormat(op->getResult(0)),
          flags = getFastMathFlags(op), isProduct = isa<arith::MulFOp>(op)](
             ArrayRef<const Scalar *> operands) {
    Scalar result = function.apply(operands, format);
    if (flags == FastMathFlags::none)
      return result;
    auto has = [&](FastMathFlags any) {
      return bitEnumContainsAny(flags, any);
    };
    if (has(FastMathFlags::contract) && isProduct) {
      // The product may reach a sum without being rounded.
      for (double a : {operands[0]->strict.lo, operands[0]->strict.hi})
        for (double b : {operands[1]->strict.lo, operands[1]->strict.hi})
          if (std::isfinite(a) && std::isfinite(b))
            result.strict.add({std::nextafter(a * b, -infinity),
                               std::nextafter(a * b, infinity)});
    }
    if (has(FastMathFlags::reassoc | FastMathFlags::arcp | FastMathFlags::afn))
      admitRelaxed(result, format);
    if (has(FastMathFlags::nsz) &&
        (result.strict.lo == 0 || result.strict.hi == 0))
      result.strict.add({-0.0, 0.0});
    if (isExcluded(result, flags) ||
        llvm::any_of(operands, [&](auto *x) { return isExcluded(*x, flags); }))
      result.flags |= Scalar::Undetermined;
    return result;
  };
}

/// Wraps a function that always gives one result.
template <typename Fn>
static ScalarFn total(Fn fn) {
  return [fn](const Scalar *const *in, Scalar *out) {
    *out = fn(in);
    return success();
  };
}

/// A property of a float that changes only at zero, at the ends of the normal
/// range or at NaN.
template <typename Fn>
static ScalarFn classify(Fn test) {
  return total([test](const Scalar *const *in) {
    const Hull<double> &hull = in[0]->strict;
    bool answer = test(in[0]->machine), varies = false;
    for (double x : {hull.lo, hull.hi, 0.0, 1.0, -1.0, double(NAN)})
      varies |= hull.contains(x) && test(x) != answer;
    return Scalar::fromInteger(-answer,
                               (in[0]->flags | varies) & Scalar::Undetermined);
  });
}

static ScalarFn translateComparison(arith::CmpFOp op) {
  auto holds = [&](double a, double b) {
    return arith::applyCmpPredicate(op.getPredicate(), APFloat(a), APFloat(b));
  };
  return total([ifLess = holds(0, 1), ifEqual = holds(0, 0),
                ifGreater = holds(1, 0), ifUnordered = holds(0, NAN),
                flags = getFastMathFlags(op)](const Scalar *const *in) {
    const Scalar &a = *in[0], &b = *in[1];
    bool answer = a.machine < b.machine    ? ifLess
                  : a.machine > b.machine  ? ifGreater
                  : a.machine == b.machine ? ifEqual
                                           : ifUnordered;
    const Hull<double> &x = a.strict, &y = b.strict;
    bool ordered = x.hasNumbers() && y.hasNumbers();
    bool varies =
        (ifLess != answer && x.lo < y.hi) ||
        (ifGreater != answer && x.hi > y.lo) ||
        (ifEqual != answer && ordered && x.lo <= y.hi && y.lo <= x.hi) ||
        (ifUnordered != answer && (x.hasNaN || y.hasNaN)) ||
        isExcluded(a, flags) || isExcluded(b, flags);
    bool isClose =
        std::abs(a.reference - b.reference) < 4 * (a.bound + b.bound);
    // The interval of a sum of sums soon holds everything. Its bound does not.
    if ((a.flags | b.flags) & Scalar::Summed && flags == FastMathFlags::none &&
        !((a.flags | b.flags) & Scalar::Forked) &&
        std::isfinite(a.bound + b.bound) &&
        std::isfinite(a.machine - b.machine))
      varies &= isClose;
    Scalar result = Scalar::fromInteger(-answer, (a.flags | b.flags | varies) &
                                                     Scalar::Undetermined);
    if (isClose)
      result.flags |= Scalar::Close;
    return result;
  });
}

static ScalarFn translateToInteger(Operation *op, bool isSigned) {
  unsigned width = getFormat(op->getResult(0)).width;
  return total([=](const Scalar *const *in) {
    APSInt value(width, /*isUnsigned=*/!isSigned);
    bool isExact;
    bool isPoison = APFloat(in[0]->machine)
                        .convertToInteger(value, APFloat::rmTowardZero,
                                          &isExact) == APFloat::opInvalidOp;
    const Hull<double> &hull = in[0]->strict;
    bool varies = hull.hasNaN || std::trunc(hull.lo) != std::trunc(hull.hi);
    return Scalar::fromInteger(value.getSExtValue(),
                               (in[0]->flags | isPoison | varies) &
                                   Scalar::Undetermined);
  });
}

static ScalarFn translateFromInteger(Operation *op, bool isSigned) {
  auto mask =
      llvm::maskTrailingOnes<uint64_t>(getFormat(op->getOperand(0)).width);
  return total([=, format = getFormat(op->getResult(0))](auto in) {
    long double exact = in[0]->getInteger();
    if (!isSigned)
      exact = in[0]->getInteger() & mask;
    Scalar result = Scalar::fromFloat(format.round(exact),
                                      in[0]->flags & Scalar::Undetermined);
    result.reference = exact;
    if (exact != result.machine)
      result.bound = format.getRoundingError(exact);
    return result;
  });
}

static ScalarFn translateBitcast(Operation *op) {
  return total([from = getFormat(op->getOperand(0)),
                to = getFormat(op->getResult(0))](const Scalar *const *in) {
    uint64_t bits = in[0]->getInteger();
    bool varies = false;
    if (from.isFloat()) {
      APFloat value(in[0]->machine);
      bool losesInfo;
      value.convert(*from.semantics, APFloat::rmNearestTiesToEven, &losesInfo);
      bits = value.bitcastToAPInt().getZExtValue();
      varies = in[0]->strict.hasNaN || !in[0]->strict.isPoint();
    }
    Scalar result = Scalar::fromBits(bits, to);
    result.flags = (in[0]->flags | varies) & Scalar::Undetermined;
    return result;
  });
}

ScalarFn check::translateFloatOp(Operation *op) {
  static_assert(Scalar::Undetermined == true, "conditions serve as this flag");
  if (auto truncate = dyn_cast<arith::TruncFOp>(op);
      truncate && truncate.getRoundingmode().value_or(
                      arith::RoundingMode::to_nearest_even) !=
                      arith::RoundingMode::to_nearest_even)
    return nullptr;

  if (std::optional<FloatFunction> function = getFloatFunction(op)) {
    if (isa<math::FmaOp>(op) && getFormat(op->getResult(0)).width < 64)
      function->inDouble = fmaToOdd;
    return total([apply = bind(*function, op), arity = op->getNumOperands()](
                     auto in) { return apply({in, arity}); });
  }

  return TypeSwitch<Operation *, ScalarFn>(op)
      .Case([&](math::FPowIOp) {
        auto power = bind(FUNCTION(Inexact, Compressing, std::pow(a, b)), op);
        return total([power](const Scalar *const *in) {
          Scalar exponent = Scalar::fromFloat(
              in[1]->getInteger(), in[1]->flags & Scalar::Undetermined);
          // A double cannot keep the parity of a huge exponent.
          if (std::abs(exponent.machine) >= 0x1p53)
            exponent.flags |= Scalar::Undetermined;
          return power({in[0], &exponent});
        });
      })
      .Case([&](math::SincosOp) {
        return [sin = bind(FUNCTION(Inexact, Wave, std::sin(a)), op),
                cos = bind(FUNCTION(Inexact, Wave, std::cos(a)), op)](
                   const Scalar *const *in, Scalar *out) {
          out[0] = sin(in[0]);
          out[1] = cos(in[0]);
          return success();
        };
      })
      .Case([](math::IsNaNOp) {
        return classify([](double x) { return std::isnan(x); });
      })
      .Case([](math::IsInfOp) {
        return classify([](double x) { return std::isinf(x); });
      })
      .Case([](math::IsFiniteOp) {
        return classify([](double x) { return std::isfinite(x); });
      })
      .Case([](math::IsNormalOp op) {
        double least = std::ldexp(1.0, getFormat(op.getOperand()).minExponent);
        return classify(
            [=](double x) { return std::isfinite(x) && std::abs(x) >= least; });
      })
      .Case([](arith::ExtFOp) {
        return total([](const Scalar *const *in) { return *in[0]; });
      })
      .Case(translateComparison)
      .Case<arith::FPToSIOp, arith::FPToUIOp>([&](auto) {
        return translateToInteger(op, isa<arith::FPToSIOp>(op));
      })
      .Case<arith::SIToFPOp, arith::UIToFPOp>([&](auto) {
        return translateFromInteger(op, isa<arith::SIToFPOp>(op));
      })
      .Case<arith::BitcastOp>(translateBitcast)
      .Default(nullptr);
}

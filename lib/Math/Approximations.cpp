//===- Approximations.cpp - Cheaper implementations for a budget ----------===//
//
// Each function has a ladder from cheap to nearly accurate. The rungs marked
// "unclamped" are right only near the origin, and wait for a declared range.
//
//===----------------------------------------------------------------------===//

#include "Coefficients.h"
#include "Pieces.h"

#include "superopt/Dialect/RVSDG/IR/Values.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/FormatVariadic.h"

#include <numbers>

using namespace mlir;
using namespace mlir::superopt;
using std::numbers::ln2;
using std::numbers::log10e;
using std::numbers::log2e;

using Ladder = SmallVector<Implementation>;

constexpr StringLiteral rcp = "rcp.approx.ftz.f32";

static Expr times(Expr x, double factor) {
  return factor == 1 ? x : x * factor;
}

/// Adds `after * instruction(before * x)` for each instruction of the target.
static void addEstimates(Ladder &ladder, const Target &target,
                         std::initializer_list<StringRef> instructions,
                         double before = 1, double after = 1) {
  for (StringRef instruction : instructions) {
    if (!target.hasInstruction(instruction))
      continue;
    ladder.push_back(implement(instruction, [=](Expr x) {
      return times(times(x, before).estimate(instruction), after);
    }));
  }
}

/// Adds 2^(x * scale), under the name `function`.
static void addExponentials(Ladder &ladder, const Target &target,
                            StringRef function, double scale) {
  if (target.isGpu())
    return addEstimates(ladder, target,
                        {"ex2.approx.ftz.f32", "ex2.approx.f32"}, scale);

  for (unsigned degree = 2; degree <= 5; ++degree) {
    // Half the power and twice the polynomial reach the largest float.
    auto unclamped = [=](Expr x) {
      Split split = Split::get(x, scale, f32Bias - 1);
      Expr power = split.getPower();
      return exp2NearZero(split.fraction, degree, /*factor=*/2) * power;
    };
    std::string name = (function + ".polynomial-" + Twine(degree)).str();
    ladder.push_back(implement(name + "-unclamped", unclamped));
    // At these bounds the power is 0 and infinity.
    ladder.push_back(implement(name + "-flushing", [=](Expr x) {
      return unclamped(clamp(x, -126 / scale, 129 / scale, /*gpu=*/false));
    }));
    ladder.push_back(implement(name, [=](Expr x) {
      return exp2Gradual(x, scale, degree, /*gpu=*/false);
    }));
  }
}

/// Whether `value` times a number is the same ops with other constants.
static bool absorbsFactor(Value value, unsigned depth = 4) {
  if (getConstantNumber(value))
    return true;
  Operation *op = value.getDefiningOp();
  if (!depth || !isa_and_present<arith::MulFOp, math::FmaOp>(op))
    return false;
  auto absorbs = [&](unsigned index) {
    return absorbsFactor(op->getOperand(index), depth - 1);
  };
  return (absorbs(0) || absorbs(1)) && (isa<arith::MulFOp>(op) || absorbs(2));
}

/// Builds that product.
static Value absorbFactor(OpBuilder &builder, Value value, double factor) {
  if (std::optional<double> number = getConstantNumber(value))
    return rvsdg::createSplat(
        builder, value.getLoc(),
        builder.getFloatAttr(getElementTypeOrSelf(value), *number * factor),
        value);
  Operation *op = value.getDefiningOp();
  SmallVector<Value> operands(op->getOperands());
  Value &scaled = operands[absorbsFactor(operands[1]) ? 1 : 0];
  scaled = absorbFactor(builder, scaled, factor);
  if (isa<math::FmaOp>(op))
    operands[2] = absorbFactor(builder, operands[2], factor);
  Operation *copy = builder.clone(*op);
  copy->setOperands(operands);
  return copy->getResult(0);
}

/// Adds e^x as 2^y, where `x` is a polynomial whose constants take the factor
/// log2(e), so that the change of base is free.
static void addExponentialsOfPolynomial(Ladder &ladder, const Target &target) {
  Ladder powers;
  addExponentials(powers, target, "exp2", /*scale=*/1);
  for (const Implementation &power : powers)
    ladder.push_back({power.name + "-of-scaled",
                      [=](OpBuilder &builder, Location loc, ValueRange values) {
                        // An approximation of the operand may have taken its
                        // constants away.
                        Value scaled =
                            absorbsFactor(values[0])
                                ? absorbFactor(builder, values[0], log2e)
                                : Value(Expr(builder, loc, values[0]) * log2e);
                        return power.build(builder, loc, scaled);
                      }});
}

static void addLogarithms(Ladder &ladder, const Target &target, double scale) {
  addEstimates(ladder, target, {"lg2.approx.ftz.f32", "lg2.approx.f32"},
               /*before=*/1, scale);
}

/// Adds x P(x^2) / Q(x^2), which is exactly 1 at `bound`.
static void addRationalTanh(Ladder &ladder, bool gpu, ArrayRef<double> p,
                            ArrayRef<double> q, double bound) {
  auto unclamped = [=](Expr x) {
    Expr square = x * x;
    Expr numerator = x * horner(square, p);
    return numerator / horner(square, q);
  };
  std::string name = llvm::formatv("tanh.rational-{0}-{1}", 2 * p.size() - 1,
                                   2 * q.size() - 2);
  ladder.push_back(implement(name + "-unclamped", unclamped));
  ladder.push_back(implement(
      name, [=](Expr x) { return unclamped(clamp(x, -bound, bound, gpu)); }));
}

/// Every clamped rung is exactly -1 or 1 far out, because a caller such as GELU
/// multiplies 1 + tanh by numbers of any size.
static void addTanh(Ladder &ladder, const Target &target) {
  bool gpu = target.isGpu();
  addEstimates(ladder, target, {"tanh.approx.f32"});

  // The error of 1 - 2 / (1 + e^2x) is absolute, and shrinks away from 0.
  if (gpu) {
    // On the positive side the limit is exact whatever the estimates' errors.
    ladder.push_back(implement("tanh.ex2-rcp", [](Expr x) {
      Expr e = (x.abs() * (2 * log2e)).estimate("ex2.approx.ftz.f32");
      return (e + 1).estimate(rcp).fma(-2, 1).apply<math::CopySignOp>(x);
    }));
  } else {
    for (unsigned degree = 3; degree <= 5; ++degree) {
      ladder.push_back(implement("tanh.exp-" + Twine(degree), [=](Expr x) {
        Split split =
            Split::get(clamp(x, -10, 10, /*gpu=*/false), 2 * log2e, f32Bias);
        Expr power = split.getPower();
        Expr sum = exp2NearZero(split.fraction, degree).fma(power, 1);
        return x.constant(-2) / sum + 1;
      }));
    }
  }

  using namespace coefficients;
  addRationalTanh(ladder, gpu, tanh3Over2P, tanh3Over2Q, tanh3Over2Clamp);
  addRationalTanh(ladder, gpu, tanh5Over4P, tanh5Over4Q, tanh5Over4Clamp);
  addRationalTanh(ladder, gpu, tanh7Over6P, tanh7Over6Q, tanh7Over6Clamp);
  addRationalTanh(ladder, gpu, tanh9Over8P, tanh9Over8Q, tanh9Over8Clamp);
}

static void addQuotients(Ladder &ladder, const Target &target,
                         arith::DivFOp op) {
  if (!target.isGpu())
    return;
  bool isReciprocal = getConstantNumber(op.getLhs()) == 1.0;
  ladder.push_back(implement(rcp, [=](Expr x, Expr y) {
    return isReciprocal ? y.estimate(rcp) : x * y.estimate(rcp);
  }));
  ladder.push_back(implement("div.full.f32", [](Expr x, Expr y) {
    return x.estimate("div.full.f32", Value(y));
  }));
}

Ladder superopt::getApproximations(Operation *op, const Target &target) {
  Ladder ladder;
  if (!isComputedInF32(op) || !target.hasFma())
    return ladder;
  // Estimates are lowered lane by lane, on vectors of one fixed length.
  if (auto vector = dyn_cast<VectorType>(op->getResult(0).getType());
      vector && target.isGpu() &&
      (vector.getRank() != 1 || vector.isScalable()))
    return ladder;
  llvm::TypeSwitch<Operation *>(op)
      .Case([&](arith::DivFOp op) { addQuotients(ladder, target, op); })
      .Case([&](math::ExpOp op) {
        if (getElementTypeOrSelf(op.getType()).isF32() &&
            absorbsFactor(op.getOperand()))
          addExponentialsOfPolynomial(ladder, target);
        addExponentials(ladder, target, "exp", log2e);
      })
      .Case([&](math::Exp2Op) { addExponentials(ladder, target, "exp2", 1); })
      .Case([&](math::LogOp) { addLogarithms(ladder, target, ln2); })
      .Case([&](math::Log2Op) { addLogarithms(ladder, target, 1); })
      .Case([&](math::Log10Op) { addLogarithms(ladder, target, ln2 * log10e); })
      .Case([&](math::RsqrtOp) {
        addEstimates(ladder, target, {"rsqrt.approx.ftz.f32"});
      })
      .Case([&](math::SqrtOp) {
        addEstimates(ladder, target,
                     {"sqrt.approx.ftz.f32", "sqrt.approx.f32"});
      })
      .Case([&](math::TanhOp) { addTanh(ladder, target); });
  return ladder;
}

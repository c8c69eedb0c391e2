//===- Precision.h - Cheaper ways to multiply f32 matrices ----------------===//

#ifndef SUPEROPT_TARGET_PRECISION_H
#define SUPEROPT_TARGET_PRECISION_H

#include "mlir/IR/Operation.h"

#include <optional>

namespace mlir::superopt {

/// How tensor cores may compute an f32 product, from the least accurate way: on
/// factors cut to 11 bits, or as three or six products of their bf16 parts.
enum class Precision : uint8_t { TF32, BF16x3, BF16x6 };

/// On an `rvsdg.contract`, or on the `arith.mulf` of a product: "tf32",
/// "bf16x3" or "bf16x6". It is a permission, so any more accurate way will do.
constexpr StringLiteral precisionAttrName = "superopt.precision";

std::optional<Precision> getPrecision(Operation *op);
void setPrecision(Operation *op, Precision precision);

/// The parts of the left and of the right factor that are multiplied, smallest
/// product first. Part 0 is the factor rounded to bf16, and each further part
/// is what is left, rounded. For TF32 they are those of the next better way.
ArrayRef<std::array<unsigned, 2>> getPartProducts(Precision precision);

/// Parts hold a factor if it is 0 or its magnitude is in this range. If one is
/// not, the whole product is computed in f32. With larger factors the products
/// of parts could overflow with opposite signs, and add up to NaN.
constexpr float leastSplittable = 0x1p-100F, greatestSplittable = 0x1p50F;

/// The term that `lhs * rhs` becomes.
double multiply(Precision precision, float lhs, float rhs);

/// Tensor cores round toward 0 as they add, so a kernel for parts moves their
/// sum to an ordinary f32 after at most this many terms.
int64_t getTermsPerSum(Precision precision);

/// About the share that a sum
/// of `count` terms of one sign loses by that rounding.
double getSumLoss(Precision precision, double count);

} // namespace mlir::superopt

#endif // SUPEROPT_TARGET_PRECISION_H

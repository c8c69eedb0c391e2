//===- Target.h - What the optimizer knows about a machine ----------------===//

#ifndef SUPEROPT_TARGET_TARGET_H
#define SUPEROPT_TARGET_TARGET_H

#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/Types.h"

#include <memory>
#include <string>

namespace mlir::superopt {

/// A hardware estimate, which `superopt.approx` names.
struct Instruction {
  StringLiteral name;
  /// The op that it estimates, such as "math.exp2"; "rcp" for 1 / x.
  StringLiteral function;
  unsigned numOperands;
  /// The width of its IEEE operands and result.
  unsigned width;
  /// The documented error: it is within `relative * |true| + absolute`.
  double relative, absolute;
  /// Whether subnormal operands and results become zero.
  bool flushesSubnormals;
  /// The greatest magnitude of an operand for which the error is documented, or
  /// 0 if it is for all.
  double reach = 0;
};

/// The instruction of any target that has this name, or null.
const Instruction *lookupInstruction(StringRef name);

class CostOverrides;

class Target {
public:
  enum class Kind { Generic, X86, Nvidia };

  /// Looks up `generic`, an x86-64 level or an `sm_` name, or this machine's
  /// `cpu` or `cuda`.
  static FailureOr<Target> get(StringRef name,
                               function_ref<InFlightDiagnostic()> emitError);

  Kind getKind() const { return kind; }
  /// Whether `name` is a GPU's. Unlike `get`, this never starts the driver.
  static bool namesGpu(StringRef name) {
    return name == "cuda" || name.starts_with("sm_");
  }

  bool isGpu() const { return kind == Kind::Nvidia; }
  /// LLVM's name for the processor, such as "x86-64-v3" or "sm_90a".
  StringRef getChip() const { return chip; }
  /// LLVM's feature string, such as "+avx2,+fma" or "+ptx80".
  StringRef getFeatures() const { return features; }
  /// Whether the feature string turns `name`, such as "avx2", on.
  bool hasFeature(StringRef name) const;
  /// A GPU's version, such as 90 for "sm_90a". It is 0 for other targets.
  unsigned getComputeCapability() const { return computeCapability; }
  /// The width of a SIMD register, or of a GPU thread's widest access.
  unsigned getVectorBits() const { return vectorBits; }
  bool hasFma() const { return fma; }
  bool hasInstruction(StringRef name) const;

  /// The cost per element of the op or instruction `name` on `elementType`
  /// (the type of its first operand, if it has one), where an f32 addition
  /// costs 1. Unknown ops have a default cost. With `approximate`, it is the
  /// cost of the cheapest plausible implementation under a budget.
  double getCost(StringRef name, Type elementType,
                 bool approximate = false) const;
  /// The cost per element of `op`.
  double getCost(Operation *op) const;

  /// Makes the costs in a costs file go before the target's own.
  LogicalResult loadCosts(StringRef path, MLIRContext *context);
  /// The generic target, with the costs that this one has loaded.
  Target getGeneric() const;

private:
  static Target getX86(StringRef chip, StringRef features);

  Kind kind = Kind::Generic;
  std::string chip, features;
  unsigned vectorBits = 128;
  unsigned computeCapability = 0;
  bool fma = true;
  std::shared_ptr<const CostOverrides> overrides;
};

} // namespace mlir::superopt

#endif // SUPEROPT_TARGET_TARGET_H

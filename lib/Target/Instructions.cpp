//===- Instructions.cpp - Hardware estimates and their errors -------------===//
//
// The bounds are those of the PTX ISA and of Intel's and AMD's manuals. One in
// ulps becomes a relative error of 2^-23 an ulp, and an absolute one of 2^-149
// an ulp for subnormal results.
//
//===----------------------------------------------------------------------===//

#include "superopt/Target/Target.h"

using namespace mlir;
using namespace mlir::superopt;

/// 2^-22.9, rounded up.
constexpr double rsqrtError = 1.2777e-7;
/// 2^-20.5, rounded up, and the 2 pi within which it holds, rounded down.
constexpr double sineError = 6.7435e-7, sineReach = 6.283185;
/// PTX says only that these read and write 20 bits of the mantissa. This leaves
/// two of them for the estimate itself, and the GPU's tests check all 2^21.
constexpr double seedError = 0x1p-18;

constexpr Instruction instructions[] = {
    {"div.full.f32", "arith.divf", 2, 32, 0x1p-22, 0x1p-148, false},
    // Its 2 ulp count from the correctly rounded result, which makes 2.5.
    {"ex2.approx.f32", "math.exp2", 1, 32, 0x1.4p-22, 0x1.4p-148, false},
    {"ex2.approx.ftz.f32", "math.exp2", 1, 32, 0x1.4p-22, 0, true},
    // The bound is absolute on (0.5, 2) and relative elsewhere.
    {"lg2.approx.f32", "math.log2", 1, 32, 0x1p-22, 0x1p-22, false},
    {"lg2.approx.ftz.f32", "math.log2", 1, 32, 0x1p-22, 0x1p-22, true},
    {"rcp.approx.ftz.f32", "rcp", 1, 32, 0x1p-23, 0, true},
    {"rsqrt.approx.f32", "math.rsqrt", 1, 32, rsqrtError, 0, false},
    {"rsqrt.approx.ftz.f32", "math.rsqrt", 1, 32, rsqrtError, 0, true},
    {"sqrt.approx.f32", "math.sqrt", 1, 32, 0x1p-23, 0, false},
    {"sqrt.approx.ftz.f32", "math.sqrt", 1, 32, 0x1p-23, 0, true},
    {"tanh.approx.f32", "math.tanh", 1, 32, 0x1p-11, 0, false},
    {"sin.approx.ftz.f32", "math.sin", 1, 32, 0, sineError, true, sineReach},
    {"cos.approx.ftz.f32", "math.cos", 1, 32, 0, sineError, true, sineReach},
    {"rcp.approx.ftz.f64", "rcp", 1, 64, seedError, 0, true},
    {"rsqrt.approx.ftz.f64", "math.rsqrt", 1, 64, seedError, 0, true},

    // The names of x86's begin with a v.
    {"vrcpps", "rcp", 1, 32, 0x1.8p-12, 0, true},
    {"vrsqrtps", "math.rsqrt", 1, 32, 0x1.8p-12, 0, true},
    {"vrcp14ps", "rcp", 1, 32, 0x1p-14, 0x1p-149, false},
    {"vrsqrt14ps", "math.rsqrt", 1, 32, 0x1p-14, 0, false},
    {"vrcp14pd", "rcp", 1, 64, 0x1p-14, 0x1p-1074, false},
    {"vrsqrt14pd", "math.rsqrt", 1, 64, 0x1p-14, 0, false},
};

const Instruction *superopt::lookupInstruction(StringRef name) {
  const Instruction *found =
      llvm::find_if(instructions, [&](const Instruction &instruction) {
        return instruction.name == name;
      });
  return found == std::end(instructions) ? nullptr : found;
}

bool Target::hasInstruction(StringRef name) const {
  if (!lookupInstruction(name))
    return false;
  if (name.starts_with("v"))
    return kind == Kind::X86 && vectorBits == (name.contains("14") ? 512 : 256);
  return isGpu() && (name != "tanh.approx.f32" || computeCapability >= 75);
}

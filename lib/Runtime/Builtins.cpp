//===- Builtins.cpp - What LLVM calls and an older libgcc lacks -----------===//

#include "superopt/Runtime/BFloat.h"

using superopt_rt::truncateToBFloat;

// NOLINTBEGIN(readability-identifier-naming)
extern "C" float __truncsfbf2(float value) { return truncateToBFloat(value); }
extern "C" float __truncdfbf2(double value) { return truncateToBFloat(value); }
// NOLINTEND(readability-identifier-naming)

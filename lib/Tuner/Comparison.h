//===- Comparison.h - A candidate's outputs against the source's ----------===//

#ifndef SUPEROPT_LIB_TUNER_COMPARISON_H
#define SUPEROPT_LIB_TUNER_COMPARISON_H

#include "superopt/Execution/Array.h"
#include "superopt/Numerics/Policy.h"

namespace mlir::superopt {

struct Difference {
  /// What is wrong, or nothing.
  std::string fault;
  /// The position of the element that takes the most of its allowance.
  int64_t worst = 0;
};

/// Compares every element of an output with that of the source, compiled as it
/// was written.
///
/// Integers must be equal, and so must floats that are strict and not `summed`.
/// Other floats follow the rules for summed results, by norm and by element,
/// with room for the reference's own rounding.
Difference compareOutput(const Array &output, const Array &reference,
                         const Policy &policy, bool summed);

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_TUNER_COMPARISON_H

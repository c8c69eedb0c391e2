//===- Describe.h - Types and counterexamples in words --------------------===//

#ifndef SUPEROPT_LIB_VERIFY_DESCRIBE_H
#define SUPEROPT_LIB_VERIFY_DESCRIBE_H

#include "Claim.h"
#include "Evaluator.h"

namespace mlir::superopt::verify {

/// `i8`, `(i8, i32)` or `the reals`.
std::string describeTypes(const Instance &instance);
/// `x = 1, y = poison`.
std::string describeInputs(const Claim &claim, const Sample &sample);
/// `the pattern gives 0 and the replacement gives -1`.
std::string describeSides(const Claim &claim, const Sample &sample);

} // namespace mlir::superopt::verify

#endif // SUPEROPT_LIB_VERIFY_DESCRIBE_H

//===- ApproxRules.h - A user's approx rules as substitutions -------------===//

#ifndef SUPEROPT_LIB_SELECT_APPROXRULES_H
#define SUPEROPT_LIB_SELECT_APPROXRULES_H

#include "Substitution.h"

namespace mlir::superopt {

/// Reads the `approx` rules of a rule file, with errors going to `context`.
FailureOr<SubstitutionSource> loadApproxRules(StringRef path,
                                              MLIRContext *context);

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_SELECT_APPROXRULES_H

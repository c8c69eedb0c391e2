//===- Bound.h - Rigorous bounds on a form's error ------------------------===//

#ifndef SUPEROPT_LIB_NUMERICS_BOUND_H
#define SUPEROPT_LIB_NUMERICS_BOUND_H

#include "superopt/Numerics/Judge.h"
#include "superopt/Numerics/Sampler.h"

#include "llvm/Support/Error.h"

namespace mlir::superopt::numerics {

/// Bounds the error of `form` on all of `domains`. If the findings are valid,
/// their worst error is the bound on the box of inputs where that takes most of
/// the allowance. Fails with the reason if there is neither a proof nor an
/// input that refutes it.
llvm::Expected<Findings> boundError(const Program &source, const Program &form,
                                    ArrayRef<Domain> domains,
                                    const std::optional<Budget> &budget);

} // namespace mlir::superopt::numerics

#endif // SUPEROPT_LIB_NUMERICS_BOUND_H

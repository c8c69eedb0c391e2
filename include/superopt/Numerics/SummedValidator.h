//===- SummedValidator.h - Tests the forms of a summed result -------------===//

#ifndef SUPEROPT_NUMERICS_SUMMEDVALIDATOR_H
#define SUPEROPT_NUMERICS_SUMMEDVALIDATOR_H

#include "superopt/Dialect/Superopt/IR/Superopt.h"
#include "superopt/Numerics/ResultValidator.h"
#include "superopt/Numerics/Tape.h"

namespace mlir::superopt::numerics {

/// The form that each `superopt.candidates` op takes. It is the strict one for
/// an op that is not here.
using Choices = DenseMap<Operation *, Value>;

/// A validator that applies the rules for summed results to the forms of `op`,
/// by `budget` or else by `fp=relaxed`. Fails with the reason if the source
/// cannot be evaluated.
///
/// The results of other `superopt.candidates` ops are free inputs, unless there
/// are `parts`: then the source goes on through their sources, and a form
/// through what `parts` holds when it is validated.
llvm::Expected<std::unique_ptr<ResultValidator>>
createSummedValidator(CandidatesOp op, const std::optional<Budget> &budget,
                      const Platform &platform, const Choices *parts = nullptr);

} // namespace mlir::superopt::numerics

#endif // SUPEROPT_NUMERICS_SUMMEDVALIDATOR_H

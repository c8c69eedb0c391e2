//===- Inputs.h - The arrays that a function is run on --------------------===//

#ifndef SUPEROPT_EXECUTION_INPUTS_H
#define SUPEROPT_EXECUTION_INPUTS_H

#include "superopt/Execution/Signature.h"

#include <vector>

namespace mlir::superopt {

/// Makes an array for each argument and checks it against the argument's type
/// and range. Each of `specs` is a `.npy` file, or a shape such as "4x8xf32"
/// for seeded random data. With no `specs`, all are random.
llvm::Expected<std::vector<Array>> makeInputs(ArrayRef<Parameter> arguments,
                                              ArrayRef<std::string> specs);

} // namespace mlir::superopt

#endif // SUPEROPT_EXECUTION_INPUTS_H

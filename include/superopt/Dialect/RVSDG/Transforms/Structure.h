//===- Structure.h - Branches as structured control flow ------------------===//

#ifndef SUPEROPT_DIALECT_RVSDG_TRANSFORMS_STRUCTURE_H
#define SUPEROPT_DIALECT_RVSDG_TRANSFORMS_STRUCTURE_H

#include "mlir/Interfaces/FunctionInterfaces.h"

namespace mlir::superopt::rvsdg {

/// Whether `function` is a `func.func` whose body is one block, or can be made
/// one: its blocks, at most 512, end in `cf` branches and returns.
bool canStructure(FunctionOpInterface function);

/// Makes the body of such a function one block, with `scf` ops for its
/// branches. Needs the `arith`, `scf` and `ub` dialects.
LogicalResult structure(FunctionOpInterface function);

} // namespace mlir::superopt::rvsdg

#endif // SUPEROPT_DIALECT_RVSDG_TRANSFORMS_STRUCTURE_H

//===- RVSDG.h - The rvsdg dialect ----------------------------------------===//

#ifndef SUPEROPT_DIALECT_RVSDG_IR_RVSDG_H
#define SUPEROPT_DIALECT_RVSDG_IR_RVSDG_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpDefinition.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include "superopt/Dialect/RVSDG/IR/RVSDGDialect.h.inc"

#define GET_TYPEDEF_CLASSES
#include "superopt/Dialect/RVSDG/IR/RVSDGTypes.h.inc"

#define GET_OP_CLASSES
#include "superopt/Dialect/RVSDG/IR/RVSDGOps.h.inc"

namespace mlir::superopt::rvsdg {

/// The lambda of a function in rvsdg form, or null.
LambdaOp getLambda(FunctionOpInterface function);

} // namespace mlir::superopt::rvsdg

#endif // SUPEROPT_DIALECT_RVSDG_IR_RVSDG_H

//===- RVSDG.h - The rvsdg dialect ----------------------------------------===//

#ifndef SUPEROPT_DIALECT_RVSDG_IR_RVSDG_H
#define SUPEROPT_DIALECT_RVSDG_IR_RVSDG_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpDefinition.h"

#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include "superopt/Dialect/RVSDG/IR/RVSDGDialect.h.inc"

#define GET_TYPEDEF_CLASSES
#include "superopt/Dialect/RVSDG/IR/RVSDGTypes.h.inc"

#define GET_OP_CLASSES
#include "superopt/Dialect/RVSDG/IR/RVSDGOps.h.inc"

#endif // SUPEROPT_DIALECT_RVSDG_IR_RVSDG_H

//===- Superopt.h - The superopt dialect ----------------------------------===//

#ifndef SUPEROPT_DIALECT_SUPEROPT_IR_SUPEROPT_H
#define SUPEROPT_DIALECT_SUPEROPT_IR_SUPEROPT_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpDefinition.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include "superopt/Dialect/Superopt/IR/SuperoptDialect.h.inc"

#define GET_OP_CLASSES
#include "superopt/Dialect/Superopt/IR/SuperoptOps.h.inc"

#endif // SUPEROPT_DIALECT_SUPEROPT_IR_SUPEROPT_H

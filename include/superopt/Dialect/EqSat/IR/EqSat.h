//===- EqSat.h - The eqsat dialect ----------------------------------------===//

#ifndef SUPEROPT_DIALECT_EQSAT_IR_EQSAT_H
#define SUPEROPT_DIALECT_EQSAT_IR_EQSAT_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpDefinition.h"
#include "mlir/IR/RegionKindInterface.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"

#include "superopt/Dialect/EqSat/IR/EqSatDialect.h.inc"

#define GET_TYPEDEF_CLASSES
#include "superopt/Dialect/EqSat/IR/EqSatTypes.h.inc"

#define GET_OP_CLASSES
#include "superopt/Dialect/EqSat/IR/EqSatOps.h.inc"

#endif // SUPEROPT_DIALECT_EQSAT_IR_EQSAT_H

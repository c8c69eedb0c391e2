//===- Superopt.cpp - The superopt dialect --------------------------------===//

#include "superopt/Dialect/Superopt/IR/Superopt.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"

using namespace mlir;
using namespace mlir::superopt;

#include "superopt/Dialect/Superopt/IR/SuperoptDialect.cpp.inc"

#define GET_OP_CLASSES
#include "superopt/Dialect/Superopt/IR/SuperoptOps.cpp.inc"

void SuperoptDialect::initialize() {
  addOperations<
#define GET_OP_LIST
#include "superopt/Dialect/Superopt/IR/SuperoptOps.cpp.inc"
      >();
}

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
#include "superopt/Dialect/Superopt/IR/SuperoptEnums.h.inc"

#define GET_ATTRDEF_CLASSES
#include "superopt/Dialect/Superopt/IR/SuperoptAttrs.h.inc"

#define GET_OP_CLASSES
#include "superopt/Dialect/Superopt/IR/SuperoptOps.h.inc"

namespace mlir::superopt {

/// Unit attributes that mark the three functions of the entry convention.
constexpr StringLiteral entryAttrName = "superopt.entry";
constexpr StringLiteral shapesAttrName = "superopt.shapes";
constexpr StringLiteral workspaceAttrName = "superopt.workspace";

/// On an argument of an entry: the position of the result that it receives.
constexpr StringLiteral resultAttrName = "superopt.result";

/// On an entry: the name of the wrapper that it is to get.
constexpr StringLiteral wrapperAttrName = "superopt.wrapper";

/// On an entry with a wrapper: it may tell an argument's offset from its
/// address, so the wrapper must not fold the two.
constexpr StringLiteral offsetsAttrName = "superopt.offsets";

/// What the entry convention promises of the workspace.
constexpr int64_t workspaceAlignment = 256;

/// The name of a function's "entry", "shapes" or "workspace" function.
inline std::string getCompiledName(StringRef role, StringRef function) {
  return ("superopt_" + role + "_" + function).str();
}

} // namespace mlir::superopt

#endif // SUPEROPT_DIALECT_SUPEROPT_IR_SUPEROPT_H

//===- Builders.h - Small pieces of code in the LLVM dialect --------------===//

#ifndef SUPEROPT_LIB_LOWERING_BUILDERS_H
#define SUPEROPT_LIB_LOWERING_BUILDERS_H

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace mlir::superopt {

/// A cast that the conversion to the LLVM dialect will remove.
Value castTo(ImplicitLocOpBuilder &builder, Type type, Value value);

/// A constant of the LLVM dialect.
Value createInteger(ImplicitLocOpBuilder &builder, unsigned width,
                    int64_t value);

/// The address of a field of the structure of `type` that `pointer` points to.
Value getField(ImplicitLocOpBuilder &builder, Value pointer, Type type,
               int32_t index);

/// Stores `values` in a structure on the stack of the enclosing function.
LLVM::AllocaOp spill(ImplicitLocOpBuilder &builder, ValueRange values);

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_LOWERING_BUILDERS_H

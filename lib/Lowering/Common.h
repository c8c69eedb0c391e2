//===- Common.h - What the lowerings of host and GPU code share -----------===//

#ifndef SUPEROPT_LIB_LOWERING_COMMON_H
#define SUPEROPT_LIB_LOWERING_COMMON_H

#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace mlir::superopt {

/// Expands views, affine ops, rounding divisions and `scf` under `root` into
/// the ops that have conversions to the LLVM dialect.
LogicalResult expandToBranches(Operation *root);

/// The conversions of the dialects that both host and GPU code use.
void populateCommonPatterns(const LLVMTypeConverter &converter,
                            RewritePatternSet &patterns);

/// Converts what `patterns` can. It never folds, since some upstream folders
/// change what a program computes.
LogicalResult convertWithoutFolding(Operation *root,
                                    const ConversionTarget &target,
                                    RewritePatternSet &&patterns);

/// Removes the casts that a conversion left, and reports the first op that it
/// did not convert.
LogicalResult finishConversion(Operation *root);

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

#endif // SUPEROPT_LIB_LOWERING_COMMON_H

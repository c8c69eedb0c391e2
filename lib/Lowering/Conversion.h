//===- Conversion.h - What the conversions of host and GPU code share -----===//

#ifndef SUPEROPT_LIB_LOWERING_CONVERSION_H
#define SUPEROPT_LIB_LOWERING_CONVERSION_H

#include "mlir/Conversion/LLVMCommon/TypeConverter.h"

namespace mlir::superopt {

/// Expands views, affine ops, rounding divisions and `scf` under `root` into
/// the ops that have conversions to the LLVM dialect.
LogicalResult expandToBranches(Operation *root);

/// Reports the first op under `root` that cannot even be handed to a lowering.
LogicalResult refuseUnsupported(Operation *root);

/// Lowers the vector ops that the patterns of `populateVectorExpansions` would
/// get wrong, and so must come first.
void prepareVectorOps(Operation *root);
void populateVectorExpansions(RewritePatternSet &patterns);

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

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_LOWERING_CONVERSION_H

//===- CheckLimits.cpp - Refusing programs that are too deep or large -----===//

#include "superopt/Dialect/Superopt/Transforms/Passes.h"

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/Support/MathExtras.h"

namespace mlir::superopt {
#define GEN_PASS_DEF_CHECKLIMITSPASS
#include "superopt/Dialect/Superopt/Transforms/Passes.h.inc"
} // namespace mlir::superopt

using namespace mlir;
using namespace mlir::superopt;

/// Passes recurse on regions, with up to 4 KiB of stack for each.
constexpr unsigned maxDepth = 1024;
/// NumPy's limit. The time to compile grows with a power of the rank.
constexpr int64_t maxRank = 64;
/// Counts of bytes, and sums of a few of them, then fit 64 bits.
constexpr int maxElementsLog2 = 56;

static LogicalResult checkType(Type type, Location loc) {
  auto shaped = dyn_cast<ShapedType>(type);
  if (!shaped || !shaped.hasRank())
    return success();
  if (shaped.getRank() > maxRank)
    return emitError(loc) << "a type has at most " << maxRank
                          << " dimensions, not " << shaped.getRank();
  // An empty type still has strides.
  uint64_t elements = 1;
  for (int64_t size : shaped.getShape())
    if (size > 0)
      elements = llvm::SaturatingMultiply<uint64_t>(elements, size);
  if (elements > uint64_t(1) << maxElementsLog2)
    return emitError(loc) << "the sizes of " << type << " multiply to more "
                          << "than 2^" << maxElementsLog2;
  return success();
}

/// `depth` counts the regions around `op`, from inside its function.
static LogicalResult check(Operation *op, unsigned depth) {
  for (Type type : op->getResultTypes())
    if (failed(checkType(type, op->getLoc())))
      return failure();
  if (op->getNumRegions() && depth == maxDepth)
    return emitError(op->getLoc())
           << "regions nest at most " << maxDepth << " deep";
  depth = isa<FunctionOpInterface>(op) ? 0 : depth + 1;
  for (Region &region : op->getRegions()) {
    for (Block &block : region) {
      for (BlockArgument argument : block.getArguments())
        if (failed(checkType(argument.getType(), argument.getLoc())))
          return failure();
      for (Operation &inner : block)
        if (failed(check(&inner, depth)))
          return failure();
    }
  }
  return success();
}

namespace {
struct CheckLimitsPass : superopt::impl::CheckLimitsPassBase<CheckLimitsPass> {
  void runOnOperation() override {
    if (failed(check(getOperation(), /*depth=*/0)))
      signalPassFailure();
    markAllAnalysesPreserved();
  }
};
} // namespace

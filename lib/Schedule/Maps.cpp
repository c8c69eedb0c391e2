//===- Maps.cpp - Elementwise linalg ops ----------------------------------===//

#include "Maps.h"
#include "Generics.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

using namespace mlir;
using namespace mlir::superopt;

bool superopt::isElementType(Type type) {
  if (type.isSignlessInteger())
    return type.getIntOrFloatBitWidth() >= 1 &&
           type.getIntOrFloatBitWidth() <= 64;
  return isa<IndexType, BFloat16Type, Float16Type, Float32Type, Float64Type>(
      type);
}

unsigned superopt::getStorageBytes(Type type) {
  if (type.isIndex())
    return sizeof(int64_t);
  return llvm::PowerOf2Ceil(llvm::divideCeil(type.getIntOrFloatBitWidth(), 8));
}

bool superopt::isMap(linalg::LinalgOp op) {
  if (op.getNumParallelLoops() != op.getNumLoops() || !isStage(op))
    return false;
  return llvm::all_of(op->getOpOperands(), [&](OpOperand &operand) {
    AffineMap map = op.getMatchingIndexingMap(&operand);
    return hasPlainSubscripts(map) &&
           (op.isDpsInput(&operand) ||
            (llvm::count_if(map.getResults(), llvm::IsaPred<AffineDimExpr>) ==
                 op.getNumLoops() &&
             inversePermutation(map)));
  });
}

bool superopt::isThreadSafe(linalg::GenericOp op) {
  return llvm::all_of(*op.getBody(), [](Operation &nested) {
    auto effects = getEffectsRecursively(&nested);
    return effects && llvm::all_of(*effects, [](const auto &effect) {
             return isa<MemoryEffects::Read>(effect.getEffect());
           });
  });
}

static double getRegionCost(Region &region, const Target &target) {
  constexpr double typicalTrips = 64;
  double cost = 0;
  for (Operation &op : region.getOps()) {
    if (op.hasTrait<OpTrait::IsTerminator>() ||
        op.hasTrait<OpTrait::ConstantLike>() || isa<linalg::IndexOp>(op))
      continue;
    double trips = 1;
    if (auto loop = dyn_cast<LoopLikeOpInterface>(op)) {
      std::optional<APInt> count = loop.getStaticTripCount();
      trips = count ? count->roundToDouble() : typicalTrips;
    }
    cost += target.getCost(&op);
    for (Region &nested : op.getRegions())
      cost += trips * getRegionCost(nested, target);
  }
  return cost;
}

double superopt::getBodyCost(linalg::GenericOp op, const Target &target) {
  return getRegionCost(op.getRegion(), target);
}

bool superopt::canSpeculate(Operation *op) {
  if (!isa<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::RemUIOp,
           arith::CeilDivSIOp, arith::CeilDivUIOp, arith::FloorDivSIOp>(op))
    return isPure(op);
  APInt divisor;
  return matchPattern(op->getOperand(1), m_ConstantInt(&divisor)) &&
         !divisor.isZero() && !divisor.isAllOnes();
}

SmallVector<Value>
superopt::cloneBody(OpBuilder &builder, linalg::GenericOp op,
                    ValueRange arguments,
                    function_ref<Value(unsigned loop)> getIndex) {
  Block *body = op.getBody();
  SmallVector<std::pair<Value, Value>> indices;
  body->walk([&](linalg::IndexOp index) {
    indices.emplace_back(index, getIndex(index.getDim()));
  });
  IRMapping mapping;
  mapping.map(body->getArguments(), arguments);
  for (Operation &nested : body->without_terminator())
    builder.clone(nested, mapping);
  for (auto [index, replacement] : indices) {
    Value clone = mapping.lookup(index);
    mapping.map(index, replacement);
    clone.replaceAllUsesWith(replacement);
    clone.getDefiningOp()->erase();
  }
  return llvm::map_to_vector(
      body->getTerminator()->getOperands(),
      [&](Value value) { return mapping.lookupOrDefault(value); });
}

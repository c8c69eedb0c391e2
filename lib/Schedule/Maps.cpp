//===- Maps.cpp - Elementwise linalg ops ----------------------------------===//

#include "Maps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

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
  if (op.getNumParallelLoops() != op.getNumLoops() || op.getNumDpsInits() == 0)
    return false;
  for (OpOperand &operand : op->getOpOperands()) {
    Type type = operand.get().getType();
    if (!isElementType(getElementTypeOrSelf(type)) || isa<VectorType>(type))
      return false;
    if (auto memref = dyn_cast<MemRefType>(type);
        memref && (!memref.isStrided() || memref.getMemorySpace()))
      return false;
    AffineMap map = op.getMatchingIndexingMap(&operand);
    unsigned numLoops = 0;
    for (AffineExpr subscript : map.getResults()) {
      if (isa<AffineDimExpr>(subscript))
        ++numLoops;
      else if (subscript != 0)
        return false;
    }
    if (op.isDpsInit(&operand) &&
        (numLoops != op.getNumLoops() || !inversePermutation(map)))
      return false;
  }
  return !op.getBlock()
              ->walk([](linalg::LinalgOp) { return WalkResult::interrupt(); })
              .wasInterrupted();
}

double superopt::getBodyCost(linalg::GenericOp op, const Target &target) {
  double cost = 0;
  op.getBody()->walk([&](Operation *nested) {
    if (!nested->hasTrait<OpTrait::IsTerminator>() &&
        !nested->hasTrait<OpTrait::ConstantLike>())
      cost += target.getCost(nested);
  });
  return cost;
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

//===- MapTile.cpp - The code for neighbouring points of a map ------------===//

#include "MapTile.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::superopt;

static Lanes getLanes(const MapTile &tile) {
  return {tile.builder, tile.lanes, tile.numActive, tile.isAligned};
}

static Value getPointer(const MapTile &tile, const Stream &stream) {
  Int offset(tile.builder, stream.strides.back().getType(), 0);
  for (auto [coordinate, step] : llvm::zip(tile.coordinates, stream.strides))
    offset = offset + Int(tile.builder, coordinate) * step;
  return advance(tile.builder, stream.pointer,
                 getElementTypeOrSelf(stream.operand->get()), offset);
}

SmallVector<Value> MapTile::load() const {
  linalg::GenericOp op = nest.op;
  SmallVector<Value> operands(op->getNumOperands());
  for (auto [position, operand] : llvm::enumerate(op->getOperands()))
    if (!isa<MemRefType>(operand.getType()))
      operands[position] = getLanes(*this).splat(operand);
  for (const Stream &stream : nest.streams)
    if (op.payloadUsesValueFromOperand(stream.operand))
      operands[stream.operand->getOperandNumber()] = getLanes(*this).load(
          getElementTypeOrSelf(stream.operand->get()),
          getPointer(*this, stream), stream.strides.back());
  return operands;
}

void MapTile::store(ArrayRef<Value> results) const {
  for (auto [stream, result] :
       llvm::zip(ArrayRef(nest.streams).take_back(results.size()), results))
    getLanes(*this).store(result, getPointer(*this, stream),
                          stream.strides.back());
}

SmallVector<Value> MapTile::compute(ArrayRef<Value> operands) const {
  return getLanes(*this).evaluate(nest.op, operands, [&](unsigned loop) {
    std::optional<unsigned> position = nest.positions[loop];
    if (!position)
      return LaneIndex();
    return LaneIndex{coordinates[*position],
                     position == coordinates.size() - 1};
  });
}

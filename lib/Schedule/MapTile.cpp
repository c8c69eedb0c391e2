//===- MapTile.cpp - The code for neighbouring points of a map ------------===//
//
// Memory is reached through pointers and not memrefs: a kernel then has one
// parameter for a buffer, and each access states its width and alignment.
//
//===----------------------------------------------------------------------===//

#include "MapTile.h"
#include "Maps.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::superopt;

bool superopt::isVectorizable(linalg::GenericOp op) {
  WalkResult result = op.getBody()->walk([](Operation *nested) {
    bool isLaneWise = isa<arith::ConstantOp, linalg::IndexOp, linalg::YieldOp,
                          scf::IfOp, scf::YieldOp>(nested) ||
                      (OpTrait::hasElementwiseMappableTraits(nested) &&
                       nested->getNumRegions() == 0 && canSpeculate(nested));
    return isLaneWise &&
                   llvm::all_of(nested->getResultTypes(), isElementType) &&
                   llvm::all_of(nested->getOperandTypes(), isElementType)
               ? WalkResult::advance()
               : WalkResult::interrupt();
  });
  return !result.wasInterrupted();
}

static Type widen(const MapTile &tile, Type type) {
  return tile.lanes == 1 ? type : VectorType::get(tile.lanes, type);
}

static Value splat(const MapTile &tile, Value scalar) {
  if (tile.lanes == 1)
    return scalar;
  auto type = VectorType::get(tile.lanes, scalar.getType());
  // Later passes choose implementations by constant operands.
  if (auto constant = scalar.getDefiningOp<arith::ConstantOp>())
    return arith::ConstantOp::create(
        tile.builder, DenseElementsAttr::get(type, constant.getValue()));
  return vector::BroadcastOp::create(tile.builder, type, scalar);
}

/// 0, 1, 2 and so on, as integers of `type`.
static Value createLaneNumbers(const MapTile &tile, Type type) {
  SmallVector<Attribute> numbers;
  for (unsigned lane : llvm::seq(tile.lanes))
    numbers.push_back(tile.builder.getIntegerAttr(type, lane));
  return arith::ConstantOp::create(
      tile.builder,
      DenseElementsAttr::get(VectorType::get(tile.lanes, type), numbers));
}

static Value createMask(const MapTile &tile) {
  ImplicitLocOpBuilder &builder = tile.builder;
  if (!tile.numActive)
    return splat(tile, Int::boolean(builder, true));
  Type type = builder.getI32Type();
  return arith::CmpIOp::create(
      builder, arith::CmpIPredicate::slt, createLaneNumbers(tile, type),
      splat(tile, arith::TruncIOp::create(builder, type, tile.numActive)));
}

namespace {
/// The elements of one stream that belong to a tile.
class Access {
public:
  Access(const MapTile &tile, const Stream &stream)
      : tile(tile), builder(tile.builder), stride(stream.strides.back()),
        element(getElementTypeOrSelf(stream.operand->get())),
        bytes(getStorageBytes(element)),
        stored(element.isFloat() ? element
                                 : builder.getIntegerType(8 * bytes)) {
    Int offset(builder, stride.getType(), 0);
    for (auto [coordinate, step] : llvm::zip(tile.coordinates, stream.strides))
      offset = offset + Int(builder, coordinate) * step;
    first = LLVM::GEPOp::create(builder, stream.pointer.getType(), stored,
                                stream.pointer, ValueRange{offset});
  }

  Value load() const {
    if (tile.lanes == 1 || isZeroInteger(stride))
      return splat(tile,
                   convert(LLVM::LoadOp::create(builder, stored, first, bytes),
                           element));
    Type type = widen(tile, stored);
    Value value;
    if (isOneInteger(stride) && !tile.numActive) {
      value = LLVM::LoadOp::create(builder, type, first, getAlignment());
    } else {
      // Idle lanes hold 0, and not a subnormal or a NaN that would be slow.
      Value zero =
          arith::ConstantOp::create(builder, builder.getZeroAttr(type));
      if (isOneInteger(stride))
        value = LLVM::MaskedLoadOp::create(builder, type, first,
                                           createMask(tile), zero, bytes);
      else
        value = LLVM::masked_gather::create(builder, type, createPointers(),
                                            createMask(tile), zero, bytes);
    }
    return convert(value, widen(tile, element));
  }

  void store(Value value) const {
    value = convert(value, widen(tile, stored));
    if (tile.lanes == 1 || (isOneInteger(stride) && !tile.numActive))
      LLVM::StoreOp::create(builder, value, first, getAlignment());
    else if (isOneInteger(stride))
      LLVM::MaskedStoreOp::create(builder, value, first, createMask(tile),
                                  bytes);
    else
      LLVM::masked_scatter::create(builder, value, createPointers(),
                                   createMask(tile), bytes);
  }

private:
  unsigned getAlignment() const {
    return tile.isAligned ? std::min(tile.lanes * bytes, MapTile::maxAlignment)
                          : bytes;
  }

  Value createPointers() const {
    Value offsets = arith::MulIOp::create(
        builder, createLaneNumbers(tile, stride.getType()),
        splat(tile, stride));
    return LLVM::GEPOp::create(builder, widen(tile, first.getType()), stored,
                               first, ValueRange{offsets});
  }

  /// Converts between an integer and the whole bytes that store it.
  Value convert(Value value, Type type) const {
    if (value.getType() == type)
      return value;
    if (element.isIndex())
      return arith::IndexCastOp::create(builder, type, value);
    if (getElementTypeOrSelf(type) == element)
      return arith::TruncIOp::create(builder, type, value);
    return arith::ExtUIOp::create(builder, type, value);
  }

  const MapTile &tile;
  ImplicitLocOpBuilder &builder;
  Value stride;
  Type element;
  unsigned bytes;
  Type stored;
  Value first;
};
} // namespace

SmallVector<Value> MapTile::load() const {
  linalg::GenericOp op = nest.op;
  SmallVector<Value> operands(op->getNumOperands());
  for (auto [position, operand] : llvm::enumerate(op->getOperands()))
    if (!isa<MemRefType>(operand.getType()))
      operands[position] = splat(*this, operand);
  for (const Stream &stream : nest.streams)
    if (op.payloadUsesValueFromOperand(stream.operand))
      operands[stream.operand->getOperandNumber()] =
          Access(*this, stream).load();
  return operands;
}

void MapTile::store(ArrayRef<Value> results) const {
  for (auto [stream, result] :
       llvm::zip(ArrayRef(nest.streams).take_back(results.size()), results))
    Access(*this, stream).store(result);
}

static bool isInnermost(const MapTile &tile, unsigned loop) {
  return tile.nest.positions[loop] == tile.coordinates.size() - 1;
}

/// The value of `linalg.index` in one lane.
static Value createIndex(const MapTile &tile, unsigned loop, unsigned lane) {
  ImplicitLocOpBuilder &builder = tile.builder;
  std::optional<unsigned> position = tile.nest.positions[loop];
  if (!position)
    return arith::ConstantIndexOp::create(builder, 0);
  Int coordinate(builder, tile.coordinates[*position]);
  return arith::IndexCastUIOp::create(
      builder, builder.getIndexType(),
      isInnermost(tile, loop) ? coordinate + lane : coordinate);
}

/// Rebuilds `block` on vectors, with both arms of each branch.
static SmallVector<Value> vectorize(const MapTile &tile, Block &block,
                                    IRMapping &mapping) {
  ImplicitLocOpBuilder &builder = tile.builder;
  auto lookup = [&](Value scalar) {
    Value vector = mapping.lookupOrNull(scalar);
    return vector ? vector : splat(tile, scalar);
  };
  for (Operation &op : block.without_terminator()) {
    if (isa<arith::ConstantOp>(op))
      continue;
    if (auto index = dyn_cast<linalg::IndexOp>(op)) {
      Value vector = splat(tile, createIndex(tile, index.getDim(), 0));
      if (isInnermost(tile, index.getDim()))
        vector = arith::AddIOp::create(
            builder, vector, createLaneNumbers(tile, builder.getIndexType()));
      mapping.map(index.getResult(), vector);
    } else if (auto branch = dyn_cast<scf::IfOp>(op)) {
      if (branch.getNumResults() == 0)
        continue;
      Value condition = lookup(branch.getCondition());
      SmallVector<Value> taken = vectorize(tile, *branch.thenBlock(), mapping);
      SmallVector<Value> other = vectorize(tile, *branch.elseBlock(), mapping);
      for (auto [result, lhs, rhs] : llvm::zip(op.getResults(), taken, other))
        mapping.map(result,
                    arith::SelectOp::create(builder, condition, lhs, rhs));
    } else {
      SmallVector<Value> operands =
          llvm::map_to_vector(op.getOperands(), lookup);
      Operation *vector = builder.clone(op, mapping);
      vector->setOperands(operands);
      for (Value result : vector->getResults())
        result.setType(widen(tile, result.getType()));
    }
  }
  return llvm::map_to_vector(block.getTerminator()->getOperands(), lookup);
}

SmallVector<Value> MapTile::compute(ArrayRef<Value> operands) const {
  linalg::GenericOp op = nest.op;
  auto computeLane = [&](ValueRange scalars, unsigned lane) {
    return cloneBody(builder, op, scalars, [&](unsigned loop) {
      return createIndex(*this, loop, lane);
    });
  };
  if (lanes == 1)
    return computeLane(operands, 0);
  if (isVectorizable(op)) {
    IRMapping mapping;
    mapping.map(op.getBody()->getArguments(), operands);
    return vectorize(*this, *op.getBody(), mapping);
  }

  SmallVector<SmallVector<Value>> columns(op.getNumDpsInits());
  for (unsigned lane : llvm::seq(lanes)) {
    auto scalars = llvm::map_to_vector(operands, [&](Value vector) -> Value {
      return vector ? vector::ExtractOp::create(builder, vector, lane)
                    : Value();
    });
    for (auto [column, result] : llvm::zip(columns, computeLane(scalars, lane)))
      column.push_back(result);
  }
  return llvm::map_to_vector(columns, [&](ValueRange column) -> Value {
    return vector::FromElementsOp::create(
        builder, widen(*this, column.front().getType()), column);
  });
}

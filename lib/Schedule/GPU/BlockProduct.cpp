//===- BlockProduct.cpp - Products whose threads load and multiply in turn ===//
//
// Shared memory holds two tiles of each factor. While the warps multiply one,
// the next is on its way to registers, where it passes through the prologue.
//
//===----------------------------------------------------------------------===//

#include "BlockProduct.h"
#include "../Loops.h"
#include "../Maps.h"
#include "WarpProduct.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::superopt;
using enum Contraction::Group;
using enum Contraction::Side;
using Side = Contraction::Side;

static constexpr int64_t vectorBytes = Lanes::maxAlignment;

static Type getSharedType(const GPUProduct &product, const BlockShape &shape) {
  if (!shape.usesTensorCores)
    return product.getAccumulatorType();
  Type type = product.getNarrowType();
  return type ? type : BFloat16Type::get(product.kernel->getContext());
}

/// A factor's tile without its pointer, and its size in elements. Tensor cores
/// take it as it lies in memory. Padding spreads the rows over the banks.
static std::pair<SharedTile, int64_t>
layOut(const GPUProduct &product, const BlockShape &shape, Side side) {
  Type type = getSharedType(product, shape);
  int64_t padding = vectorBytes / getStorageBytes(type);
  int64_t lines = shape.block[side];
  if (shape.usesTensorCores && product.isAlongK(side))
    return {{Value(), type, shape.depth + padding, 1},
            lines * (shape.depth + padding)};
  return {{Value(), type, 1, lines + padding}, shape.depth * (lines + padding)};
}

int64_t BlockShape::getThreads() const {
  return warpSize * (block[Lhs] / warp[Lhs]) * (block[Rhs] / warp[Rhs]);
}

int64_t BlockShape::getSharedBytes(const GPUProduct &product) const {
  return 2 * getStorageBytes(getSharedType(product, *this)) *
         (layOut(product, *this, Lhs).second +
          layOut(product, *this, Rhs).second);
}

int64_t BlockShape::getRegisters(const GPUProduct &product) const {
  constexpr int64_t forAddressesAndFactors = 48;
  int64_t bytes = warp[Lhs] * warp[Rhs] / warpSize *
                  getStorageBytes(product.getAccumulatorType());
  if (usesTensorCores && product.getPrecision())
    bytes *= 2;
  for (Side side : {Lhs, Rhs})
    bytes += block[side] * depth / getThreads() *
             getStorageBytes(product.getOperandType(side));
  return bytes / 4 + forAddressesAndFactors;
}

bool superopt::hasBlockProduct(const GPUProduct &product) {
  Type type = product.getAccumulatorType();
  return type.isF32() || type.isF64() || type.isInteger(32) ||
         type.isInteger(64);
}

namespace {
/// Brings a thread's share of one factor's tiles to shared memory. Lines past
/// the edge repeat the last one, and what lies past the end of K is zero.
class Loader {
public:
  Loader(const ProductCall &call, const BlockShape &shape, Side side,
         const Access &access, const ProductTile &tile, Int thread)
      : call(call), builder(call.builder), shape(shape), side(side),
        access(access), tile(tile), thread(thread),
        isAlongK(call.product.getGroupOf(access.loop) == K) {}

  /// Starts the loads of a step along K, and appends their values.
  void load(Int trip, SmallVectorImpl<Value> &loaded) const {
    for (Piece &piece : locate(trip))
      for (unsigned stream : access.streams)
        loaded.push_back(piece.point.load(stream));
  }

  /// Writes the step's tile, given such values. Returns those that follow.
  ValueRange store(Int trip, ValueRange loaded,
                   const SharedTile &shared) const {
    Int hasShare = getCount() < shape.getThreads()
                       ? thread.lt(getCount())
                       : Int::boolean(builder, true);
    buildIf(builder, hasShare, [&] {
      for (Piece &piece : locate(trip)) {
        for (unsigned stream : access.streams) {
          piece.point.setLoaded(stream, loaded.front());
          loaded = loaded.drop_front();
        }
        store(piece, shared);
      }
    });
    return loaded;
  }

private:
  struct Piece {
    Point point;
    Int line, k;
    Value isInside;
  };

  std::deque<Piece> locate(Int trip) const {
    std::deque<Piece> pieces;
    Contraction::Group group = GPUProduct::getGroup(side);
    int64_t perRow =
        (isAlongK ? shape.depth : shape.block[side]) / access.width;
    Int item = getCount() < shape.getThreads() ? thread % getCount() : thread;
    for (int64_t first = 0; first < getCount(); first += shape.getThreads()) {
      Int k = (item % perRow + first % perRow) * access.width;
      Int line = item / perRow + first / perRow;
      if (!isAlongK)
        std::swap(k, line);
      Int trueLine = call.toLong(line) + (side == Lhs ? tile.row : tile.column);
      if (tile.isRagged[side])
        trueLine =
            trueLine.min(call.getCount(group) - (isAlongK ? 1 : access.width));
      Int trueK = call.toLong(trip) * shape.depth + call.toLong(k);
      Value isInside;
      if (!call.product.divides(shape.depth, K)) {
        isInside = trueK.lt(call.getCount(K));
        trueK = trueK.min(call.getCount(K) - (isAlongK ? access.width : 1));
      }
      Lanes lanes{builder, access.width, Value(), /*isAligned=*/true};
      pieces.push_back({{call.values, lanes, access.loop}, line, k, isInside});
      pieces.back()
          .point.moveTo(Batch, Int(builder, tile.batch))
          .moveTo(group, trueLine)
          .moveTo(K, trueK);
    }
    return pieces;
  }

  int64_t getCount() const {
    return shape.block[side] * shape.depth / access.width;
  }

  void store(Piece &piece, const SharedTile &shared) const {
    const Lanes &lanes = piece.point.lanes;
    Value value = call.product.getOperandValue(piece.point, side);
    if (!shape.usesTensorCores)
      value = call.product.cast(lanes, side, value);
    if (piece.isInside) {
      Value zero = arith::ConstantOp::create(
          builder, builder.getZeroAttr(value.getType()));
      value = arith::SelectOp::create(builder, piece.isInside, value, zero);
    }
    Value first = shared.locate(builder, piece.line, piece.k);
    int64_t stride = isAlongK ? shared.kStride : shared.lineStride;
    if (stride == 1 || lanes.count == 1)
      return lanes.store(value, first, call.createWord(1));
    for (int64_t lane : llvm::seq<int64_t>(lanes.count))
      Lanes{builder}.store(vector::ExtractOp::create(builder, value, lane),
                           advance(builder, first, shared.element,
                                   call.createWord(lane * stride)),
                           call.createWord(1));
  }

  const ProductCall &call;
  ImplicitLocOpBuilder &builder;
  const BlockShape &shape;
  Side side;
  Access access;
  ProductTile tile;
  Int thread;
  bool isAlongK;
};

/// The accesses to both factors, and to the output.
struct Accesses {
  Access factors[2], output;
};
} // namespace

static void emitThread(const ProductCall &call, const BlockShape &shape,
                       const Accesses &accesses, const TileGrid &grid) {
  ImplicitLocOpBuilder &builder = call.builder;
  const GPUProduct &product = call.product;
  Int thread = createThreadId(builder, builder.getI32Type());
  ProductTile tile = grid.locate(createBlockId(builder, builder.getI32Type()));
  Loader loaders[] = {{call, shape, Lhs, accesses.factors[Lhs], tile, thread},
                      {call, shape, Rhs, accesses.factors[Rhs], tile, thread}};

  Type type = getSharedType(product, shape);
  Value memory = getDynamicShared(builder);
  auto getShared = [&](Side side, Int trip) {
    auto [shared, size] = layOut(product, shape, side);
    int64_t start = side == Lhs ? 0 : 2 * layOut(product, shape, Lhs).second;
    shared.pointer = advance(builder, memory, type, trip % 2 * size + start);
    return shared;
  };
  auto load = [&](Int trip) {
    SmallVector<Value> loaded;
    for (const Loader &loader : loaders)
      loader.load(trip, loaded);
    return loaded;
  };

  Int lane = thread % warpSize, warp = thread / warpSize;
  int64_t warpsAcross = shape.block[Rhs] / shape.warp[Rhs];
  Int corner[] = {warp / warpsAcross * shape.warp[Lhs],
                  warp % warpsAcross * shape.warp[Rhs]};
  std::unique_ptr<WarpProduct> core =
      (shape.usesTensorCores ? WarpProduct::getTensorCore
                             : WarpProduct::getScalar)(
          builder, type, shape.warp[Lhs], shape.warp[Rhs]);
  Fragments fragments = core->getFragments(lane);
  fragments.row = corner[Lhs] + fragments.row;
  fragments.column = corner[Rhs] + fragments.column;
  Value zero = arith::ConstantOp::create(
      builder, builder.getZeroAttr(VectorType::get(
                   fragments.length, product.getAccumulatorType())));
  SmallVector<Value> zeros(fragments.offsets.size(), zero);
  auto multiply = [&](Int trip, SmallVector<Value> sums) {
    SharedTile factors[] = {getShared(Lhs, trip), getShared(Rhs, trip)};
    for (auto [factor, line] : llvm::zip(factors, corner))
      factor.pointer = factor.locate(builder, line, call.createWord(0));
    SmallVector<Value> terms = call.guard.termsPerSum ? zeros : sums;
    core->multiply(factors[Lhs], factors[Rhs], lane, shape.depth, terms);
    if (call.guard.termsPerSum)
      for (auto [sum, term] : llvm::zip(sums, terms))
        term = arith::AddFOp::create(builder, sum, term);
    return terms;
  };

  // The loop carries the sums, and what has been loaded for the trip.
  auto [begin, end] = grid.getTrips(Int(builder, tile.slice));
  auto buildTrip = [&](Int trip, ValueRange before) {
    ValueRange loaded = before.drop_front(zeros.size());
    for (Side side : {Lhs, Rhs})
      loaded = loaders[side].store(trip, loaded, getShared(side, trip));
    // The last trip loads its own tile again, which costs less than a branch.
    // The barrier also keeps the assembler from sinking these loads.
    SmallVector<Value> next = load((trip + 1).min(end - 1));
    createBarrier(builder);
    SmallVector<Value> after = multiply(trip, before.take_front(zeros.size()));
    llvm::append_range(after, next);
    return after;
  };
  auto buildLoop = [&] {
    SmallVector<Value> values = zeros;
    llvm::append_range(values, load(begin));
    values = buildFold(builder, begin, end, 1, values, buildTrip);
    values.truncate(zeros.size());
    return values;
  };
  TileWriter(call, tile, fragments, accesses.output.width)
      .write(buildBranch(builder, begin.lt(end), buildLoop,
                         [&] { return zeros; }));
}

/// With vectors of up to `bytes`.
static Accesses getAccesses(const GPUProduct &product, const BlockShape &shape,
                            int64_t bytes) {
  auto getWidth = [&](Type type, int64_t limit) {
    return std::max<int64_t>(std::min(bytes / getStorageBytes(type), limit), 1);
  };
  auto getFactor = [&](Side side) {
    int64_t perThread = shape.block[side] * shape.depth / shape.getThreads();
    return product.getFactorAccess(side,
                                   getWidth(product.getOperandType(side),
                                            std::min(perThread, shape.depth)));
  };
  return {{getFactor(Lhs), getFactor(Rhs)},
          product.getOutputAccess(getWidth(product.getAccumulatorType(),
                                           shape.usesTensorCores ? 2 : 4))};
}

static void launch(const ProductCall &call, const BlockShape &shape,
                   const Accesses &accesses, StringRef name) {
  TileGrid grid(call, shape.block[Lhs], shape.block[Rhs], shape.depth);
  call.launch({name, grid.jobs, shape.getThreads(),
               shape.getSharedBytes(call.product), /*clusterSize=*/1,
               shape.resident},
              [&] { emitThread(call, shape, accesses, grid); });
}

void superopt::emitBlockProduct(const ProductCall &call,
                                const BlockShape &shape) {
  Accesses accesses = getAccesses(call.product, shape, vectorBytes);
  ProductCall wide = call;
  Int fits = wide.assume(accesses.output);
  for (const Access &access : accesses.factors)
    fits = fits & wide.assume(access);
  buildIf(
      call.builder, fits, [&] { launch(wide, shape, accesses, "product"); },
      [&] { emitStridedProduct(call, shape.usesTensorCores); });
}

void superopt::emitStridedProduct(const ProductCall &call,
                                  bool usesTensorCores) {
  // Few elements for a thread keep the code short, since it seldom runs.
  BlockShape shape{
      {64, 64}, {16, 32}, usesTensorCores ? 32 : 16, usesTensorCores};
  if (call.product.nest.getCount(M).guess() <= 16)
    shape = {{16, 64}, {16, 32}, /*depth=*/16, usesTensorCores};
  launch(call, shape, getAccesses(call.product, shape, /*bytes=*/0),
         "product_strided");
}

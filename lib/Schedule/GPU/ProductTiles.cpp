//===- ProductTiles.cpp - A product's tiles on a GPU, and their way out ---===//

#include "ProductTiles.h"
#include "../Buffers.h"
#include "../Loops.h"
#include "../Maps.h"
#include "../Sizes.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::superopt;
using enum Contraction::Group;

Scratch::Scratch(ImplicitLocOpBuilder &builder, ArrayRef<Value> sizes,
                 Type element) {
  auto indices = llvm::map_to_vector(sizes, [&](Value size) {
    if (!size.getType().isIndex())
      size = builder.createOrFold<arith::IndexCastOp>(builder.getIndexType(),
                                                      size);
    return getAsOpFoldResult(size);
  });
  memref = memref::AllocOp::create(builder, indices, element);
  address = arith::IndexCastOp::create(builder, builder.getI64Type(),
                                       Placement(builder, memref).address);
  pointer = LLVM::IntToPtrOp::create(
      builder,
      LLVM::LLVMPointerType::get(builder.getContext(), globalAddressSpace),
      address);
}

void Scratch::free(ImplicitLocOpBuilder &builder) const {
  memref::DeallocOp::create(builder, memref);
}

//===----------------------------------------------------------------------===//
// ProductCall
//===----------------------------------------------------------------------===//

Int ProductCall::toWord(Value value) const {
  return {builder,
          builder.createOrFold<arith::TruncIOp>(builder.getI32Type(), value)};
}

Int ProductCall::toLong(Value value) const {
  return {builder,
          builder.createOrFold<arith::ExtUIOp>(builder.getI64Type(), value)};
}

Int ProductCall::assume(const Access &access) {
  if (access.width == 1)
    return Int::boolean(builder, true);
  const Nest &nest = product.nest;
  Int misfit = Int(builder, values.sizes[access.loop]) % access.width;
  for (unsigned number : access.streams) {
    if (product.getUnitLoop(number) != access.loop)
      continue;
    const Nest::Stream &stream = nest.streams[number];
    unsigned bytes = getStorageBytes(getElementTypeOrSelf(stream.memref));
    unsigned alignment = std::min(access.width * bytes, Lanes::maxAlignment);
    misfit = misfit | Int(builder, values.streams[number].address) % alignment;
    for (auto [loop, value] : llvm::enumerate(values.streams[number].strides)) {
      Int stride(builder, value);
      misfit = misfit | (loop == access.loop ? stride - 1
                                             : stride % (alignment / bytes));
    }
    Int one(builder, builder.getI64Type(), 1);
    values.streams[number].strides[access.loop] = one;
    values.streams[stream.twin].strides[access.loop] = one;
  }
  return misfit.eq(0);
}

Int ProductCall::getStride(unsigned stream, Contraction::Group group,
                           Int &holds) const {
  ArrayRef<Value> strides = values.streams[stream].strides;
  unsigned innermost = product.nest.getInnermost(group);
  for (unsigned loop : llvm::seq(product.nest.groupStarts[group], innermost))
    holds = holds & (Int(builder, strides[loop + 1]) * values.sizes[loop + 1])
                        .eq(strides[loop]);
  return {builder, strides[innermost]};
}

LaunchedKernel ProductCall::launch(const Launch &launch,
                                   function_ref<void()> buildThread) const {
  return emitLaunch(builder, symbols, launch, [&] {
    if (!guard.flags)
      return buildThread();
    // Each warp reads all flags, 16 in a lane.
    static_assert(ProductGuard::numFlags == 16 * warpSize);
    Type word = builder.getI32Type();
    Int lane = createThreadId(builder, word) % warpSize;
    Value flags = Lanes{builder, 4, Value(), /*isAligned=*/true}.load(
        word, advance(builder, guard.flags, word, lane * 4), createWord(1));
    Int some(builder, vector::ReductionOp::create(
                          builder, vector::CombiningKind::OR, flags));
    Int isFlagged(builder, NVVM::VoteSyncOp::create(
                               builder, builder.getI1Type(), createWord(-1),
                               !some.eq(0), NVVM::VoteSyncKind::any));
    buildIf(builder, guard.runsIfFlagged ? isFlagged : !isFlagged, buildThread);
  });
}

//===----------------------------------------------------------------------===//
// Slices of K
//===----------------------------------------------------------------------===//

static Value add(ImplicitLocOpBuilder &builder, Value lhs, Value rhs) {
  if (getElementTypeOrSelf(lhs).isFloat())
    return arith::AddFOp::create(builder, lhs, rhs);
  return arith::AddIOp::create(builder, lhs, rhs);
}

static Value addInitial(const GPUProduct &product, Point &point, Value sum) {
  TypedAttr constant = product.getConstantInitial();
  if (constant && (matchPattern(constant, m_AnyZeroFloat()) ||
                   matchPattern(constant, m_Zero())))
    return sum;
  return add(point.lanes.builder, product.getInitial(point), sum);
}

static Int countOutputs(const ProductCall &call) {
  return call.getCount(Batch) * call.getCount(M) * call.getCount(N);
}

/// A team of threads adds up each element, always in the same order.
static void emitSum(const ProductCall &call) {
  ImplicitLocOpBuilder &builder = call.builder;
  constexpr int64_t threads = 128, slicesPerThread = 8;
  int64_t team = std::min<int64_t>(
      llvm::PowerOf2Ceil(llvm::divideCeil(call.split, slicesPerThread)),
      warpSize);
  Int count = countOutputs(call);
  Launch launch{"product_sum", (count * team).ceilDiv(threads), threads};
  call.launch(launch, [&] {
    Type i64 = builder.getI64Type(), type = call.product.getAccumulatorType();
    Int thread =
        createBlockId(builder, i64) * threads + createThreadId(builder, i64);
    Int element = (thread / team).min(count - 1), member = thread % team;
    Lanes lanes{builder};
    Value zero = arith::ConstantOp::create(builder, builder.getZeroAttr(type));
    Value sum = zero;
    for (int64_t first = 0; first < call.split; first += team) {
      Int slice = member + first;
      Value pointer = advance(builder, call.partials, type,
                              slice.min(call.split - 1) * count + element);
      Value term = lanes.load(type, pointer, /*stride=*/count);
      if (first + team > call.split)
        term =
            arith::SelectOp::create(builder, slice.lt(call.split), term, zero);
      sum = add(builder, sum, term);
    }
    for (unsigned mask = 1; mask < team; mask *= 2)
      sum = add(builder, sum, shuffleXor(builder, sum, mask));
    buildIf(builder, member.eq(0) & (thread / team).lt(count), [&] {
      Int row = element / call.getCount(N);
      Point point(call.values, lanes);
      point.moveTo(Batch, row / call.getCount(M))
          .moveTo(M, row % call.getCount(M))
          .moveTo(N, element % call.getCount(N));
      call.product.finish(point, addInitial(call.product, point, sum));
    });
  });
}

void superopt::emitProduct(const GPUProduct &product, SymbolTable &symbols,
                           int64_t split,
                           function_ref<void(const ProductCall &)> emitVariants,
                           ProductGuard guard) {
  KernelOp kernel = product.kernel;
  ImplicitLocOpBuilder builder(kernel.getLoc(), kernel);
  ProductCall call{
      builder, symbols,
      product, NestValues(builder, product.nest, globalAddressSpace),
      split,   /*partials=*/Value(),
      guard};
  Int count = countOutputs(call);
  std::optional<Scratch> scratch;
  if (split > 1) {
    scratch.emplace(builder, Value(count * split),
                    product.getAccumulatorType());
    call.partials = scratch->pointer;
  }
  buildIf(builder, !count.eq(0), [&] {
    emitVariants(call);
    if (scratch)
      emitSum(call);
  });
  if (scratch)
    scratch->free(builder);
}

//===----------------------------------------------------------------------===//
// TileGrid
//===----------------------------------------------------------------------===//

TileGrid::TileGrid(const ProductCall &call, int64_t rows, int64_t columns,
                   int64_t depth, int64_t parts)
    : call(call), rows(rows), columns(columns) {
  Int down = call.getCount(M).ceilDiv(rows);
  Int across = call.getCount(N).ceilDiv(columns);
  Int count = call.getCount(Batch) * down * across;
  Int steps = call.getCount(K).ceilDiv(depth);
  jobs = count * call.split;
  // Counters step past their limits, so they need a spare bit.
  require(call.builder, steps.max(jobs).le(INT32_MAX / 2), Status::DeviceError);
  tilesDown = call.toWord(down);
  tilesAcross = call.toWord(across);
  tiles = call.toWord(count);
  trips = call.toWord(steps);
  tripsPerPart = call.toWord(steps.ceilDiv(call.split * parts));
}

ProductTile TileGrid::locate(Int job) const {
  constexpr int64_t bandRows = 2048;
  Int down(call.builder, tilesDown);
  Int band = down.min(bandRows / rows);
  Int tile = call.split > 1 ? job % tiles : job;
  Int inMatrix = tile % (down * tilesAcross);
  Int first = inMatrix / (band * tilesAcross) * band;
  Int inBand = inMatrix % (band * tilesAcross);
  Int height = (down % band).isFalse() ? band : band.min(down - first);
  return {call.toLong(tile / (down * tilesAcross)),
          call.toLong(first + inBand % height) * rows,
          call.toLong(inBand / height) * columns,
          call.split > 1 ? job / tiles : call.createWord(0),
          {!call.product.divides(rows, M), !call.product.divides(columns, N)}};
}

std::pair<Int, Int> TileGrid::getTrips(Int part) const {
  Int begin = part * tripsPerPart;
  return {begin.min(trips), (begin + tripsPerPart).min(trips)};
}

//===----------------------------------------------------------------------===//
// TileWriter
//===----------------------------------------------------------------------===//

TileWriter::TileWriter(const ProductCall &call, const ProductTile &tile,
                       const Fragments &fragments, unsigned width)
    : call(call), tile(tile), fragments(fragments), width(width) {
  ImplicitLocOpBuilder &builder = call.builder;
  for (unsigned number : call.product.getOutputAccess(width).streams) {
    const Nest::Stream &stream = call.product.nest.streams[number];
    const Stage &stage = call.product.graph.stages[stream.stage];
    if (!call.partials && stage.reads(stream.operand) &&
        !stage.sources[stream.operand])
      inputs.push_back(number);
  }

  Point origin(call.values, {builder, width, Value(), /*isAligned=*/true},
               call.product.nest.getInnermost(N));
  origin.moveTo(Batch, Int(builder, tile.batch));
  Int top = call.toLong(fragments.row) + tile.row;
  Int left = call.toLong(fragments.column) + tile.column;
  for (auto [down, across] : fragments.offsets)
    for (unsigned lane = 0; lane < fragments.length; lane += width) {
      Int row = top + down, column = left + (across + lane);
      Int isInside = Int::boolean(builder, true);
      if (tile.isRagged[0]) {
        isInside = row.lt(call.getCount(M));
        row = row.min(call.getCount(M) - 1);
      }
      if (tile.isRagged[1]) {
        isInside = column.lt(call.getCount(N)) & isInside;
        column = column.min(call.getCount(N) - width);
      }
      pieces.push_back({origin, row, column, isInside});
      pieces.back().point.moveTo(M, row).moveTo(N, column);
    }
}

void TileWriter::preload(int64_t registers) {
  const Nest &nest = call.product.nest;
  SmallVector<std::pair<int64_t, unsigned>> needs;
  for (unsigned number : inputs) {
    const Nest::Stream &stream = nest.streams[number];
    auto moves = [&](Contraction::Group group) {
      return llvm::any_of(nest.getLoops(group), [&](unsigned loop) {
        return stream.strides[loop] != 0;
      });
    };
    DenseSet<std::pair<int64_t, int64_t>> places;
    for (auto [down, across] : fragments.offsets)
      places.insert({moves(M) ? down : 0, moves(N) ? across : 0});
    unsigned bytes = getStorageBytes(getElementTypeOrSelf(stream.memref));
    needs.emplace_back(places.size() * (fragments.length / width) *
                           llvm::divideCeil(width * bytes, 4),
                       number);
  }
  llvm::sort(needs);
  for (auto [need, stream] : needs) {
    if ((registers -= need) < 0)
      break;
    for (Piece &piece : pieces)
      piece.point.load(stream);
  }
}

Value TileWriter::compute(unsigned run, Value total) {
  Point &point = pieces[run].point;
  call.product.setTotal(point, addInitial(call.product, point, total));
  return point.getResult(*call.product.getOnlyResult());
}

void TileWriter::writePartial(const Piece &piece, Value total) const {
  ImplicitLocOpBuilder &builder = call.builder;
  Int matrix = call.toLong(tile.slice) * call.getCount(Batch) + tile.batch;
  Int offset =
      (matrix * call.getCount(M) + piece.row) * call.getCount(N) + piece.column;
  piece.point.lanes.store(
      total,
      advance(builder, call.partials, getElementTypeOrSelf(total), offset),
      /*stride=*/call.createWord(1));
}

void TileWriter::write(ArrayRef<Value> totals) {
  ImplicitLocOpBuilder &builder = call.builder;
  const GPUProduct &product = call.product;
  SmallVector<Value> sums;
  for (Value total : totals)
    for (int64_t lane = 0; lane < fragments.length; lane += width)
      if (width == fragments.length)
        sums.push_back(total);
      else if (width == 1)
        sums.push_back(vector::ExtractOp::create(builder, total, lane));
      else
        sums.push_back(vector::ExtractStridedSliceOp::create(
            builder, total, lane, int64_t(width), int64_t(1)));

  // A load cannot pass a store that may alias it, so several come first.
  constexpr size_t batchSize = 16;

  for (size_t first = 0; first < pieces.size(); first += batchSize) {
    auto batch = llvm::seq(first, std::min(first + batchSize, pieces.size()));
    for (size_t number : batch)
      for (unsigned stream : inputs)
        pieces[number].point.load(stream);
    for (size_t number : batch) {
      Piece &piece = pieces[number];
      buildIf(builder, Int(builder, piece.isInside), [&] {
        if (call.partials)
          return writePartial(piece, sums[number]);
        product.finish(piece.point,
                       addInitial(product, piece.point, sums[number]));
      });
    }
  }
}

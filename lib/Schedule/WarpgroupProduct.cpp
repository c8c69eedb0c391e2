//===- WarpgroupProduct.cpp - Products with producer and consumer warps ---===//
//
// One thread keeps a ring of stages in shared memory filled, through the tensor
// memory accelerator, and one or two warpgroups multiply them with `wgmma`. A
// block takes one tile after another, so that the loads for the next are under
// way during the epilogue.
//
// A factor comes in panels of 64 lines by 64 terms, whose rows run as its
// memory does. Unless its type fixes that, the kernel has the code for both
// ways.
//
// An instruction always takes 64 rows. With fewer in the tile it reads on into
// the right factor, and nobody looks at those sums.
//
//===----------------------------------------------------------------------===//

#include "WarpgroupProduct.h"
#include "BlockProduct.h"
#include "Loops.h"
#include "MapNest.h"
#include "Maps.h"
#include "TensorMap.h"
#include "superopt/Dialect/Superopt/IR/DeviceOps.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::superopt;
using enum Contraction::Group;
using enum Contraction::Side;
using Side = Contraction::Side;

namespace {
/// Builds a thread of the kernel. A step is a use of a stage; the producer and
/// the consumers count them alike.
class ThreadBuilder : Hopper {
public:
  /// `maps` holds those of the factors, and then the output's if it is copied.
  ThreadBuilder(const ProductCall &call, const WarpgroupShape &shape,
                const TileGrid &grid, ArrayRef<TensorMap> maps,
                unsigned outputWidth, Value clusters)
      : Hopper{call.builder}, call(call), shape(shape), grid(grid), maps(maps),
        outputWidth(outputWidth), clusters(clusters),
        thread(createThreadId(builder, builder.getI32Type())),
        block(createBlockId(builder, builder.getI32Type())),
        warp(getWarp(thread)), lane(thread % warpSize),
        rank(block % shape.getClusterSize()),
        memory(getDynamicShared(builder, swizzlePeriod)) {}

  void build() {
    buildIf(builder, thread.eq(0), [&] { setUp(); });
    // No block may touch another's memory before that is set up.
    if (shape.getClusterSize() > 1)
      arriveInCluster();
    createBarrier(builder);
    if (shape.multicast > 1)
      waitForCluster();
    buildIf(
        builder, warp.lt(shape.getConsumerWarps()),
        [&] {
          setRegisters(232, NVVM::SetMaxRegisterAction::increase);
          forEachTile([&](const Job &job) { consume(job); });
          if (shape.copiesOutput)
            buildIf(builder, lane.eq(0), [&] { waitForStores(0); });
        },
        [&] {
          setRegisters(40, NVVM::SetMaxRegisterAction::decrease);
          buildIf(builder, warp.eq(shape.getConsumerWarps()), [&] {
            buildIf(builder, elect(), [&] {
              Int step = forEachTile([&](const Job &job) { produce(job); });
              // The block must not end before the other's last arrivals.
              if (shape.multicast > 1)
                buildFor(builder, step, step + shape.stages, 1,
                         [&](Int last) { waitUntilEmpty(last); });
            });
          });
          if (shape.parts > 1) {
            waitForCluster();
            arriveInCluster();
          }
        });
    // A block must not end while its part is being copied.
    if (shape.parts > 1)
      waitForCluster();
  }

private:
  static constexpr int64_t depth = WarpgroupShape::depth;
  static constexpr int64_t panelBytes = depth * swizzleBytes;

  struct Job {
    ProductTile tile;
    /// The trips along K, and the step of the first.
    Int begin, end, step;
  };

  Value getStage(Int step) const {
    return advanceBytes(memory, step % shape.stages * shape.getStageBytes());
  }
  /// The barriers that tell when a stage is full, and when it is empty.
  Value getFull(Int step) const {
    return advanceBytes(memory,
                        step % shape.stages * 8 + shape.getBarriersStart());
  }
  Value getEmpty(Int step) const {
    return advanceBytes(getFull(step), createWord(8 * shape.stages));
  }
  Value getPartsBarrier() const {
    return advanceBytes(
        memory, createWord(shape.getBarriersStart() + 16 * shape.stages));
  }
  Int getParity(Int step) const { return step / shape.stages % 2; }

  void setUp() const {
    for (const TensorMap &map : maps)
      NVVM::PrefetchOp::create(builder, /*cacheLevel=*/nullptr,
                               /*evictPriority=*/nullptr, map.getValue(),
                               /*predicate=*/Value(), /*tensormap=*/true);
    for (int64_t stage : llvm::seq(shape.stages)) {
      initBarrier(getFull(createWord(stage)), 1);
      initBarrier(getEmpty(createWord(stage)),
                  shape.getConsumerWarps() * shape.multicast);
    }
    if (shape.parts > 1) {
      initBarrier(getPartsBarrier(), 1);
      arriveAndExpect(getPartsBarrier(),
                      shape.getBarriersStart() - shape.getPartsStart());
    }
    NVVM::FenceMbarrierInitOp::create(builder);
  }

  void setRegisters(unsigned count, NVVM::SetMaxRegisterAction action) const {
    if (shape.movesRegisters())
      NVVM::SetMaxRegisterOp::create(builder, count, action);
  }

  /// Returns the step that follows the job.
  Int runJob(Int number, Int step, function_ref<void(const Job &)> body) const {
    ProductTile tile = grid.locate(number);
    Int part(builder, tile.slice);
    if (shape.multicast > 1)
      tile.row = call.toLong(rank) * shape.tile[Lhs] + tile.row;
    else
      part = part * shape.parts + rank;
    auto [begin, end] = grid.getTrips(part);
    body({tile, begin, end, step});
    return step + (end - begin);
  }

  /// Without `clusters`, there is one for each job. Returns the next step.
  Int forEachTile(function_ref<void(const Job &)> body) const {
    Int first = block / shape.getClusterSize(), step = createWord(0);
    if (!clusters)
      return runJob(first, step, body);
    OpBuilder::InsertionGuard guard(builder);
    auto loop = scf::ForOp::create(builder, first, call.toWord(grid.jobs),
                                   clusters, ValueRange{step});
    builder.setInsertionPointToStart(loop.getBody());
    step = runJob({builder, loop.getInductionVar()},
                  {builder, loop.getRegionIterArg(0)}, body);
    // Only the stage and the parity matter, and the count must not wrap.
    scf::YieldOp::create(builder, ValueRange{step % (2 * shape.stages)});
    return {builder, loop.getResult(0)};
  }

  /// On a new barrier, the phase before the first counts as over.
  void waitUntilEmpty(Int step) const {
    waitForPhase(getEmpty(step), createWord(1) - getParity(step));
  }

  void produce(const Job &job) const {
    buildFor(builder, job.begin, job.end, 1, [&](Int trip) {
      Int step = job.step + (trip - job.begin);
      waitUntilEmpty(step);
      arriveAndExpect(getFull(step), shape.getStageBytes());
      for (Side side : {Lhs, Rhs})
        loadFactor(side, job.tile, trip, step);
    });
  }

  /// Blocks that share a factor each copy some of its rows to all.
  void loadFactor(Side side, const ProductTile &tile, Int trip,
                  Int step) const {
    int64_t blocks = side == Rhs ? shape.multicast : 1;
    Int row = blocks > 1 ? rank * shape.getBoxRows(side) : createWord(0);
    Int start = (row + (side == Rhs ? shape.tile[Lhs] : 0)) * swizzleBytes;
    Int line = call.toWord(side == Lhs ? tile.row : tile.column);
    Int k = trip * depth;
    const TensorMap &map = maps[side];
    Value first = builder.createOrFold<arith::SelectOp>(map.isTransposed, line,
                                                        line + row);
    k = Int(builder, builder.createOrFold<arith::SelectOp>(map.isTransposed,
                                                           k + row, k));
    for (int64_t panel = 0; panel * depth < shape.tile[side]; ++panel)
      load(advanceBytes(getStage(step), start + panel * panelBytes),
           map.getValue(),
           map.getCoordinates(Int(builder, first) + panel * depth, k,
                              tile.batch),
           getFull(step), blocks);
  }

  /// Tells the producers of the stage that this warp has read it.
  void release(Int step) const {
    buildIf(builder, lane.lt(shape.multicast), [&] {
      arrive(shape.multicast > 1 ? mapToBlock(getEmpty(step), lane)
                                 : getEmpty(step));
    });
  }

  /// Starts the products of a step. Without `accumulates` they replace the
  /// sums.
  Value startStep(Int step, Value sums, bool accumulates) const {
    Int group = warp / (WarpgroupShape::groupRows / WarpgroupShape::warpRows);
    Int starts[] = {group * panelBytes,
                    createWord(shape.tile[Lhs] * swizzleBytes)};
    auto getFactor = [&](Side side, bool isAlongK, int64_t k) {
      Factor first =
          describe(advanceBytes(memory, starts[side]), isAlongK, panelBytes);
      first = advanceBytes(first, step % shape.stages * shape.getStageBytes());
      return advanceBytes(first, createWord(k * (isAlongK ? 2 : swizzleBytes)));
    };
    auto start = [&](bool isLhsAlongK, bool isRhsAlongK) {
      Value result = sums;
      NVVM::WgmmaFenceAlignedOp::create(builder);
      for (int64_t k = 0; k < depth; k += 16)
        result = multiply(
            call.product.getNarrowType(), getFactor(Lhs, isLhsAlongK, k),
            getFactor(Rhs, isRhsAlongK, k), result, accumulates || k > 0);
      NVVM::WgmmaGroupSyncAlignedOp::create(builder);
      return SmallVector<Value>{result};
    };
    auto branchOn = [&](Side side, auto arm) {
      return buildBranch(
          builder, Int(builder, maps[side].isTransposed),
          [&] { return arm(false); }, [&] { return arm(true); });
    };
    waitForPhase(getFull(step), getParity(step));
    return branchOn(Lhs, [&](bool lhs) {
      return branchOn(Rhs, [&](bool rhs) { return start(lhs, rhs); });
    })[0];
  }

  void waitForProducts(uint64_t pending) const {
    NVVM::WgmmaWaitGroupSyncOp::create(builder, pending);
  }

  SmallVector<Value> createZeros() const {
    Value zero = arith::ConstantOp::create(builder, builder.getF32FloatAttr(0));
    return SmallVector<Value>(shape.tile[Rhs] / 2, zero);
  }

  /// Keeps two steps in flight. `meanwhile` builds what overlaps the last.
  SmallVector<Value> sumInside(const Job &job,
                               function_ref<void()> meanwhile) const {
    Int trips = job.end - job.begin;
    Value sums = buildFold(
        builder, createWord(0), trips, 1, pack(createZeros()),
        [&](Int trip, ValueRange before) -> SmallVector<Value> {
          Value after =
              startStep(job.step + trip, before[0], /*accumulates=*/true);
          waitForProducts(1);
          buildIf(builder, !trip.eq(0), [&] { release(job.step + trip - 1); });
          return {after};
        })[0];
    meanwhile();
    waitForProducts(0);
    SmallVector<Value> result = unpack(sums);
    buildIf(builder, !trips.eq(0), [&] { release(job.step + trips - 1); });
    return result;
  }

  /// The other warpgroup has the tensor cores while this one adds.
  SmallVector<Value> sumOutside(const Job &job) const {
    SmallVector<Value> initial = createZeros();
    initial.push_back(pack(initial));
    SmallVector<Value> result = buildFold(
        builder, createWord(0), job.end - job.begin, 1, initial,
        [&](Int trip, ValueRange before) {
          Value packed =
              startStep(job.step + trip, before.back(), /*accumulates=*/false);
          waitForProducts(0);
          SmallVector<Value> terms = unpack(packed), after;
          release(job.step + trip);
          for (auto [sum, term] : llvm::zip(before, terms))
            after.push_back(arith::AddFOp::create(builder, sum, term));
          after.push_back(pack(terms));
          return after;
        });
    result.pop_back();
    return result;
  }

  /// Whether this warp's rows are in the tile.
  Int hasRows() const {
    if (shape.tile[Lhs] >= WarpgroupShape::groupRows)
      return Int::boolean(builder, true);
    return warp.lt(shape.tile[Lhs] / WarpgroupShape::warpRows);
  }

  void consume(const Job &job) const {
    Fragments fragments{warp * WarpgroupShape::warpRows + lane / 4,
                        lane % 4 * 2, /*length=*/2};
    // Warps without rows must not load beyond the tile.
    fragments.row = Int(builder, fragments.row) % shape.tile[Lhs];
    for (int64_t column = 0; column < shape.tile[Rhs]; column += 8)
      fragments.offsets.append({{0, column}, {8, column}});
    std::optional<TileWriter> writer;
    auto prepare = [&] {
      writer.emplace(call, job.tile, fragments, outputWidth);
      writer->preload(/*registers=*/64);
    };
    SmallVector<Value> runs, sums = call.sumsOutsideTensorCores()
                                        ? sumOutside(job)
                                        : sumInside(job, prepare);
    if (!writer)
      prepare();
    for (size_t first = 0; first < sums.size(); first += 2)
      runs.push_back(vector::FromElementsOp::create(
          builder, VectorType::get(2, builder.getF32Type()),
          ArrayRef(sums).slice(first, 2)));
    Int isWriter = hasRows();
    if (shape.parts > 1) {
      exchangeParts(runs);
      isWriter = rank.eq(0) & isWriter;
    }
    buildIf(builder, isWriter, [&] {
      addParts(runs);
      if (shape.copiesOutput)
        copyOutput(job.tile, *writer, runs);
      else
        writer->write(runs);
    });
  }

  /// A warp's sums in shared memory, a run of all its lanes after another.
  int64_t getPartBytes() const {
    return WarpgroupShape::warpRows * shape.tile[Rhs] * 4;
  }
  Value getPart(Int sender) const {
    Int number =
        (sender - 1) * (shape.tile[Lhs] / WarpgroupShape::warpRows) + warp;
    return advanceBytes(memory,
                        number * getPartBytes() + shape.getPartsStart());
  }
  Value getRun(Value part, size_t run) const {
    return advanceBytes(advanceBytes(part, lane * 8),
                        createWord(int64_t(run) * warpSize * 8));
  }

  Lanes getPairs() const { return {builder, 2, Value(), /*isAligned=*/true}; }

  /// Brings the sums of a cluster's blocks to the first.
  void exchangeParts(ArrayRef<Value> runs) const {
    waitForCluster();
    auto send = [&] {
      for (auto [run, sum] : llvm::enumerate(runs))
        getPairs().store(sum, getRun(getPart(rank), run), createWord(1));
      fenceForCopies();
      syncWarp();
      buildIf(builder, lane.eq(0), [&] {
        sendToFirst(getPart(rank), getPartBytes(), getPartsBarrier());
      });
    };
    auto receive = [&] { waitForPhase(getPartsBarrier(), createWord(0)); };
    buildIf(builder, hasRows(),
            [&] { buildIf(builder, rank.eq(0), receive, send); });
    arriveInCluster();
  }

  void addParts(MutableArrayRef<Value> runs) const {
    for (int64_t sender : llvm::seq<int64_t>(1, shape.parts))
      for (auto [run, sum] : llvm::enumerate(runs))
        sum = arith::AddFOp::create(
            builder, sum,
            getPairs().load(builder.getF32Type(),
                            getRun(getPart(createWord(sender)), run),
                            createWord(1)));
  }

  /// Each warp passes its rows through shared memory, a swizzled row at a time.
  void copyOutput(const ProductTile &tile, TileWriter &writer,
                  ArrayRef<Value> runs) const {
    const TensorMap &map = maps.back();
    int64_t bytes = getStorageBytes(map.getElementType());
    int64_t columns = swizzleBytes / bytes, runsPerBox = columns / 4;
    Int row = call.toWord(tile.row) + warp * WarpgroupShape::warpRows;
    for (int64_t box : llvm::seq(shape.tile[Rhs] / columns)) {
      SmallVector<Value> results;
      for (int64_t run : llvm::seq(box * runsPerBox, (box + 1) * runsPerBox))
        results.push_back(writer.compute(run, runs[run]));
      // The first box waits for all of the tile before, and so the second
      // need not.
      if (box != 1) {
        buildIf(builder, lane.eq(0), [&] { waitForStores(box == 0 ? 0 : 1); });
        syncWarp();
      }
      Value staging = advanceBytes(
          memory, (warp * 2 + box % 2) * WarpgroupShape::stagingBytes +
                      shape.getStagingStart());
      for (auto [run, result] : llvm::enumerate(results)) {
        Int inRow(builder, arith::XOrIOp::create(
                               builder, (lane % 4 * 2 + run / 2 * 8) * bytes,
                               lane / 4 * 16));
        getPairs().store(
            result,
            advanceBytes(advanceBytes(staging, lane / 4 * swizzleBytes + inRow),
                         createWord(int64_t(run % 2) * swizzlePeriod)),
            createWord(1));
      }
      fenceForCopies();
      syncWarp();
      buildIf(builder, lane.eq(0), [&] {
        store(staging, map.getValue(),
              map.getCoordinates(row, call.toWord(tile.column) + box * columns,
                                 tile.batch));
      });
    }
  }

  const ProductCall &call;
  const WarpgroupShape &shape;
  const TileGrid &grid;
  ArrayRef<TensorMap> maps;
  unsigned outputWidth;
  Value clusters;
  Int thread, block, warp, lane, rank;
  Value memory;
};
} // namespace

static void launch(const ProductCall &call, const WarpgroupShape &shape,
                   MutableArrayRef<TensorMap> maps, unsigned outputWidth) {
  ImplicitLocOpBuilder &builder = call.builder;
  for (TensorMap &map : maps)
    map.encode();
  TileGrid grid(call, shape.tile[Lhs] * shape.multicast, shape.tile[Rhs],
                WarpgroupShape::depth, shape.parts);
  Int clusters(builder, grid.jobs);
  Value stride;
  if (shape.parts == 1) {
    Int units(builder,
              MultiprocessorsOp::create(builder, builder.getI64Type()));
    clusters = clusters.min((units * shape.resident / shape.multicast).max(1));
    stride = call.toWord(clusters);
  }
  passByValue(call.launch(
      {"product", clusters * shape.getClusterSize(), shape.getThreads(),
       shape.getSharedBytes(), shape.getClusterSize(), shape.resident},
      [&] {
        ThreadBuilder(call, shape, grid, maps, outputWidth, stride).build();
      }));
}

void superopt::emitWarpgroupProduct(const ProductCall &call,
                                    const WarpgroupShape &shape) {
  const GPUProduct &product = call.product;
  ProductCall wide = call;
  Access output = product.getOutputAccess(2);
  Int fits = wide.assume(output);
  SmallVector<TensorMap, 3> maps;
  for (Side side : {Lhs, Rhs}) {
    unsigned stream = *product.findStream(product.nest, side);
    Int isTransposed = Int::boolean(call.builder, false);
    if (shape.tile[side] >= WarpgroupShape::depth)
      isTransposed = !call.getStride(stream, K, fits).eq(1);
    maps.emplace_back(call, stream, GPUProduct::getGroup(side), K, isTransposed,
                      shape.getBoxRows(side), fits);
  }
  if (shape.copiesOutput)
    maps.emplace_back(call, product.getStream(*product.getOnlyResult()), M, N,
                      Int::boolean(call.builder, false),
                      WarpgroupShape::warpRows, fits);
  buildIf(
      call.builder, fits, [&] { launch(wide, shape, maps, output.width); },
      [&] { emitStridedProduct(call, /*usesTensorCores=*/true); });
}

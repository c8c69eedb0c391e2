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

#include "../Loops.h"
#include "../Maps.h"
#include "BlockProduct.h"
#include "WarpgroupThread.h"
#include "superopt/Dialect/Superopt/IR/DeviceOps.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::superopt;
using enum Contraction::Group;
using enum Contraction::Side;
using Side = Contraction::Side;

namespace {
/// Builds the roles of the warps, and the producer.
class KernelBuilder : WarpgroupThread {
public:
  /// `clusters` counts those of a grid whose blocks take several jobs.
  KernelBuilder(const WarpgroupThread &context, const TileGrid &grid,
                Value clusters)
      : WarpgroupThread(context), grid(grid), clusters(clusters) {}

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
                buildFor(builder, step, step + shape.stages, 1, [&](Int last) {
                  waitUntilEmpty(wrap(last, 2 * shape.stages));
                });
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
      initBarrier(getPartsBarrier(), 1 + shape.getRowWarps() * warpSize);
      arriveAndExpect(getPartsBarrier(),
                      (shape.parts - 1) * shape.getPartBytes());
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
    return skip(step, end - begin);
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
    scf::YieldOp::create(builder, ValueRange{step});
    return {builder, loop.getResult(0)};
  }

  /// On a new barrier, the phase before the first counts as over.
  void waitUntilEmpty(Int step) const {
    waitForPhase(getEmpty(step), createWord(1) - getParity(step));
  }

  void produce(const Job &job) const {
    buildFold(builder, job.begin, job.end, 1, Value(job.step),
              [&](Int trip, ValueRange before) -> SmallVector<Value> {
                Int step(builder, before[0]);
                waitUntilEmpty(step);
                arriveAndExpect(getFull(step), shape.getStageBytes());
                for (Side side : {Lhs, Rhs})
                  loadFactor(side, job.tile, trip, step);
                return {getNext(step)};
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

  const TileGrid &grid;
  Value clusters;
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
    // No more blocks than the rounds need, so that they stay in step and share
    // data in the cache.
    Int rounds =
        clusters.ceilDiv((units * shape.resident / shape.multicast).max(1));
    clusters = clusters.ceilDiv(rounds);
    stride = call.toWord(clusters);
  }
  passByValue(call.launch(
      {"product", clusters * shape.getClusterSize(), shape.getThreads(),
       shape.getSharedBytes(), shape.getClusterSize(), shape.resident},
      [&] {
        KernelBuilder({call, shape, maps, outputWidth}, grid, stride).build();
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
  if (shape.copiesOutput) {
    maps.emplace_back(call, product.getStream(*product.getOnlyResult()), M, N,
                      Int::boolean(call.builder, false),
                      WarpgroupShape::warpRows, fits);
    // A copy writes whole units of the alignment, even past the end of a row.
    Int rowBytes =
        call.getCount(N) * getStorageBytes(maps.back().getElementType());
    fits = (rowBytes % TensorMap::alignment).eq(0) & fits;
  }
  buildIf(
      call.builder, fits, [&] { launch(wide, shape, maps, output.width); },
      [&] { emitStridedProduct(call, /*usesTensorCores=*/true); });
}

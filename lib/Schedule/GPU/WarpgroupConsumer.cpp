//===- WarpgroupConsumer.cpp - The warps that multiply and store ----------===//

#include "../Loops.h"
#include "../Maps.h"
#include "WarpgroupThread.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::superopt;
using enum Contraction::Side;
using Side = Contraction::Side;

namespace {
class Consumer : WarpgroupThread {
public:
  explicit Consumer(const WarpgroupThread &context)
      : WarpgroupThread(context), rowWarp(warp % shape.getRowWarps()),
        sharers(shape.parts > 1 && !shape.copiesOutput
                    ? shape.getConsumerWarps() / shape.getRowWarps()
                    : 1) {}

  void build(const Job &job) const {
    int64_t columns = shape.tile[Rhs] / sharers;
    Int left = warp / shape.getRowWarps() % sharers * columns;
    Fragments fragments{rowWarp * WarpgroupShape::warpRows + lane / 4,
                        left + lane % 4 * 2, /*length=*/2};
    for (int64_t column = 0; column < columns; column += 8)
      fragments.offsets.append({{0, column}, {8, column}});
    // The epilogue's loads start as early as there are registers for them.
    std::optional<TileWriter> writer;
    auto prepare = [&] {
      if (writer)
        return;
      writer.emplace(call, job.tile, fragments, outputWidth);
      writer->preload(/*registers=*/shape.sums <= 32 ? 96 : 64);
    };
    if (shape.sums <= 64)
      prepare();
    Int trips = job.end - job.begin;
    SmallVector<Value> runs, sums = call.guard.termsPerSum
                                        ? sumInChunks(job.step, trips)
                                        : sum(job.step, trips, prepare);
    prepare();
    for (size_t first = 0; first < sums.size(); first += 2)
      runs.push_back(vector::FromElementsOp::create(
          builder, VectorType::get(2, builder.getF32Type()),
          ArrayRef(sums).slice(first, 2)));

    Int isWriter = isBelow(shape.getRowWarps() * sharers);
    if (shape.parts > 1) {
      exchangeParts(runs);
      isWriter = rank.eq(0) & isWriter;
    }
    buildIf(builder, isWriter, [&] {
      if (shape.parts > 1)
        runs = addParts(left / 4, fragments.offsets.size());
      if (shape.copiesOutput)
        copyOutput(job.tile, *writer, runs);
      else
        writer->write(runs);
    });
  }

private:
  /// Tells the producers of the stage that this warp has read it.
  void release(Int step) const {
    buildIf(builder, lane.lt(shape.multicast), [&] {
      arrive(shape.multicast > 1 ? mapToBlock(getEmpty(step), lane)
                                 : getEmpty(step));
    });
  }

  Value startStep(Int step, Value sums) const {
    Int group = warp / (WarpgroupShape::groupRows / WarpgroupShape::warpRows);
    Int starts[] = {group * panelBytes,
                    createWord(shape.tile[Lhs] * swizzleBytes)};
    auto getFactor = [&](Side side, bool isAlongK, int64_t k) {
      Factor first =
          describe(advanceBytes(memory, starts[side]), isAlongK, panelBytes);
      first = advanceBytes(first, getSlot(step) * shape.getStageBytes());
      return advanceBytes(first, createWord(k * (isAlongK ? 2 : swizzleBytes)));
    };
    auto start = [&](bool isLhsAlongK, bool isRhsAlongK) {
      Value result = sums;
      NVVM::WgmmaFenceAlignedOp::create(builder);
      for (int64_t k = 0; k < depth; k += 16)
        result = multiply(call.product.getNarrowType(),
                          getFactor(Lhs, isLhsAlongK, k),
                          getFactor(Rhs, isRhsAlongK, k), result);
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
  SmallVector<Value> sum(Int first, Int trips,
                         function_ref<void()> meanwhile) const {
    // The loop carries the sums, the next step and the one before that.
    SmallVector<Value> last = buildFold(
        builder, createWord(0), trips, 1, {pack(createZeros()), first, first},
        [&](Int trip, ValueRange before) -> SmallVector<Value> {
          Int step(builder, before[1]);
          Value sums = startStep(step, before[0]);
          waitForProducts(1);
          buildIf(builder, !trip.eq(0), [&] { release({builder, before[2]}); });
          return {sums, getNext(step), step};
        });
    meanwhile();
    waitForProducts(0);
    SmallVector<Value> result = unpack(last[0]);
    buildIf(builder, !trips.eq(0), [&] { release({builder, last[2]}); });
    return result;
  }

  SmallVector<Value> sumInChunks(Int first, Int trips) const {
    int64_t chunk = call.guard.termsPerSum / depth;
    return buildFold(builder, createWord(0), trips, chunk, createZeros(),
                     [&](Int trip, ValueRange before) {
                       SmallVector<Value> after = sum(
                           skip(first, trip), (trips - trip).min(chunk), [] {});
                       for (auto [term, total] : llvm::zip(after, before))
                         term = arith::AddFOp::create(builder, total, term);
                       return after;
                     });
  }

  /// Whether this is one of the first `count` warps.
  Int isBelow(int64_t count) const {
    return count == shape.getConsumerWarps() ? Int::boolean(builder, true)
                                             : warp.lt(count);
  }

  /// The sums of a block's `rowWarp` lie in shared memory, one run of all its
  /// lanes after another.
  Value getPart(Int sender) const {
    return advanceBytes(memory, sender * shape.getPartBytes() +
                                    rowWarp * getWarpBytes() +
                                    shape.getPartsStart());
  }
  int64_t getWarpBytes() const {
    return shape.getPartBytes() / shape.getRowWarps();
  }
  Value getRun(Value part, Int run) const {
    return advanceBytes(advanceBytes(part, lane * 8), run * (warpSize * 8));
  }

  Lanes getPairs() const { return {builder, 2, Value(), /*isAligned=*/true}; }

  /// Brings the sums of a cluster's blocks to the first.
  void exchangeParts(ArrayRef<Value> runs) const {
    waitForCluster();
    Value part = getPart(rank);
    auto send = [&] {
      fenceForCopies();
      syncWarp();
      buildIf(builder, lane.eq(0),
              [&] { sendToFirst(part, getWarpBytes(), getPartsBarrier()); });
    };
    buildIf(builder, isBelow(shape.getRowWarps()), [&] {
      for (auto [run, sum] : llvm::enumerate(runs))
        getPairs().store(sum, getRun(part, createWord(int64_t(run))),
                         createWord(1));
      buildIf(builder, rank.eq(0), [&] { arrive(getPartsBarrier()); }, send);
    });
    buildIf(builder, rank.eq(0),
            [&] { waitForPhase(getPartsBarrier(), createWord(0)); });
    arriveInCluster();
  }

  /// The totals of `count` runs from `first` on.
  SmallVector<Value> addParts(Int first, size_t count) const {
    SmallVector<Value> totals(count);
    for (int64_t sender : llvm::seq(shape.parts))
      for (auto [run, total] : llvm::enumerate(totals)) {
        Value term = getPairs().load(
            builder.getF32Type(),
            getRun(getPart(createWord(sender)), first + run), createWord(1));
        total = total ? arith::AddFOp::create(builder, total, term) : term;
      }
    return totals;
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

  /// The warp that has this one's rows. Where a tile has few, the other warps
  /// take columns of a cluster's total off its hands; `sharers` counts them
  /// all.
  Int rowWarp;
  int64_t sharers;
};
} // namespace

void WarpgroupThread::consume(const Job &job) const {
  Consumer(*this).build(job);
}

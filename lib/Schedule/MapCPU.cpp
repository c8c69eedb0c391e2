//===- MapCPU.cpp - The sketch for maps on a CPU --------------------------===//
//
// Threads split the points in row-major order. Within a row, a loop takes
// `unroll` vectors of `width` lanes at a time, as one wide vector whose parts
// LLVM interleaves, and a masked loop takes the rest.
//
//===----------------------------------------------------------------------===//

#include "MapTile.h"
#include "Maps.h"
#include "Sketches.h"

using namespace mlir;
using namespace mlir::superopt;

/// The work that pays for waking a thread, in additions of one vector.
static constexpr double minThreadCost = 32768;
/// What a vector's trip to memory counts as.
static constexpr double accessCost = 4;
/// Beyond this many ops, a body has work enough to hide its own latencies.
static constexpr double maxUnrolledCost = 512;
/// A body this short is one chain of latencies. With narrow vectors it takes
/// eight such chains to keep the units busy.
static constexpr double maxShortCost = 64;
static constexpr int64_t maxGrain = int64_t(1) << 62;

namespace {
class Emitter {
public:
  Emitter(KernelOp kernel, ScheduleAttr schedule)
      : builder(kernel.getLoc(), kernel), op(getMap(kernel)) {
    bool isScalar = !isVectorizable(op);
    width = isScalar ? 1 : schedule.getDecision("width");
    unroll = isScalar ? 1 : schedule.getDecision("unroll");
    grain = isThreadSafe(op) ? schedule.getDecision("grain") : maxGrain;
  }

  void emit() {
    MapNest dense = buildNest(builder, op, /*assumeContiguous=*/true, 0);
    buildIf(builder, !Int(builder, dense.count).eq(0), [&] {
      buildIf(
          builder, Int(builder, dense.isValid),
          [&] { emitParallel(dense, unroll); },
          [&] {
            emitParallel(buildNest(builder, op, /*assumeContiguous=*/false, 0),
                         /*vectors=*/0);
          });
    });
  }

private:
  /// `vectors` is the number in a trip of the main loop; 0 leaves it out.
  void emitParallel(const MapNest &nest, unsigned vectors) {
    Int count(builder, nest.count);
    if (grain == maxGrain || count.le(grain).isTrue())
      return emitRange(nest, count * 0, count, vectors);
    OpBuilder::InsertionGuard guard(builder);
    auto parallel = ParallelForOp::create(builder, count, grain);
    Block &body = parallel.getRegion().emplaceBlock();
    Int begin(builder, body.addArgument(builder.getI64Type(), op.getLoc()));
    Int end(builder, body.addArgument(builder.getI64Type(), op.getLoc()));
    builder.setInsertionPointToStart(&body);
    emitRange(nest, begin, end, vectors);
  }

  void emitRange(const MapNest &nest, Int begin, Int end, unsigned vectors) {
    if (nest.sizes.size() == 1)
      return emitRow(nest, {}, begin, end, vectors);
    Value length = nest.sizes.back();
    buildFor(builder, begin / length, end.ceilDiv(length), 1, [&](Int row) {
      Int start = row * length;
      emitRow(nest, delinearize(row, ArrayRef(nest.sizes).drop_back()),
              (begin - start).max(0), (end - start).min(length), vectors);
    });
  }

  void emitRow(const MapNest &nest, ArrayRef<Value> row, Int begin, Int end,
               unsigned vectors) {
    auto emitTile = [&](Int column, unsigned lanes, Value numActive) {
      MapTile tile{builder, nest, SmallVector<Value>(row), lanes, numActive};
      tile.coordinates.push_back(column);
      tile.emit();
    };
    if (unsigned step = width * vectors; step > 1) {
      Int rest = end - (end - begin) % step;
      buildFor(builder, begin, rest, step,
               [&](Int column) { emitTile(column, step, Value()); });
      begin = rest;
    }
    buildFor(builder, begin, end, width, [&](Int column) {
      emitTile(column, width,
               width == 1 ? Value() : Value((end - column).min(width)));
    });
  }

  ImplicitLocOpBuilder builder;
  linalg::GenericOp op;
  unsigned width, unroll;
  int64_t grain;
};

class CPUMapSketch : public Sketch {
public:
  using Sketch::Sketch;

private:
  std::string getName() const override { return "map"; }

  SmallVector<ScheduleStep> getSteps() const override {
    Decision grain{"grain", {maxGrain}, maxGrain};
    llvm::append_range(grain.candidates,
                       Decision::powersOfTwo("", 1 << 10, 1 << 18).candidates);
    return {{ScheduleRule::Parallelize,
             "split the points among threads",
             {grain},
             /*isOptional=*/true},
            {ScheduleRule::Vectorize,
             "take the points of a row in vectors",
             {Decision::powersOfTwo("width", 1, 64)},
             /*isOptional=*/true},
            {ScheduleRule::Unroll,
             "take several vectors in a trip",
             {Decision::powersOfTwo("unroll", 1, 8)},
             /*isOptional=*/true}};
  }

  void choose(Choice &choice) const override {
    linalg::GenericOp op = getMap(kernel);
    double cost = getBodyCost(op, target) + accessCost * op->getNumOperands();
    int64_t width = 1, unroll = 1;
    if (isVectorizable(op)) {
      // Sixteen-bit floats are computed as f32.
      unsigned bytes = 1;
      auto note = [&](Type type) {
        bytes =
            std::max({bytes, getStorageBytes(type), type.isFloat() ? 4u : 1u});
      };
      llvm::for_each(op.getBody()->getArgumentTypes(), note);
      op.getBody()->walk([&](Operation *nested) {
        if (!isa<arith::ConstantOp>(nested))
          llvm::for_each(nested->getResultTypes(), note);
      });
      width = target.getVectorBits() / 8 / bytes;
      if (cost <= maxUnrolledCost)
        unroll = target.getVectorBits() < 512 && cost <= maxShortCost ? 8 : 4;
    }
    int64_t vectors = llvm::PowerOf2Ceil(minThreadCost / cost + 1);
    width = choice.make("width", width);
    unroll = choice.make("unroll", unroll);
    choice.make("grain", std::max(vectors, unroll) * width);
  }

  double estimate(ScheduleAttr) const override {
    return estimateMap(getMap(kernel), target);
  }

  void emit(ScheduleAttr schedule, SymbolTable &) const override {
    Emitter(kernel, schedule).emit();
  }
};
} // namespace

void superopt::addCPUMapSketches(KernelOp kernel, const Target &target,
                                 SketchList &list) {
  if (getMap(kernel))
    list.push_back(std::make_unique<CPUMapSketch>(kernel, target));
}

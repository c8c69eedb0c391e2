//===- MapCPU.cpp - The sketch for maps on a CPU --------------------------===//
//
// Threads split the points in row-major order. Within a row, a loop takes
// `unroll` vectors of `width` lanes at a time, as one wide vector whose parts
// LLVM interleaves, and a masked loop takes the rest.
//
//===----------------------------------------------------------------------===//

#include "CPU/Code.h"
#include "MapTile.h"
#include "Maps.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::cpu;

/// A body this short is one chain of latencies. With narrow vectors it takes
/// eight such chains to keep the units busy.
static constexpr double maxShortCost = 64;

namespace {
class Emitter {
public:
  Emitter(KernelOp kernel, ScheduleAttr schedule)
      : builder(kernel.getLoc(), kernel), op(getMap(kernel)) {
    bool isScalar = !isVectorizable(op);
    width = isScalar ? 1 : schedule.getDecision("width");
    unroll = isScalar ? 1 : schedule.getDecision("unroll");
    grain = isThreadSafe(op) ? schedule.getDecision("grain") : unbounded;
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
    buildParallel(builder, count, Int(builder, builder.getI64Type(), 1), grain,
                  /*needsStack=*/false, [&](Int begin, Int end) {
                    emitRange(nest, begin, end, vectors);
                  });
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
    return {getThreadStep("split the points among threads"),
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
    int64_t unroll = 1;
    if (isVectorizable(op) && cost <= maxUnrolledCost)
      unroll = target.getVectorBits() < 512 && cost <= maxShortCost ? 8 : 4;
    int64_t width = choice.make("width", getRegisterLanes(op, target));
    unroll = choice.make("unroll", unroll);
    choice.make("grain", std::max(chooseGrain(cost, width), unroll * width));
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

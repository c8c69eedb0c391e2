//===- MapSketch.cpp - The sketch for maps on a CPU -----------------------===//
//
// Threads split the points in row-major order. Within a row, a loop takes
// `unroll` vectors of `width` lanes at a time, as one wide vector whose parts
// LLVM interleaves, and a masked loop takes the rest.
//
//===----------------------------------------------------------------------===//

#include "../Loops.h"
#include "../Maps.h"
#include "Code.h"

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
      : builder(kernel.getLoc(), kernel),
        graph(StageGraph::ofMap(getMap(kernel))) {
    linalg::GenericOp op = getMap(kernel);
    bool isScalar =
        !isVectorizable(op) ||
        llvm::all_of(graph.sizes, [](int64_t size) { return size == 1; });
    width = isScalar ? 1 : schedule.getDecision("width");
    unroll = isScalar ? 1 : schedule.getDecision("unroll");
    grain = isThreadSafe(op) ? schedule.getDecision("grain") : unbounded;
  }

  void emit() {
    Nest nest(graph, graph.getOutputLoops(), /*assumeContiguous=*/true);
    NestValues dense(builder, nest);
    buildIf(builder, !Int(builder, dense.counts[0]).eq(0), [&] {
      buildIf(
          builder, Int(builder, dense.isValid),
          [&] { emitParallel(dense, /*isStrided=*/false); },
          [&] {
            Nest strided(graph, graph.getOutputLoops(),
                         /*assumeContiguous=*/false);
            emitParallel(NestValues(builder, strided), /*isStrided=*/true);
          });
    });
  }

private:
  void emitParallel(const NestValues &values, bool isStrided) {
    buildParallel(builder, Int(builder, values.counts[0]),
                  Int(builder, builder.getI64Type(), 1), grain,
                  /*needsStack=*/false, [&](Int begin, Int end) {
                    emitRange(values, begin, end, isStrided);
                  });
  }

  void emitRange(const NestValues &values, Int begin, Int end, bool isStrided) {
    if (values.sizes.size() == 1)
      return emitRow(values, {}, begin, end, isStrided);
    Value length = values.sizes.back();
    buildFor(builder, begin / length, end.ceilDiv(length), 1, [&](Int row) {
      Int start = row * length;
      emitRow(values, delinearize(row, ArrayRef(values.sizes).drop_back()),
              (begin - start).max(0), (end - start).min(length), isStrided);
    });
  }

  void emitRow(const NestValues &values, ArrayRef<Value> row, Int begin,
               Int end, bool isStrided) {
    auto emitTile = [&](Int column, unsigned lanes, Value numActive) {
      Point point(values,
                  {builder, lanes, numActive, /*isAligned=*/false,
                   /*testsStride=*/isStrided},
                  row.size());
      llvm::copy(row, point.coordinates.begin());
      point.coordinates.back() = column;
      point.store(graph.anchor);
    };
    if (unsigned step = width * unroll; step > 1 && !isStrided) {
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
  StageGraph graph;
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

//===- MapSketch.cpp - The sketch for maps on a CPU -----------------------===//
//
// Threads split the points in row-major order. Within a row, a loop takes
// `unroll` vectors of `width` lanes at a time, as one wide vector whose parts
// LLVM interleaves, and a masked loop takes the rest. Where rows are very
// short, as in an array of coordinates, vectors run down the columns instead.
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
/// A masked vector costs about as much as this many points taken lane by lane.
static constexpr unsigned maxShortRow = 4;
/// The fewest short rows that are worth turning, and the most in a band.
static constexpr int64_t minColumn = 16, bandRows = 256;

namespace {
class Emitter {
public:
  Emitter(KernelOp kernel, ScheduleAttr schedule, const Target &target)
      : builder(kernel.getLoc(), kernel),
        graph(StageGraph::ofMap(getMap(kernel))) {
    linalg::GenericOp op = getMap(kernel);
    bool isScalar =
        !isVectorizable(op) ||
        llvm::all_of(graph.sizes, [](int64_t size) { return size == 1; });
    width = isScalar ? 1 : schedule.getDecision("width");
    unroll = isScalar ? 1 : schedule.getDecision("unroll");
    stridedStep = getBodyCost(op, target) <= maxUnrolledCost ? width : 1;
    mayTurn = width > 1 && !op.getBody()
                                ->walk([](linalg::IndexOp) {
                                  return WalkResult::interrupt();
                                })
                                .wasInterrupted();
    grain = isThreadSafe(op) ? schedule.getDecision("grain") : unbounded;
  }

  void emit() {
    Nest nest(graph, graph.getOutputLoops(), /*assumeContiguous=*/true);
    Nest strided(graph, graph.getOutputLoops(), /*assumeContiguous=*/false);
    NestValues dense(builder, nest);
    buildIf(builder, !Int(builder, dense.counts[0]).eq(0), [&] {
      // Only the variant for any strides turns, and fewer of its loops merge.
      Int turns = hasShortRows(dense);
      if (!turns.isFalse())
        turns = turns & hasShortRows(NestValues(builder, strided));
      buildIf(
          builder, Int(builder, dense.isValid) & !turns,
          [&] { emitRows(dense, /*isStrided=*/false); },
          [&] { emitStrided(NestValues(builder, strided)); });
    });
  }

private:
  /// Whether vectors had better run down the columns.
  Int hasShortRows(const NestValues &values) {
    ArrayRef<Value> sizes = values.sizes;
    if (sizes.size() == 1 || !mayTurn)
      return Int::boolean(builder, false);
    return Int(builder, sizes.back()).le(std::min(maxShortRow, width - 1)) &
           !Int(builder, sizes.drop_back().back()).lt(minColumn);
  }

  void emitParallel(Int count, function_ref<void(Int, Int)> body) {
    buildParallel(builder, count, Int(builder, builder.getI64Type(), 1), grain,
                  /*needsStack=*/false, body);
  }

  /// Splits `count` points among the threads, in lines of `length`. `body` gets
  /// the number of a line and the part of it that is this thread's.
  void emitLines(Int count, Int length,
                 function_ref<void(Int line, Int begin, Int end)> body) {
    emitParallel(count, [&](Int begin, Int end) {
      Int firstLine = begin / length;
      buildFor(builder, firstLine, end.ceilDiv(length), 1, [&](Int line) {
        Int start = line * length;
        Int from = (begin - start).max(0);
        body(line, from, (end - start).min(length));
      });
    });
  }

  void emitRows(const NestValues &values, bool isStrided) {
    Int count(builder, values.counts[0]);
    if (values.sizes.size() == 1)
      return emitParallel(count, [&](Int begin, Int end) {
        emitRow(values, {}, begin, end, isStrided);
      });
    emitLines(count, Int(builder, values.sizes.back()),
              [&](Int row, Int begin, Int end) {
                emitRow(values,
                        delinearize(row, ArrayRef(values.sizes).drop_back()),
                        begin, end, isStrided);
              });
  }

  /// If rows are short, the last two loops change places, and the inner one is
  /// cut into bands that stay in the cache. One piece of code serves both ways.
  void emitStrided(NestValues values) {
    Int turns = hasShortRows(values);
    if (turns.isFalse())
      return emitRows(values, /*isStrided=*/true);
    auto choose = [&](Value turned, Value straight) {
      return builder.createOrFold<arith::SelectOp>(turns, turned, straight);
    };
    auto turn = [&](MutableArrayRef<Value> loops) {
      Value &outer = loops.drop_back().back(), &inner = loops.back();
      Value first = choose(inner, outer);
      inner = choose(outer, inner);
      outer = first;
    };
    turn(values.sizes);
    for (NestValues::Stream &stream : values.streams)
      turn(stream.strides);

    ArrayRef<Value> outerSizes = ArrayRef(values.sizes).drop_back();
    Int size(builder, values.sizes.back());
    Int length(builder, choose(size.min(bandRows), size));
    Int bands = size.ceilDiv(length), count = bands * length;
    for (Value outer : outerSizes)
      count = count * outer;
    emitLines(count, length, [&](Int line, Int begin, Int end) {
      // The row of the turned nest, and where its band starts.
      SmallVector<Value> place = buildBranch(
          builder, turns,
          [&] {
            SmallVector<Value> at =
                delinearize(line, {count, bands, outerSizes.back()});
            return SmallVector<Value>{Int(builder, at[0]) * outerSizes.back() +
                                          at[2],
                                      Int(builder, at[1]) * length};
          },
          [&] { return SmallVector<Value>{line, line * 0}; });
      begin = begin + place[1];
      end = (end + place[1]).min(size);
      emitRow(values, delinearize(Int(builder, place[0]), outerSizes),
              begin.min(end), end, /*isStrided=*/true);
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
    if (unsigned step = isStrided ? stridedStep : width * unroll; step > 1) {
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
  /// The lanes of the loop without masks for any strides. It is 1, for no such
  /// loop, if the body is so long that its accesses hardly count.
  unsigned stridedStep;
  bool mayTurn;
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
    Emitter(kernel, schedule, target).emit();
  }
};
} // namespace

void superopt::addCPUMapSketches(KernelOp kernel, const Target &target,
                                 SketchList &list) {
  if (getMap(kernel))
    list.push_back(std::make_unique<CPUMapSketch>(kernel, target));
}

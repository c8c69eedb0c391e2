//===- MapSketch.cpp - The sketch for maps on a GPU -----------------------===//
//
// The points, in row-major order, are cut into items: vectors of `width` points
// and then the single points that are left over. A block of `threads` threads
// takes `unroll` runs of `threads` consecutive items, so accesses coalesce.
//
//===----------------------------------------------------------------------===//

#include "../Loops.h"
#include "../Maps.h"
#include "../Point.h"
#include "../Sketches.h"
#include "Launch.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::superopt;

/// About the multiprocessors of a large GPU.
static constexpr int64_t multiprocessors = 128;
/// A dearer body hides a thread's start, and would take long to compile.
static constexpr double maxUnrolledCost = 64;

namespace {
struct Geometry {
  unsigned threads, width, unroll;
};
} // namespace

/// Whether vectors of `width` points stay within rows and are aligned.
static Int createAlignmentTest(ImplicitLocOpBuilder &builder,
                               const NestValues &nest, unsigned width) {
  Int misfit(builder, builder.getI64Type(), 0);
  if (nest.sizes.size() > 1)
    misfit = Int(builder, nest.sizes.back()) % width;
  for (auto [stream, source] : llvm::zip(nest.streams, nest.nest->streams)) {
    if (width == 1 || !isOneInteger(stream.strides.back()))
      continue;
    unsigned bytes = getStorageBytes(getElementTypeOrSelf(source.memref));
    unsigned alignment = std::min(width * bytes, Lanes::maxAlignment);
    misfit = misfit | (Int(builder, stream.address) % alignment);
    for (Value stride : ArrayRef(stream.strides).drop_back())
      misfit = misfit | (Int(builder, stride) % (alignment / bytes));
  }
  return misfit.eq(0);
}

/// Builds the work of one thread.
static void emitThread(ImplicitLocOpBuilder &builder, NestValues nest,
                       Geometry geometry) {
  auto [threads, width, unroll] = geometry;
  narrowIfStatic(builder, nest);
  Int count(builder, nest.counts[0]);
  Int vectors = count / width, leftOver = count % width;
  unsigned perBlock = threads * unroll;
  Type type = nest.counts[0].getType();
  Int blockStart = createBlockId(builder, type) * perBlock;
  Int first = blockStart + createThreadId(builder, type);

  auto getTile = [&](Int position, unsigned lanes) {
    Point tile(nest, {builder, lanes, Value(), /*isAligned=*/true},
               nest.sizes.size() - 1);
    return tile.moveTo(0, position);
  };
  const Stage &map = nest.nest->graph->stages.front();
  // All loads come first, so that they are in flight together.
  auto emitAll = [&] {
    std::vector<Point> tiles;
    for (unsigned run : llvm::seq(geometry.unroll)) {
      tiles.push_back(getTile((first + run * geometry.threads) * geometry.width,
                              geometry.width));
      for (auto [number, stream] : llvm::enumerate(nest.nest->streams))
        if (map.reads(stream.operand))
          tiles.back().load(number);
    }
    for (Point &tile : tiles)
      tile.store(0u);
  };
  // Where there are several loops, vectors divide the rows.
  bool hasTail = width > 1 && nest.sizes.size() == 1 && !leftOver.isFalse();
  auto emitTail = [&](Int item) {
    Int position = vectors * geometry.width + (item - vectors);
    buildIf(builder, position.lt(count),
            [&] { getTile(position, 1).store(0u); });
  };
  auto emitItem = [&](Int item) {
    auto emitVector = [&] {
      getTile(item * geometry.width, geometry.width).store(0u);
    };
    if (hasTail)
      buildIf(builder, item.lt(vectors), emitVector, [&] { emitTail(item); });
    else
      buildIf(builder, item.lt(vectors), emitVector);
  };

  if (!hasTail && (vectors % perBlock).isFalse())
    return emitAll();
  if (unroll == 1)
    return emitItem(first);
  buildIf(builder, (first + (perBlock - threads)).lt(vectors), emitAll, [&] {
    buildFor(builder, first, first + perBlock, geometry.threads, emitItem);
  });
}

static void launchMap(ImplicitLocOpBuilder &builder, const NestValues &nest,
                      Geometry geometry, StringRef name, SymbolTable &symbols) {
  Int count(builder, nest.counts[0]);
  Int blocks = (count / geometry.width + count % geometry.width)
                   .ceilDiv(geometry.threads * geometry.unroll);
  emitLaunch(builder, symbols, {name, blocks, geometry.threads},
             [&] { emitThread(builder, nest, geometry); });
}

/// Whether each input of a map of `count` points is repeated many times.
static bool isOuter(linalg::GenericOp op, int64_t count) {
  constexpr int64_t minRepeats = 256;
  auto isRepeated = [&](OpOperand &operand) {
    auto type = dyn_cast<ShapedType>(operand.get().getType());
    return !type || !op.payloadUsesValueFromOperand(&operand) ||
           (type.hasStaticShape() &&
            type.getNumElements() <= count / minRepeats);
  };
  return op.getNumLoops() > 1 && llvm::all_of(op->getOpOperands(), isRepeated);
}

namespace {
class GPUMapSketch : public Sketch {
public:
  using Sketch::Sketch;

private:
  std::string getName() const override { return "map"; }

  SmallVector<ScheduleStep> getSteps() const override {
    return {{std::nullopt,
             "give the points to threads in row-major order",
             {{"threads", {64, 128, 256, 512, 1024}, /*anyUpTo=*/1024}}},
            {ScheduleRule::Vectorize,
             "take several points in an access",
             {Decision::powersOfTwo("width", 1, 16)},
             /*isOptional=*/true},
            {ScheduleRule::Unroll,
             "give a thread several accesses",
             {{"unroll", {1, 2, 4, 8}, /*anyUpTo=*/16}},
             /*isOptional=*/true}};
  }

  void choose(Choice &choice) const override {
    linalg::GenericOp op = getMap(kernel);
    unsigned bytes = 1;
    for (OpOperand &operand : op->getOpOperands())
      if (op.getRank(&operand) > 0 || op.isDpsInit(&operand))
        bytes = std::max(bytes,
                         getStorageBytes(getElementTypeOrSelf(operand.get())));
    int64_t threads = 256, width = target.getVectorBits() / 8 / bytes;
    int64_t unroll = 1;

    // A small map takes as long as one thread does, so spread it out.
    auto type = cast<ShapedType>(op.getOutputs()[0].getType());
    if (type.hasStaticShape()) {
      int64_t count = type.getNumElements();
      if (count < 4 * multiprocessors * threads * width)
        threads = 128;
      while (width > 1 && count < multiprocessors * threads * width)
        width /= 2;
      // With no large input to wait for, a thread's start is much of its work.
      if (count >= 32 * multiprocessors * threads * width &&
          isOuter(op, count) && getBodyCost(op, target) <= maxUnrolledCost)
        unroll = 8;
    }
    choice.make("threads", threads);
    choice.make("width", width);
    choice.make("unroll", unroll);
  }

  Resources getResources(ScheduleAttr schedule) const override {
    return {.threads = schedule.getDecision("threads")};
  }

  double estimate(ScheduleAttr) const override {
    return estimateMap(getMap(kernel), target);
  }

  void emit(ScheduleAttr schedule, SymbolTable &symbols) const override {
    Geometry geometry{unsigned(schedule.getDecision("threads")),
                      unsigned(schedule.getDecision("width")),
                      unsigned(schedule.getDecision("unroll"))};
    ImplicitLocOpBuilder builder(kernel.getLoc(), kernel);
    StageGraph graph = StageGraph::ofMap(getMap(kernel));
    Nest nest(graph, graph.getOutputLoops(), /*assumeContiguous=*/true);
    NestValues dense(builder, nest, globalAddressSpace);
    Int isAligned = createAlignmentTest(builder, dense, geometry.width);
    while (isAligned.isFalse())
      isAligned = createAlignmentTest(builder, dense, geometry.width /= 2);

    auto emitDense = [&] {
      launchMap(builder, dense, geometry, "map", symbols);
    };
    auto emitStrided = [&] {
      Nest strided(graph, graph.getOutputLoops(), /*assumeContiguous=*/false);
      launchMap(builder, NestValues(builder, strided, globalAddressSpace),
                {geometry.threads, /*width=*/1, /*unroll=*/1}, "map_strided",
                symbols);
    };
    buildIf(builder, !Int(builder, dense.counts[0]).eq(0), [&] {
      buildIf(builder, isAligned & dense.isValid, emitDense, emitStrided);
    });
  }
};
} // namespace

void superopt::addGPUMapSketches(KernelOp kernel, const Target &target,
                                 SketchList &list) {
  if (getMap(kernel))
    list.push_back(std::make_unique<GPUMapSketch>(kernel, target));
}

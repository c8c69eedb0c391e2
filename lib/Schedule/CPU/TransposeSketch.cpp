//===- TransposeSketch.cpp - The sketch for transposing maps on a CPU -----===//
//
// Some inputs are contiguous along another loop than the output. A task is a
// square block of the two loops. It transposes those inputs into the stack,
// a few registers at a time, and then runs the map along the output's rows.
//
//===----------------------------------------------------------------------===//

#include "../Loops.h"
#include "../Maps.h"
#include "Code.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::cpu;

static constexpr unsigned maxWidth = 16;

namespace {
class TransposeSketch : public Sketch {
public:
  TransposeSketch(KernelOp kernel, const Target &target, StageGraph found)
      : Sketch(kernel, target), graph(std::move(found)),
        op(graph.stages[graph.anchor].op),
        nest(graph, graph.getOutputLoops(), /*assumeContiguous=*/true),
        columnLoop(nest.getInnermost(0)) {
    for (unsigned loop : llvm::seq(columnLoop)) {
      auto streams = llvm::filter_to_vector(
          llvm::seq<unsigned>(nest.streams.size()), [&](unsigned number) {
            const Nest::Stream &stream = nest.streams[number];
            return stream.twin == number && stream.strides[loop] == 1 &&
                   stream.strides[columnLoop] != 0 &&
                   stream.strides[columnLoop] != 1 &&
                   graph.stages[graph.anchor].reads(stream.operand);
          });
      if (streams.size() > transposed.size())
        std::tie(rowLoop, transposed) = std::pair(loop, streams);
    }
  }

  bool fits() const { return !transposed.empty(); }

private:
  Type getElement(unsigned stream) const {
    return getElementTypeOrSelf(nest.streams[stream].memref);
  }

  std::string getName() const override { return "transpose"; }

  SmallVector<ScheduleStep> getSteps() const override {
    return {{ScheduleRule::Tile,
             "transpose square blocks of the inputs in the cache",
             {Decision::powersOfTwo("block", maxWidth, 256)}},
            {ScheduleRule::Vectorize,
             "take squares of vectors",
             {Decision::powersOfTwo("width", 1, maxWidth)},
             /*isOptional=*/true},
            getThreadStep("split the blocks among threads")};
  }

  void choose(Choice &choice) const override {
    int64_t side =
        std::min(nest.sizes[rowLoop].guess(), nest.sizes[columnLoop].guess());
    int64_t width = choice.make(
        "width", std::min<int64_t>({getRegisterLanes(op, target), maxWidth,
                                    int64_t(llvm::bit_ceil<uint64_t>(side))}));
    choice.make("block", 64);
    choice.make("grain", chooseGrain(getBodyCost(op, target) +
                                         2 * accessCost * op->getNumOperands(),
                                     width));
  }

  std::string findConflict(ScheduleAttr schedule) const override {
    int64_t block = schedule.getDecision("block"), bytes = 0;
    for (unsigned stream : transposed)
      bytes += block * block * getStorageBytes(getElement(stream));
    if (bytes > maxStackBytes)
      return "the blocks take more than " + std::to_string(maxStackBytes) +
             " bytes of stack";
    return {};
  }

  /// It saves the map's gathers, unless the blocks are mostly idle lanes.
  double estimate(ScheduleAttr) const override {
    bool isThin = nest.sizes[rowLoop].guess() < 4;
    return estimateMap(op, target) * (isThin ? 2 : 0.5);
  }

  void emitBlock(ImplicitLocOpBuilder &builder, const NestValues &values,
                 ArrayRef<Value> corner, ArrayRef<Scratch> buffers,
                 int64_t block, unsigned width) const {
    auto getLength = [&](unsigned loop) {
      return (Int(builder, values.sizes[loop]) - corner[loop]).min(block);
    };
    auto getPoint = [&](Int row, Int column, const Lanes &lanes,
                        unsigned loop) {
      Point point(values, lanes, loop);
      point.coordinates.assign(corner);
      point.coordinates[rowLoop] = row + corner[rowLoop];
      point.coordinates[columnLoop] = column + corner[columnLoop];
      return point;
    };
    Int rows = getLength(rowLoop), columns = getLength(columnLoop);
    for (size_t number : llvm::seq(transposed.size()))
      buildTransposition(
          builder, rows, columns, width,
          mayLeaveRest(nest.sizes[rowLoop], width),
          [&](Int row, Int column, const Lanes &lanes) {
            return getPoint(row, column, lanes, rowLoop)
                .load(transposed[number]);
          },
          [&](Int row, Int column, Value vector) {
            buffers[number].store(builder, row * block + column, vector);
          });
    buildFor(builder, rows * 0, rows, 1, [&](Int row) {
      buildVectorLoop(
          builder, row * 0, columns, width,
          mayLeaveRest(nest.sizes[columnLoop], width),
          [&](Int column, const Lanes &lanes) {
            Point point = getPoint(row, column, lanes, columnLoop);
            for (auto [stream, buffer] : llvm::zip(transposed, buffers))
              point.setLoaded(
                  stream, buffer.load(builder, row * block + column, width));
            point.store(graph.anchor);
          });
    });
  }

  void emitBlocks(ImplicitLocOpBuilder &builder, const NestValues &values,
                  ScheduleAttr schedule) const {
    int64_t block = schedule.getDecision("block");
    auto getExtent = [&](unsigned loop) {
      return loop == rowLoop || loop == columnLoop ? block : 1;
    };
    Int tasks(builder, builder.getI64Type(), 1), weight = tasks;
    SmallVector<Value> counts;
    for (auto [loop, size] : llvm::enumerate(values.sizes)) {
      counts.push_back(Int(builder, size).ceilDiv(getExtent(loop)));
      tasks = tasks * counts.back();
      weight = weight * Int(builder, size).min(getExtent(loop));
    }
    auto emitTasks = [&](Int begin, Int end) {
      auto buffers = llvm::map_to_vector(transposed, [&](unsigned stream) {
        return allocateStack(builder, getElement(stream), block * block);
      });
      buildFor(builder, begin, end, 1, [&](Int task) {
        SmallVector<Value> corner = delinearize(task, counts);
        for (auto [loop, position] : llvm::enumerate(corner))
          position = Int(builder, position) * getExtent(loop);
        emitBlock(builder, values, corner, buffers, block,
                  schedule.getDecision("width"));
      });
    };
    buildParallel(builder, tasks, weight, schedule.getDecision("grain"),
                  /*needsStack=*/true, emitTasks);
  }

  void emit(ScheduleAttr schedule, SymbolTable &) const override {
    ImplicitLocOpBuilder builder(kernel.getLoc(), kernel);
    NestValues dense(builder, nest);
    buildIf(
        builder, Int(builder, dense.isValid),
        [&] { emitBlocks(builder, dense, schedule); },
        [&] {
          cast<KernelOp>(builder.clone(*kernel))
              .setScheduleAttr(
                  Choice().getSchedule(kernel.getContext(), "map"));
        });
  }

  StageGraph graph;
  mutable linalg::GenericOp op;
  Nest nest;
  /// The outputs are contiguous along the first, `transposed` along the second.
  unsigned columnLoop, rowLoop = 0;
  SmallVector<unsigned> transposed;
};
} // namespace

void superopt::addCPUTransposeSketches(KernelOp kernel, const Target &target,
                                       SketchList &list) {
  linalg::GenericOp op = getMap(kernel);
  if (!op || op.getNumLoops() < 2 || !isVectorizable(op))
    return;
  std::optional<StageGraph> graph = StageGraph::build(kernel, op);
  if (!graph)
    return;
  if (auto sketch =
          std::make_unique<TransposeSketch>(kernel, target, std::move(*graph));
      sketch->fits())
    list.push_back(std::move(sketch));
}

//===- TransposeSketch.cpp - Transposing maps on a GPU --------------------===//
//
// The output is contiguous along one loop, and an input along another. A block
// reads a tile of the two loops in the input's order into shared memory, and
// computes it in the output's order. So all accesses to memory coalesce.
//
//===----------------------------------------------------------------------===//

#include "../Loops.h"
#include "../Maps.h"
#include "../Point.h"
#include "../Sketches.h"
#include "Launch.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::superopt;

static constexpr int64_t bankBytes = 4;
/// Beyond this, a thread's accesses are too many to keep in flight.
static constexpr int64_t maxElementsPerThread = 64;

namespace {
/// One direction of a tile.
struct TileSide {
  unsigned loop;
  /// The points of the tile along it, and those in an access.
  int64_t length, width;
};

class TransposeSketch : public Sketch {
public:
  TransposeSketch(KernelOp kernel, const Target &target, StageGraph stages,
                  const SmallVector<unsigned> &loops)
      : Sketch(kernel, target), graph(std::move(stages)),
        nest(graph, {loops}, /*assumeContiguous=*/true),
        written(nest.getInnermost(0)) {
    for (auto [number, stream] : llvm::enumerate(nest.streams)) {
      const auto *unit = llvm::find(stream.strides, 1);
      if (stream.operand >= graph.stages[0].op.getNumDpsInputs() ||
          stream.twin != number || unit == stream.strides.end() ||
          stream.strides[written] == 0 || stream.strides[written] == 1)
        continue;
      if (staged.empty())
        read = unit - stream.strides.begin();
      if (stream.strides[read] == 1)
        staged.push_back(number);
    }
  }

  bool transposes() const { return !staged.empty(); }

private:
  std::string getName() const override { return "transpose"; }

  SmallVector<ScheduleStep> getSteps() const override {
    return {{ScheduleRule::Tile,
             "give a block a tile of the input's and the output's inner loop",
             {Decision::powersOfTwo("input_tile", 2, 256),
              Decision::powersOfTwo("output_tile", 2, 256),
              Decision::powersOfTwo("threads", 32, 1024)}},
            {ScheduleRule::Cache, "turn the tile in shared memory"},
            {ScheduleRule::Vectorize,
             "take several points in an access",
             {Decision::powersOfTwo("width", 1, 16)},
             /*isOptional=*/true}};
  }

  Type getElement(unsigned stream) const {
    return getElementTypeOrSelf(nest.streams[stream].memref);
  }

  void choose(Choice &choice) const override {
    int64_t bytes = getStorageBytes(getElement(staged[0]));
    int64_t area = bytes > 4 || staged.size() > 2 ? 1024 : 4096;
    if (nest.getCount(0).guess() < 2 * Throughput::get(target).units * area)
      area = 1024;
    auto fit = [&](unsigned loop, int64_t most) {
      int64_t size = llvm::PowerOf2Ceil(nest.sizes[loop].guess());
      return std::clamp<int64_t>(std::min(size, most), 2, 256);
    };
    int64_t side = area == 1024 ? 32 : 64;
    int64_t input =
        choice.make("input_tile", fit(read, area / fit(written, side)));
    int64_t output = choice.make("output_tile", fit(written, area / input));
    int64_t width = choice.make("width", Lanes::maxAlignment / bytes);
    choice.make("threads", std::clamp<int64_t>(input * output /
                                                   std::max<int64_t>(width, 4),
                                               warpSize, 256));
  }

  std::string findConflict(ScheduleAttr schedule) const override {
    int64_t area = schedule.getDecision("input_tile") *
                   schedule.getDecision("output_tile");
    if (area > maxElementsPerThread * schedule.getDecision("threads"))
      return "a thread would have more than 64 points";
    return {};
  }

  /// A line of the tile is a bank longer than it needs, so that a column of it
  /// lies in different banks.
  int64_t getPitch(unsigned stream, int64_t length) const {
    return length +
           llvm::divideCeil(bankBytes, getStorageBytes(getElement(stream)));
  }

  int64_t getTileBytes(unsigned stream, int64_t input, int64_t output) const {
    return llvm::alignTo(input * getPitch(stream, output) *
                             getStorageBytes(getElement(stream)),
                         Lanes::maxAlignment);
  }

  Resources getResources(ScheduleAttr schedule) const override {
    Resources needs{.threads = schedule.getDecision("threads")};
    for (unsigned stream : staged)
      needs.sharedBytes +=
          getTileBytes(stream, schedule.getDecision("input_tile"),
                       schedule.getDecision("output_tile"));
    return needs;
  }

  /// The sketch `map` is priced as if its accesses coalesced, which these do.
  double estimate(ScheduleAttr) const override {
    return 0.99 * estimateMap(graph.stages[0].op, target);
  }

  /// Whether the vectors along a side stay within the loop and are aligned.
  Int createFitTest(ImplicitLocOpBuilder &builder, const NestValues &values,
                    TileSide side) const {
    Int misfit = Int(builder, values.sizes[side.loop]) % side.width;
    for (auto [number, stream] : llvm::enumerate(values.streams)) {
      if (side.width == 1 || !isOneInteger(stream.strides[side.loop]))
        continue;
      int64_t bytes = getStorageBytes(getElement(number));
      int64_t alignment =
          std::min<int64_t>(side.width * bytes, Lanes::maxAlignment);
      misfit = misfit | (Int(builder, stream.address) % alignment);
      for (auto [loop, stride] : llvm::enumerate(stream.strides))
        if (loop != side.loop)
          misfit = misfit | (Int(builder, stride) % (alignment / bytes));
    }
    return misfit.eq(0);
  }

  SmallVector<Value> countTiles(ImplicitLocOpBuilder &builder,
                                const NestValues &values, TileSide input,
                                TileSide output) const {
    SmallVector<Value> counts = values.sizes;
    for (TileSide side : {input, output})
      counts[side.loop] = Int(builder, counts[side.loop]).ceilDiv(side.length);
    return counts;
  }

  /// A vector of the tile that a thread takes.
  struct Piece {
    Point point;
    /// Its place in the tile, along the vector and across it.
    Int along, across;
    /// If not, the point is another, which is in range.
    Int isActive;
  };

  std::vector<Piece> getPieces(ImplicitLocOpBuilder &builder,
                               const NestValues &values, ArrayRef<Value> tile,
                               TileSide along, TileSide across,
                               int64_t threads) const {
    Int thread = createThreadId(builder, tile[0].getType());
    int64_t perLine = along.length / along.width;
    int64_t count = perLine * across.length;
    std::vector<Piece> pieces;
    for (int64_t first = 0; first < count; first += threads) {
      Int number = count < threads ? thread % count : thread + first;
      Piece piece{
          Point(values, {builder, unsigned(along.width), {}, true}, along.loop),
          number % perLine * along.width, number / perLine,
          count < threads ? thread.lt(count) : Int::boolean(builder, true)};
      llvm::copy(tile, piece.point.coordinates.begin());
      auto place = [&](TileSide side, Int offset, int64_t lanes) {
        Int size(builder, values.sizes[side.loop]);
        Int coordinate = Int(builder, tile[side.loop]) * side.length + offset;
        if (!(size % side.length).isFalse()) {
          piece.isActive = piece.isActive & coordinate.lt(size);
          coordinate = coordinate.min(size - lanes);
        }
        piece.point.coordinates[side.loop] = coordinate;
      };
      place(along, piece.along, along.width);
      place(across, piece.across, 1);
      pieces.push_back(piece);
    }
    return pieces;
  }

  void emitThread(ImplicitLocOpBuilder &builder, const NestValues &values,
                  TileSide input, TileSide output, int64_t threads) const {
    SmallVector<Value> tile =
        delinearize(createBlockId(builder, values.sizes[0].getType()),
                    countTiles(builder, values, input, output));
    std::vector<Piece> reads =
        getPieces(builder, values, tile, input, output, threads);
    std::vector<Piece> writes =
        getPieces(builder, values, tile, output, input, threads);
    for (unsigned stream : staged)
      for (Piece &piece : reads)
        piece.point.load(stream);

    Lanes scalar{builder};
    Value memory = getDynamicShared(builder);
    DenseMap<unsigned, Value> tiles;
    auto getCell = [&](unsigned stream, Int line, Int column) {
      return advance(builder, tiles.at(stream), getElement(stream),
                     line * getPitch(stream, output.length) + column);
    };
    Int one(builder, builder.getI32Type(), 1);
    for (unsigned stream : staged) {
      tiles[stream] = memory;
      memory = advance(builder, memory, builder.getI8Type(),
                       one * getTileBytes(stream, input.length, output.length));
      for (Piece &piece : reads)
        buildIf(builder, piece.isActive, [&] {
          Value loaded = piece.point.load(stream);
          for (int64_t lane : llvm::seq(input.width))
            scalar.store(input.width == 1
                             ? loaded
                             : vector::ExtractOp::create(builder, loaded, lane),
                         getCell(stream, piece.along + lane, piece.across),
                         one);
        });
    }
    createBarrier(builder);
    for (Piece &piece : writes)
      buildIf(builder, piece.isActive, [&] {
        for (unsigned stream : staged) {
          SmallVector<Value> lanes;
          for (int64_t lane : llvm::seq(output.width))
            lanes.push_back(scalar.load(
                getElement(stream),
                getCell(stream, piece.across, piece.along + lane), one));
          piece.point.setLoaded(
              stream,
              lanes.size() == 1
                  ? lanes[0]
                  : vector::FromElementsOp::create(
                        builder, piece.point.lanes.widen(getElement(stream)),
                        lanes));
        }
        piece.point.store({0});
      });
  }

  void emit(ScheduleAttr schedule, SymbolTable &symbols) const override {
    ImplicitLocOpBuilder builder(kernel.getLoc(), kernel);
    NestValues values(builder, nest, globalAddressSpace);
    Int fits(builder, values.isValid);
    auto getSide = [&](unsigned loop, int64_t length) {
      TileSide side{loop, length,
                    std::min(schedule.getDecision("width"), length)};
      Int test = createFitTest(builder, values, side);
      while (test.isFalse() ||
             nest.sizes[loop].getConstant().value_or(0) % side.width) {
        side.width /= 2;
        test = createFitTest(builder, values, side);
      }
      fits = fits & test;
      return side;
    };
    TileSide input = getSide(read, schedule.getDecision("input_tile"));
    TileSide output = getSide(written, schedule.getDecision("output_tile"));
    Resources needs = getResources(schedule);
    auto launch = [&](TileSide input, TileSide output) {
      Int blocks(builder, builder.getI64Type(), 1);
      for (Value count : countTiles(builder, values, input, output))
        blocks = blocks * count;
      NestValues narrow = values;
      narrowIfStatic(builder, narrow);
      emitLaunch(builder, symbols,
                 {"transpose", blocks, needs.threads, needs.sharedBytes}, [&] {
                   emitThread(builder, narrow, input, output, needs.threads);
                 });
    };
    auto launchScalars = [&] {
      launch({read, input.length, 1}, {written, output.length, 1});
    };
    auto launchMap = [&] {
      Choice choice;
      choice.make("width", 1);
      cast<KernelOp>(builder.clone(*kernel))
          .setScheduleAttr(choice.getSchedule(builder.getContext(), "map"));
    };
    // Dynamic sizes are often odd, which is no reason to give up the tiles.
    bool isStatic = nest.getCount(0).getConstant().has_value();
    Int keepsTiles =
        isStatic ? Int::boolean(builder, false) : Int(builder, values.isValid);
    buildIf(builder, !Int(builder, values.counts[0]).eq(0), [&] {
      buildIf(
          builder, fits, [&] { launch(input, output); },
          [&] { buildIf(builder, keepsTiles, launchScalars, launchMap); });
    });
  }

  StageGraph graph;
  Nest nest;
  /// The loops along which the output and the staged inputs are contiguous.
  unsigned written, read = 0;
  /// The streams that go through shared memory.
  SmallVector<unsigned> staged;
};
} // namespace

void superopt::addGPUTransposeSketches(KernelOp kernel, const Target &target,
                                       SketchList &list) {
  linalg::GenericOp op = getMap(kernel);
  std::optional<StageGraph> graph =
      op ? StageGraph::build(kernel, op) : std::nullopt;
  if (!graph)
    return;
  SmallVector<unsigned> loops;
  for (std::optional<unsigned> loop :
       graph->stages[0].getSubscripts(op.getNumDpsInputs()))
    if (loop)
      loops.push_back(*loop);
  auto sketch = std::make_unique<TransposeSketch>(kernel, target,
                                                  std::move(*graph), loops);
  if (sketch->transposes())
    list.push_back(std::move(sketch));
}

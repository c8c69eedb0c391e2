//===- MapGPU.cpp - The sketch for maps on a GPU --------------------------===//
//
// The points, in row-major order, are cut into items: vectors of `width` points
// and then the single points that are left over. A block of `threads` threads
// takes `unroll` runs of `threads` consecutive items, so accesses coalesce.
//
//===----------------------------------------------------------------------===//

#include "Launch.h"
#include "MapTile.h"
#include "Maps.h"
#include "Sketches.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::superopt;

/// About the multiprocessors of a large GPU.
static constexpr int64_t multiprocessors = 128;

namespace {
struct Geometry {
  unsigned threads, width, unroll;
};
} // namespace

static unsigned getElementBytes(const Stream &stream) {
  return getStorageBytes(getElementTypeOrSelf(stream.operand->get()));
}

/// Whether vectors of `width` points stay within rows and are aligned.
static Int createAlignmentTest(ImplicitLocOpBuilder &builder,
                               const MapNest &nest, unsigned width) {
  Int misfit(builder, builder.getI64Type(), 0);
  if (nest.sizes.size() > 1)
    misfit = Int(builder, nest.sizes.back()) % width;
  for (const Stream &stream : nest.streams) {
    if (width == 1 || !isOneInteger(stream.strides.back()))
      continue;
    unsigned bytes = getElementBytes(stream);
    unsigned alignment = std::min(width * bytes, MapTile::maxAlignment);
    misfit = misfit | (Int(builder, stream.address) % alignment);
    for (Value stride : ArrayRef(stream.strides).drop_back())
      misfit = misfit | (Int(builder, stride) % (alignment / bytes));
  }
  return misfit.eq(0);
}

/// Whether every position and offset is known to fit in 32 bits.
static bool fits32Bits(const MapNest &nest, int64_t pointsPerBlock) {
  std::optional<int64_t> count = getConstantIntValue(nest.count);
  if (!count || !llvm::isInt<32>(*count + pointsPerBlock))
    return false;
  for (const Stream &stream : nest.streams) {
    int64_t reach = 0;
    for (auto [size, stride] : llvm::zip(nest.sizes, stream.strides)) {
      std::optional<int64_t> step = getConstantIntValue(stride);
      if (!step || !llvm::isInt<32>(*step))
        return false;
      reach += std::abs(*step) * *getConstantIntValue(size);
    }
    if (!llvm::isInt<32>(reach))
      return false;
  }
  return true;
}

/// Builds the work of one thread.
static void emitThread(ImplicitLocOpBuilder &builder, MapNest nest,
                       Geometry geometry) {
  auto [threads, width, unroll] = geometry;
  if (fits32Bits(nest, int64_t(threads) * width * unroll)) {
    auto narrow = [&](Value &value) {
      value = Int(builder, builder.getI32Type(), *getConstantIntValue(value));
    };
    narrow(nest.count);
    llvm::for_each(nest.sizes, narrow);
    for (Stream &stream : nest.streams)
      llvm::for_each(stream.strides, narrow);
  }
  Int count(builder, nest.count);
  Int vectors = count / width, leftOver = count % width;
  unsigned perBlock = threads * unroll;
  Type type = nest.count.getType();
  Int blockStart = createBlockId(builder, type) * perBlock;
  Int first = blockStart + createThreadId(builder, type);

  auto getTile = [&](Int position, unsigned lanes) {
    return MapTile{builder, nest,    delinearize(position, nest.sizes),
                   lanes,   Value(), /*isAligned=*/true};
  };
  // All loads come first, so that they are in flight together.
  auto emitAll = [&] {
    SmallVector<std::pair<MapTile, SmallVector<Value>>> tiles;
    for (unsigned run : llvm::seq(geometry.unroll)) {
      MapTile tile = getTile((first + run * geometry.threads) * geometry.width,
                             geometry.width);
      tiles.emplace_back(tile, tile.load());
    }
    for (auto &[tile, operands] : tiles)
      tile.store(tile.compute(operands));
  };
  // Where there are several loops, vectors divide the rows.
  bool hasTail = width > 1 && nest.sizes.size() == 1 && !leftOver.isFalse();
  auto emitTail = [&](Int item) {
    Int position = vectors * geometry.width + (item - vectors);
    buildIf(builder, position.lt(count), [&] { getTile(position, 1).emit(); });
  };
  auto emitItem = [&](Int item) {
    auto emitVector = [&] {
      getTile(item * geometry.width, geometry.width).emit();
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

static void launchMap(ImplicitLocOpBuilder &builder, const MapNest &nest,
                      Geometry geometry, StringRef name, SymbolTable &symbols) {
  Int count(builder, nest.count);
  Int blocks = (count / geometry.width + count % geometry.width)
                   .ceilDiv(geometry.threads * geometry.unroll);
  emitLaunch(builder, symbols, {name, blocks, geometry.threads},
             [&] { emitThread(builder, nest, geometry); });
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

    // A small map takes as long as one thread does, so spread it out.
    auto type = cast<ShapedType>(op.getOutputs()[0].getType());
    if (type.hasStaticShape()) {
      int64_t count = type.getNumElements();
      if (count < 4 * multiprocessors * threads * width)
        threads = 128;
      while (width > 1 && count < multiprocessors * threads * width)
        width /= 2;
    }
    choice.make("threads", threads);
    choice.make("width", width);
    choice.make("unroll", 1);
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
    linalg::GenericOp op = getMap(kernel);
    MapNest dense =
        buildNest(builder, op, /*assumeContiguous=*/true, globalAddressSpace);
    Int isAligned = createAlignmentTest(builder, dense, geometry.width);
    while (isAligned.isFalse())
      isAligned = createAlignmentTest(builder, dense, geometry.width /= 2);

    auto emitDense = [&] {
      launchMap(builder, dense, geometry, "map", symbols);
    };
    auto emitStrided = [&] {
      launchMap(builder,
                buildNest(builder, op, /*assumeContiguous=*/false,
                          globalAddressSpace),
                {geometry.threads, /*width=*/1, /*unroll=*/1}, "map_strided",
                symbols);
    };
    buildIf(builder, !Int(builder, dense.count).eq(0), [&] {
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

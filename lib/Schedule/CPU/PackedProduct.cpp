//===- PackedProduct.cpp - The code of a matrix product on a CPU ----------===//
//
// A task is a block of the output, and shares nothing with the others:
//
//   for each block of k
//     pack the right factor's block into panels, for the second cache
//     for each strip of `rows` rows
//       pack the left factor's strip, for the first cache
//       for each panel: add a tile, computed in registers, to the block's sums
//       after the last block of k: run the epilogue on the strip, and store it
//
// Packing runs the prologue and the casts, so the innermost loop sees only
// whole tiles of the accumulator's type.
//
//===----------------------------------------------------------------------===//

#include "PackedProduct.h"
#include "../Loops.h"
#include "../Maps.h"
#include "Code.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::cpu;
using Side = Contraction::Side;
using Values = SmallVector<Value>;

/// After this many blocks of k, the sums so far are set aside, for accuracy.
static constexpr int64_t blocksInRound = 4096;
static constexpr int64_t maxPackedLanes = 16;
static constexpr int64_t runsAhead = 8;

ProductBlocking::ProductBlocking(ScheduleAttr schedule, Type accumulator,
                                 unsigned lanes)
    : rows(schedule.getDecision("rows")),
      vectors(schedule.getDecision("vectors")), lanes(lanes),
      m(llvm::alignTo(schedule.getDecision("block_m"), 2 * rows)),
      n(llvm::alignTo(schedule.getDecision("block_n"), getColumns())),
      k(llvm::alignTo(schedule.getDecision("block_k"), maxPackedLanes)),
      grain(schedule.getDecision("grain")),
      padding(cacheLineBytes / getStorageBytes(accumulator)) {}

int64_t ProductBlocking::getLhsElements() const {
  return int64_t(llvm::PowerOf2Ceil(rows)) * (k + padding);
}

int64_t ProductBlocking::getRhsElements() const {
  return n / getColumns() * (k * getColumns() + padding);
}

namespace {
/// A loop in blocks of about equal length.
struct Blocks {
  Blocks(Int size, Int greatest, int64_t multiple)
      : size(size), length(size.max(1)
                               .ceilDiv(size.ceilDiv(greatest).max(1))
                               .ceilDiv(multiple) *
                           multiple),
        count(size.ceilDiv(length)) {}

  /// The start and the length of one.
  struct Span {
    Int first, length;
  };
  Span operator[](Int number) const {
    Int first = number * length;
    return {first, count.le(1).isTrue() ? size : (size - first).min(length)};
  }

  Int size, length, count;
};
using Span = Blocks::Span;

class ProductEmitter {
public:
  ProductEmitter(ImplicitLocOpBuilder &builder, const Contraction &contraction,
                 const NestValues &values, const ProductBlocking &blocking,
                 bool hasFma)
      : builder(builder), contraction(contraction), values(values),
        nest(*values.nest), blocking(blocking), hasFma(hasFma),
        type(contraction.getAccumulatorType()),
        packedLanes(std::min(blocking.lanes, maxPackedLanes)),
        mLoop(nest.getInnermost(Contraction::M)),
        nLoop(nest.getInnermost(Contraction::N)),
        kLoop(nest.getInnermost(Contraction::K)),
        kBlocks(getCount(Contraction::K).min(values.sizes[kLoop]),
                constant(blocking.k), packedLanes),
        numSteps((kBlocks.count * countOuter(Contraction::K)).max(1)),
        // The sums that are set aside take half of the buffer.
        mBlocks(getCount(Contraction::M),
                constant(blocking.m) /
                    (((numSteps - 1) / blocksInRound).min(1) + 1),
                blocking.rows),
        nBlocks(Int(builder, values.sizes[nLoop]), constant(blocking.n),
                blocking.getColumns()),
        packsAlongM(nest.getLoops(Contraction::M).size() == 1 &&
                    countGathers(Contraction::Lhs, mLoop) <
                        countGathers(Contraction::Lhs, kLoop)) {}

  void emit() {
    Int tasks = getCount(Contraction::Batch) * countOuter(Contraction::N) *
                nBlocks.count * mBlocks.count;
    Int weight =
        mBlocks.length * nBlocks.length * getCount(Contraction::K).max(1);
    buildParallel(
        builder, tasks, weight, blocking.grain, /*needsStack=*/true,
        [&](Int begin, Int end) {
          lhs = allocateStack(builder, type, blocking.getLhsElements());
          rhs = allocateStack(builder, type, blocking.getRhsElements());
          sums = allocateStack(builder, type, blocking.getSumElements());
          buildFor(builder, begin, end, 1, [&](Int task) { emitTask(task); });
        });
  }

private:
  Int constant(int64_t value) const {
    return {builder, builder.getI64Type(), value};
  }
  Int getCount(unsigned group) const { return {builder, values.counts[group]}; }

  /// The points of a group's loops without the innermost.
  Int countOuter(unsigned group) const {
    Int count = constant(1);
    for (Value size : values.getSizes(group).drop_back())
      count = count * size;
    return count;
  }

  /// Sets the coordinates of those loops from their row-major `position`, and
  /// returns what is left of that.
  Int setOuter(unsigned group, Int position) {
    for (unsigned loop :
         llvm::drop_begin(llvm::reverse(nest.getLoops(group)))) {
      Int size = Int(builder, values.sizes[loop]).max(1);
      origin[loop] = position % size;
      position = position / size;
    }
    return position;
  }

  /// The streams that a factor loads.
  SmallVector<unsigned> getStreams(Side side) const {
    const StageGraph &graph = contraction.graph;
    std::optional<StageResult> source =
        contraction.getProduct().sources[contraction.getOperand(side)];
    if (!source)
      return {*contraction.findStream(nest, side)};
    SmallVector<unsigned> slice = graph.getSlice(source->stage);
    return llvm::filter_to_vector(
        llvm::seq<unsigned>(nest.streams.size()), [&](unsigned stream) {
          return llvm::is_contained(slice, nest.streams[stream].stage);
        });
  }

  /// Those that are neither contiguous nor constant along `loop`.
  unsigned countGathers(Side side, unsigned loop) const {
    return llvm::count_if(getStreams(side), [&](unsigned stream) {
      const Extent &stride = nest.streams[stream].strides[loop];
      return stride != 0 && stride != 1;
    });
  }

  /// Asks for what the factor loads `distance` further along `loop`. The runs
  /// that packing reads are too short for the machine to see them coming.
  void prefetch(Side side, Point point, unsigned loop, int64_t distance) const {
    point.coordinates[loop] = constant(distance) + point.coordinates[loop];
    for (unsigned stream : getStreams(side))
      if (ArrayRef<Extent> strides = nest.streams[stream].strides;
          strides[point.laneLoop] == 1 && strides[loop] != 0)
        LLVM::Prefetch::create(builder, point.getPointer(stream), /*rw=*/0u,
                               /*hint=*/2u, /*cache=*/1u);
  }

  Point getPoint(Lanes lanes, unsigned laneLoop) const {
    lanes.testsStride = true;
    Point point(values, lanes, laneLoop);
    point.coordinates = origin;
    return point;
  }

  Value getFactor(Side side, Point &point) const {
    return contraction.cast(point.lanes, side,
                            contraction.getOperandValue(point, side));
  }

  Value add(Value first, Value second) const {
    if (type.isFloat())
      return arith::AddFOp::create(builder, first, second);
    return arith::AddIOp::create(builder, first, second);
  }

  Value multiplyAdd(Value first, Value second, Value sum) const {
    if (!type.isFloat())
      return add(arith::MulIOp::create(builder, first, second), sum);
    if (!hasFma)
      return add(arith::MulFOp::create(builder, first, second), sum);
    return math::FmaOp::create(builder, first, second, sum);
  }

  /// The sum of no terms. Unlike +0, -0 leaves every sum as it is.
  Value createEmptySum(unsigned lanes) const {
    return Lanes{builder, lanes}.splat(arith::ConstantOp::create(
        builder, type.isFloat() ? TypedAttr(builder.getFloatAttr(type, -0.0))
                                : builder.getZeroAttr(type)));
  }

  Int getRhsOffset(Int k, Int column) const {
    int64_t columns = blocking.getColumns();
    return column / columns * (blocking.k * columns + blocking.padding) +
           k * columns + column % columns;
  }

  Int getLhsOffset(Int row, Int k) const {
    if (packsAlongM)
      return k * llvm::PowerOf2Ceil(blocking.rows) + row;
    return row * (blocking.k + blocking.padding) + k;
  }

  void emitTask(Int task) {
    Span rows = mBlocks[task % mBlocks.count];
    task = task / mBlocks.count;
    Span columns = nBlocks[task % nBlocks.count];
    origin.assign(values.sizes.size(), Value());
    Int batch = setOuter(Contraction::N, task / nBlocks.count);
    llvm::copy(delinearize(batch, values.getSizes(Contraction::Batch)),
               origin.begin());

    // Packing leaves the end of the last panel alone, and what is on the stack
    // might be slow to multiply.
    if (mayLeaveRest(nest.sizes[nLoop], blocking.getColumns())) {
      Int last =
          (columns.length - 1) / blocking.getColumns() * blocking.getColumns();
      buildFor(builder, constant(0), kBlocks.length, 1, [&](Int k) {
        rhs.store(builder, getRhsOffset(k, last),
                  createEmptySum(blocking.getColumns()));
      });
    }
    buildFor(builder, constant(0), numSteps, 1, [&](Int step) {
      Int count = kBlocks.count.max(1);
      setOuter(Contraction::K, step / count);
      Span depth = kBlocks[step % count];
      packRhs(depth, columns);
      buildFor(builder, constant(0), rows.length, blocking.rows, [&](Int row) {
        Span strip{rows.first + row, (rows.length - row).min(blocking.rows)};
        packLhs(strip, depth);
        // With one step, no strip's sums outlive it.
        Int start = row * (numSteps - 1).min(1) * blocking.n;
        buildFor(builder, constant(0), columns.length, blocking.getColumns(),
                 [&](Int column) {
                   emitTile(column, depth.length, start + column,
                            (step % blocksInRound).eq(0));
                 });
        buildIf(
            builder, numSteps.eq(1) | (step + 1).eq(numSteps),
            [&] { finishStrip(strip, columns, start); },
            [&] { setAside(step, start); });
      });
    });
  }

  void packRhs(Span depth, Span columns) {
    auto load = [&](unsigned laneLoop, Int k, Int column, const Lanes &lanes) {
      Point point = getPoint(lanes, laneLoop);
      point.coordinates[kLoop] = depth.first + k;
      point.coordinates[nLoop] = columns.first + column;
      if (laneLoop == nLoop)
        prefetch(Contraction::Rhs, point, kLoop, runsAhead);
      else
        prefetch(Contraction::Rhs, point, nLoop, packedLanes);
      return getFactor(Contraction::Rhs, point);
    };
    auto store = [&](Int k, Int column, Value vector) {
      rhs.store(builder, getRhsOffset(k, column), vector);
    };
    if (countGathers(Contraction::Rhs, kLoop) <
        countGathers(Contraction::Rhs, nLoop))
      return buildTransposition(
          builder, depth.length, columns.length, packedLanes,
          mayLeaveRest(nest.sizes[kLoop], packedLanes),
          [&](Int k, Int column, const Lanes &lanes) {
            return load(kLoop, k, column, lanes);
          },
          store);
    buildFor(builder, constant(0), depth.length, 1, [&](Int k) {
      buildVectorLoop(builder, constant(0), columns.length, packedLanes,
                      mayLeaveRest(nest.sizes[nLoop], packedLanes),
                      [&](Int column, const Lanes &lanes) {
                        store(k, column, load(nLoop, k, column, lanes));
                      });
    });
  }

  void packLhs(Span strip, Span depth) {
    auto pack = [&](unsigned laneLoop, Int row, Int k, const Lanes &lanes) {
      Point point = getPoint(lanes, laneLoop);
      // Beyond the last row, that one is repeated.
      point.moveTo(Contraction::M, strip.first + row.min(strip.length - 1));
      point.coordinates[kLoop] = depth.first + k;
      prefetch(Contraction::Lhs, point, mLoop,
               blocking.rows + (packsAlongM ? blocking.padding : 0));
      lhs.store(builder, getLhsOffset(row, k),
                getFactor(Contraction::Lhs, point));
    };
    if (packsAlongM) {
      Lanes lanes{builder, unsigned(llvm::PowerOf2Ceil(blocking.rows)),
                  strip.length};
      return buildFor(builder, constant(0), depth.length, 1,
                      [&](Int k) { pack(mLoop, constant(0), k, lanes); });
    }
    buildFor(builder, constant(0), constant(blocking.rows), 1, [&](Int row) {
      buildVectorLoop(
          builder, constant(0), depth.length, packedLanes,
          mayLeaveRest(nest.sizes[kLoop], packedLanes),
          [&](Int k, const Lanes &lanes) { pack(kLoop, row, k, lanes); });
    });
  }

  /// Multiplies the packed strip by one panel.
  void emitTile(Int column, Int depth, Int start, Int isFirst) {
    auto lanes = unsigned(blocking.lanes);
    Int panel = getRhsOffset(constant(0), column);
    Values tile(blocking.rows * blocking.vectors, createEmptySum(lanes));
    tile = buildFold(
        builder, constant(0), depth, 1, tile, [&](Int k, ValueRange before) {
          Values right, after;
          for (int64_t vector : llvm::seq(blocking.vectors))
            right.push_back(rhs.load(
                builder, panel + k * blocking.getColumns() + vector * lanes,
                lanes));
          for (int64_t row : llvm::seq(blocking.rows)) {
            Value left = Lanes{builder, lanes}.splat(
                lhs.load(builder, getLhsOffset(constant(row), k), 1));
            for (Value vector : right)
              after.push_back(multiplyAdd(left, vector, before[after.size()]));
          }
          return after;
        });
    auto getOffset = [&](int64_t position) {
      return start + (position / blocking.vectors * blocking.n +
                      position % blocking.vectors * lanes);
    };
    tile = buildBranch(
        builder, numSteps.eq(1) | isFirst, [&] { return tile; },
        [&] {
          Values totals;
          for (auto [position, sum] : llvm::enumerate(tile))
            totals.push_back(
                add(sums.load(builder, getOffset(position), lanes), sum));
          return totals;
        });
    for (auto [position, sum] : llvm::enumerate(tile))
      sums.store(builder, getOffset(position), sum);
  }

  /// The sums at `offset`, with those of earlier rounds if there were any.
  Value getTotal(Int offset, unsigned lanes, Int isFirstRound) {
    Value sum = sums.load(builder, offset, lanes);
    return buildBranch(
        builder, isFirstRound, [&] { return Values{sum}; },
        [&] {
          Int aside = offset + blocking.getSumElements() / 2;
          return Values{add(sums.load(builder, aside, lanes), sum)};
        })[0];
  }

  void setAside(Int step, Int start) {
    Int endsRound =
        (!numSteps.le(blocksInRound)) & ((step + 1) % blocksInRound).eq(0);
    buildIf(builder, endsRound, [&] {
      buildFor(builder, start, start + blocking.rows * blocking.n,
               blocking.lanes, [&](Int offset) {
                 sums.store(
                     builder, offset + blocking.getSumElements() / 2,
                     getTotal(offset, blocking.lanes, step.lt(blocksInRound)));
               });
    });
  }

  void finishStrip(Span strip, Span columns, Int start) {
    buildFor(builder, constant(0), strip.length, 1, [&](Int row) {
      buildVectorLoop(
          builder, constant(0), columns.length, packedLanes,
          mayLeaveRest(nest.sizes[nLoop], packedLanes),
          [&](Int column, const Lanes &lanes) {
            Point point = getPoint(lanes, nLoop);
            point.moveTo(Contraction::M, strip.first + row);
            point.coordinates[nLoop] = columns.first + column;
            Value sum = getTotal(start + row * blocking.n + column, packedLanes,
                                 numSteps.le(blocksInRound));
            contraction.finish(point, add(contraction.getInitial(point), sum));
          });
    });
  }

  ImplicitLocOpBuilder &builder;
  const Contraction &contraction;
  const NestValues &values;
  const Nest &nest;
  const ProductBlocking &blocking;
  bool hasFma;
  Type type;
  unsigned packedLanes, mLoop, nLoop, kLoop;
  Blocks kBlocks;
  /// The blocks of the innermost loop of k, times the trips of the others.
  Int numSteps;
  Blocks mBlocks, nBlocks;
  bool packsAlongM;
  Scratch lhs, rhs, sums;
  /// The coordinates of the loops that are not in blocks.
  Values origin;
};
} // namespace

void cpu::emitPackedProduct(ImplicitLocOpBuilder &builder,
                            const Contraction &contraction,
                            const NestValues &values,
                            const ProductBlocking &blocking, bool hasFma) {
  ProductEmitter(builder, contraction, values, blocking, hasFma).emit();
}

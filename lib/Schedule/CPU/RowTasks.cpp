//===- RowTasks.cpp - How a CPU's threads share a reduction ---------------===//

#include "RowTasks.h"
#include "../Buffers.h"
#include "../Loops.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::cpu;
using State = RowTiles::State;
using Tile = RowTiles::Tile;

/// A row of dynamic length has no part shorter than this.
static constexpr int64_t minDynamicPart = 256;
/// The most visits that add to one partial result, for accuracy.
static constexpr int64_t maxVisits = 4096;

static int64_t getMaxLength(const NestValues &values) {
  return values.nest->getCount(Reduction::reduced)
      .getConstant()
      .value_or(unbounded);
}

void cpu::emitWholeRows(ImplicitLocOpBuilder &builder,
                        const Reduction &reduction, const NestValues &values,
                        const RowLayout &layout, int64_t grain) {
  RowTiles tiles(builder, reduction, values, layout);
  Int length(builder, values.counts[Reduction::reduced]);
  auto emitTile = [&](Tile &tile) {
    for (unsigned pass : llvm::seq(reduction.numPasses))
      tiles.finish(
          tile, pass,
          tiles.sweep(tile, pass, length * 0, length, getMaxLength(values)));
    tiles.storeRows(tile);
  };
  buildParallel(builder, tiles.getNumTiles(),
                length * (layout.rows * layout.getRowLanes()), grain,
                /*needsStack=*/!layout.held.empty(), [&](Int begin, Int end) {
                  tiles.allocate();
                  buildFor(builder, begin, end, 1,
                           [&](Int index) { tiles.visit(index, emitTile); });
                });
}

namespace {
class SplitEmitter {
public:
  SplitEmitter(ImplicitLocOpBuilder &builder, const Reduction &reduction,
               const NestValues &values, const RowLayout &layout,
               RowSplit split, int64_t grain)
      : builder(builder), reduction(reduction), layout(layout),
        tiles(builder, reduction, values, layout), split(split), grain(grain),
        maxLength(getMaxLength(values)),
        length(builder, values.counts[Reduction::reduced]), partLength(length),
        numParts(length) {
    int64_t step = layout.getStep();
    partLength = length.ceilDiv(split.parts)
                     .max(length.getConstant() ? 1 : minDynamicPart);
    if (split.depth < maxLength) {
      this->split.depth = step = llvm::alignTo(split.depth, step);
      partLength = partLength.min(step * maxVisits);
    }
    partLength = partLength.ceilDiv(step) * step;
    numParts = length.ceilDiv(partLength).max(1);
  }

  void emit() {
    Value count = builder.createOrFold<arith::IndexCastOp>(
        builder.getIndexType(),
        tiles.getNumTiles() * numParts * layout.getRowLanes());
    SmallVector<Value> allocations;
    for (unsigned pass : llvm::seq(reduction.numPasses)) {
      buffers.emplace_back();
      for (Type type : tiles.getTypes(pass)) {
        allocations.push_back(memref::AllocOp::create(
            builder, ArrayRef(getAsOpFoldResult(count)), type));
        Value address = arith::IndexCastOp::create(
            builder, builder.getI64Type(),
            Placement(builder, allocations.back()).address);
        buffers.back().push_back(
            {LLVM::IntToPtrOp::create(
                 builder, LLVM::LLVMPointerType::get(builder.getContext()),
                 address),
             type});
      }
    }
    for (unsigned pass : llvm::seq(reduction.numPasses)) {
      emitParts(pass);
      emitMerge(pass);
    }
    for (Value allocation : allocations)
      memref::DeallocOp::create(builder, allocation);
  }

private:
  Int getOffset(Int part, Int index) const {
    return (part * tiles.getNumTiles() + index) * layout.getRowLanes();
  }

  State load(unsigned pass, Int part, Int index) {
    Int offset = getOffset(part, index);
    return llvm::map_to_vector(buffers[pass], [&](const Scratch &buffer) {
      return buffer.load(builder, offset, layout.getRowLanes());
    });
  }

  void store(unsigned pass, Int part, Int index, ValueRange state) {
    Int offset = getOffset(part, index);
    for (auto [buffer, value] : llvm::zip_equal(buffers[pass], state))
      buffer.store(builder, offset, value);
  }

  /// Gives a tile the results of the passes before `pass`. Their totals are in
  /// the place of the first part.
  void restore(Tile &tile, Int index, unsigned pass) {
    for (unsigned earlier : llvm::seq(pass))
      tiles.finish(tile, earlier, load(earlier, index * 0, index));
  }

  void emitTask(unsigned pass, Int part, Int firstTile) {
    Int lastTile = (firstTile + split.panel).min(tiles.getNumTiles());
    Int begin = part * partLength, end = (begin + partLength).min(length);
    auto emitVisit = [&](Int from, Int to, int64_t bound) {
      buildFor(builder, firstTile, lastTile, 1, [&](Int index) {
        tiles.visit(index, [&](Tile &tile) {
          restore(tile, index, pass);
          State state = tiles.sweep(tile, pass, from, to, bound);
          store(pass, part, index,
                buildBranch(
                    builder, from.eq(begin), [&] { return state; },
                    [&] {
                      return tiles.merge(pass, load(pass, part, index), state);
                    }));
        });
      });
    };
    if (split.depth >= maxLength)
      return emitVisit(begin, end,
                       partLength.getConstant().value_or(maxLength));
    // An empty row is visited too.
    buildFor(builder, begin, end.max(begin + 1), split.depth, [&](Int from) {
      emitVisit(from, (from + split.depth).min(end), split.depth);
    });
  }

  void emitParts(unsigned pass) {
    Int numPanels = tiles.getNumTiles().ceilDiv(split.panel);
    Int weight = tiles.getNumTiles().min(split.panel) * partLength.min(length) *
                 (layout.rows * layout.getRowLanes());
    buildParallel(builder, numPanels * numParts, weight, grain,
                  /*needsStack=*/false, [&](Int begin, Int end) {
                    buildFor(builder, begin, end, 1, [&](Int task) {
                      Int part = task / numPanels;
                      emitTask(pass, part, task % numPanels * split.panel);
                    });
                  });
  }

  void emitMerge(unsigned pass) {
    bool isLast = pass + 1 == reduction.numPasses;
    if (isLast && reduction.rowStores.empty())
      return;
    auto emitTile = [&](Int index) {
      Int zero = index * 0;
      State total =
          buildFold(builder, zero + 1, numParts, 1, load(pass, zero, index),
                    [&](Int part, ValueRange state) {
                      return tiles.merge(pass, state, load(pass, part, index));
                    });
      if (!isLast)
        return store(pass, zero, index, total);
      tiles.visit(index, [&](Tile &tile) {
        restore(tile, index, pass);
        tiles.finish(tile, pass, total);

        tiles.storeRows(tile);
      });
    };
    buildParallel(builder, tiles.getNumTiles(),
                  numParts * (layout.rows * layout.width), grain,
                  /*needsStack=*/false, [&](Int begin, Int end) {
                    buildFor(builder, begin, end, 1, emitTile);
                  });
  }

  ImplicitLocOpBuilder &builder;
  const Reduction &reduction;
  const RowLayout &layout;
  RowTiles tiles;
  RowSplit split;
  int64_t grain, maxLength;
  Int length, partLength, numParts;
  /// For each pass, one for each value of its state.
  SmallVector<SmallVector<Scratch>> buffers;
};
} // namespace

void cpu::emitSplitRows(ImplicitLocOpBuilder &builder,
                        const Reduction &reduction, const NestValues &values,
                        const RowLayout &layout, RowSplit split,
                        int64_t grain) {
  SplitEmitter(builder, reduction, values, layout, split, grain).emit();
}

//===- RowThread.cpp - The work of one thread of a GPU reduction ----------===//

#include "RowThread.h"
#include "../Loops.h"
#include "Launch.h"
#include "RowSweep.h"
#include "RowTile.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::superopt;

namespace {
/// Builds the work of one thread.
class Thread {
public:
  /// `spread` blocks of this launch share a row.
  Thread(ImplicitLocOpBuilder &builder, const RowGrid &grid, Int spread)
      : builder(builder), grid(grid), layout(grid.layout), plan(layout.plan),
        kernel(layout.kernel), reduction(kernel.reduction),
        block(createBlockId(builder, Value(spread).getType())),
        part(block % spread),
        group(builder, layout, plan.blocks ? block % 1 : part),
        number(block / spread * plan.groups + group.number),
        tile(builder, layout, grid.values, number),
        first(part * plan.threads + group.rank), step(spread * plan.threads),
        length(builder, grid.values.counts[Reduction::reduced]) {}

  void emitAllPasses() {
    for (unsigned pass = 0;; ++pass) {
      Shares shares = plan.isOnline && pass == kernel.online->pass
                          ? sweepOnline(pass++)
                          : sweep(pass);
      if (pass + 1 == reduction.numPasses)
        return conclude(shares);
      merge(shares);
    }
  }

  void emitSplitPass(unsigned pass) {
    for (unsigned earlier : llvm::seq(pass)) {
      Shares shares = gather(earlier);
      if (earlier + 1 == reduction.numPasses)
        return conclude(shares);
      merge(shares);
    }
    Shares shares = sweep(pass);
    deliver(shares, [&] {
      buildIf(builder, group.isFirst, [&] {
        for (const Share &share : shares)
          for (auto [index, value] : llvm::enumerate(share.partial))
            getRowLanes().store(value, getCell(share, index, part), getOne());
      });
    });
  }

private:
  Int getOne() const { return {builder, builder.getI32Type(), 1}; }
  const Lanes &getRowLanes() const { return tile.rows[0].lanes; }

  /// Computes what the rows know in `pass`, and returns its empty shares.
  Shares begin(unsigned pass, bool isSerial) {
    for (Point &row : tile.rows)
      reduction.prepare(row, pass);
    Shares shares;
    for (unsigned stage : kernel.passes[pass].reductions)
      if (layout.isSerial(stage) == isSerial)
        for (auto [index, row] : llvm::enumerate(tile.rows))
          shares.push_back(
              {stage, unsigned(index), reduction.begin(row, stage)});
    return shares;
  }

  void finish(const Shares &shares) {
    for (const Share &share : shares)
      reduction.finish(tile.rows[share.row], share.stage, share.partial);
  }

  /// Makes the results known to all threads of the group.
  void merge(Shares &shares) {
    group.send(shares);
    group.receive(shares);
    finish(shares);
  }

  /// Merges for the first warp alone, which goes on with `then`.
  void deliver(Shares &shares, function_ref<void()> then) {
    group.send(shares);
    auto receive = [&] {
      group.receive(shares);
      then();
    };
    if (layout.getWarps() == 1)
      return receive();
    buildIf(builder, group.isFirstWarp, receive);
  }

  void conclude(Shares &shares) {
    if (reduction.rowStores.empty() && shares.empty())
      return;
    deliver(shares, [&] {
      finish(shares);
      for (Point &row : tile.rows)
        reduction.prepare(row, reduction.numPasses);
      tile.store(tile.rows, reduction.rowStores, group.isFirst);
    });
  }

  void update(Share &share, const Partial &next, Int isActive) {
    for (auto [value, other] : llvm::zip(share.partial, next))
      value = isActive.isTrue()
                  ? other
                  : arith::SelectOp::create(builder, isActive, other, value);
  }

  void accumulate(Item &item, Share &share) {
    update(share,
           reduction.accumulate(item.points[share.row], share.stage,
                                share.partial),
           item.isActive);
  }

  /// Where this thread holds an item of a stream in shared memory.
  Value getHeld(const Item &item, unsigned stream) const {
    int64_t lanes = layout.getBlockThreads() * plan.width, before = 0;
    for (unsigned other : kernel.rereads) {
      if (other == stream)
        break;
      before += kernel.getElementBytes(other);
    }
    Int offset = (*item.turn * lanes + group.thread * plan.width) *
                     kernel.getElementBytes(stream) +
                 before * lanes * layout.countItemsPerThread();
    return advance(builder, group.getHeld(), builder.getI8Type(), offset);
  }

  /// Gives the items their operands. All loads come first, so that they are in
  /// flight together.
  void load(MutableArrayRef<Item> items, unsigned pass) {
    Lanes lanes{builder, unsigned(plan.width), {}, /*isAligned=*/true};
    SmallVector<std::pair<Item *, unsigned>> toHold;
    for (Item &item : items)
      for (unsigned stream : kernel.passes[pass].loads) {
        bool isReread = kernel.isReread(pass, stream);
        bool isShared = plan.holding == Holding::Shared && item.turn &&
                        llvm::is_contained(kernel.rereads, stream);
        Type element = getElementTypeOrSelf(layout.nest.streams[stream].memref);
        if (isShared && isReread)
          item.points[0].setLoaded(
              stream, lanes.load(element, getHeld(item, stream), getOne()));
        else if (!isReread || plan.holding != Holding::Registers)
          tile.load(item, stream);
        if (isShared && !isReread)
          toHold.emplace_back(&item, stream);
      }
    for (auto [item, stream] : toHold)
      lanes.store(item->points[0].load(stream), getHeld(*item, stream),
                  getOne());
    for (Item &item : items)
      for (auto [point, row] : llvm::zip(item.points, tile.rows))
        reduction.inherit(point, row, pass);
  }

  /// Calls `body` on the thread's items, a few at a time and in order.
  void forItems(Shares &shares,
                function_ref<void(MutableArrayRef<Item>, Shares &)> body) {
    bool isInRegisters = plan.holding == Holding::Registers;
    if (isInRegisters && !held.empty())
      return body(held, shares);
    int64_t width = layout.getLanesAlong();
    Int head = tile.createHead(), vectors = (length - head) / width;
    Sweep sweep{first, step, vectors,
                isInRegisters ? layout.countItemsPerThread() : plan.unroll};
    if (std::optional<int64_t> known = length.getConstant())
      sweep.bounds = {(*known - (width - 1)) / width, *known / width};

    std::vector<Item> items;
    auto flush = [&](Shares &current) {
      if (isInRegisters)
        return;
      body(items, current);
      items.clear();
    };
    auto addEdge = [&](Int position, Int end) {
      items.push_back(
          tile.createItem(position.min(length - 1), 1, position.lt(end)));
      flush(shares);
    };
    if (layout.hasHead)
      addEdge(first, head);
    sweep.build(builder, shares, [&](ArrayRef<Turn> turns, Shares &current) {
      for (const Turn &turn : turns) {
        items.push_back(
            tile.createItem(head + turn.index * width, width, turn.isActive));
        items.back().turn = turn.number;
      }
      flush(current);
    });
    if (layout.hasTail)
      addEdge(head + vectors * width + first, length);
    if (isInRegisters) {
      held = std::move(items);
      body(held, shares);
    }
  }

  /// Runs the reductions of `pass` that every thread computes by itself.
  void sweepSerially(unsigned pass) {
    Shares shares = begin(pass, /*isSerial=*/true);
    if (shares.empty())
      return;
    Sweep sweep{length * 0, length * 0 + 1, length, plan.unroll};
    sweep.build(builder, shares, [&](ArrayRef<Turn> turns, Shares &current) {
      std::vector<Item> items;
      for (const Turn &turn : turns)
        items.push_back(tile.createItem(turn.index, 1, turn.isActive));
      load(items, pass);
      for (Item &item : items)
        for (Share &share : current)
          accumulate(item, share);
    });
    finish(shares);
    // Another thread may go on to overwrite what this one reads.
    if (plan.threads > 1)
      createBarrier(builder);
  }

  Shares sweep(unsigned pass) {
    sweepSerially(pass);
    Shares shares = begin(pass, /*isSerial=*/false);
    ArrayRef<unsigned> stores;
    if (pass + 1 == reduction.numPasses)
      stores = reduction.fullStores;
    if (shares.empty() && stores.empty())
      return shares;
    forItems(shares, [&](MutableArrayRef<Item> items, Shares &current) {
      load(items, pass);
      for (Item &item : items) {
        for (Share &share : current)
          accumulate(item, share);
        tile.store(item.points, stores, item.isActive);
      }
    });
    return shares;
  }

  /// Finishes the maximum of `pass`, and returns the sum of the next one.
  Shares sweepOnline(unsigned pass) {
    const OnlineSum &online = *kernel.online;
    auto getReference = [&](const Share &maximum) {
      return OnlineSum::createReference(builder, maximum.partial[0]);
    };
    auto suppose = [&](Value maximum) {
      Point row = tile.rows[0];
      row.setResult({online.maximumStage, 0}, maximum);
      reduction.prepare(row, pass + 1);
      return row;
    };
    Shares shares = begin(pass, /*isSerial=*/false);
    Point start = suppose(shares[0].partial[0]);
    shares.push_back(
        {online.sumStage, 0, reduction.begin(start, online.sumStage)});
    forItems(shares, [&](MutableArrayRef<Item> items, Shares &current) {
      Share &maximum = current[0], &sum = current[1];
      load(items, pass);
      Value from = getReference(maximum);
      for (Item &item : items)
        accumulate(item, maximum);
      Value to = getReference(maximum);
      sum.partial[0] = online.rescale(builder, sum.partial[0], from, to);
      Point row = suppose(to);
      for (Item &item : items) {
        reduction.inherit(item.points[0], row, pass + 1);
        accumulate(item, sum);
      }
    });
    Share sum = shares.pop_back_val();
    Value from = getReference(shares[0]);
    merge(shares);
    Value maximum = tile.rows[0].getResult({online.maximumStage, 0});
    sum.partial[0] = online.rescale(builder, sum.partial[0], from, maximum);
    reduction.prepare(tile.rows[0], pass + 1);
    return {sum};
  }

  /// Where a block leaves a value of a share, such that loads coalesce.
  Value getCell(const Share &share, unsigned index, Int sender) const {
    Int groups = grid.rowBlocks * plan.groups;
    Int row = groups * share.row + number;
    Int cell = kernel.hasColumns ? sender * groups * layout.getTileRows() + row
                                 : row * grid.parts + sender;
    return advance(builder, grid.scratch.at(share.stage)[index],
                   getElementTypeOrSelf(share.partial[index]),
                   cell * layout.getLanesAcross());
  }

  /// This thread's share of what the blocks of an earlier launch left.
  Shares gather(unsigned pass) {
    Shares shares = begin(pass, /*isSerial=*/false);
    Sweep sweep{group.rank, length * 0 + plan.threads, grid.parts,
                gatherUnroll};
    sweep.build(builder, shares, [&](ArrayRef<Turn> turns, Shares &current) {
      for (const Turn &turn : turns)
        for (Share &share : current) {
          Partial other;
          for (auto [index, value] : llvm::enumerate(share.partial))
            other.push_back(getRowLanes().load(
                getElementTypeOrSelf(value), getCell(share, index, turn.index),
                getOne()));
          const Combiner &combiner = *reduction.stages[share.stage].combiner;
          update(share, combiner.merge(builder, share.partial, other),
                 turn.isActive);
        }
    });
    return shares;
  }

  ImplicitLocOpBuilder &builder;
  const RowGrid &grid;
  const RowLayout &layout;
  const RowPlan &plan;
  const RowKernel &kernel;
  const Reduction &reduction;
  /// The block's number in the grid, and among those that share its rows.
  Int block, part;
  RowGroup group;
  /// The group's number in the grid.
  Int number;
  RowTile tile;
  /// This is thread `first` of the `step` that share `length` elements.
  Int first, step, length;
  /// Points remember their values, so these keep the row in registers.
  std::vector<Item> held;
};
} // namespace

void superopt::emitAllPasses(ImplicitLocOpBuilder &builder,
                             const RowGrid &grid) {
  Thread(builder, grid, grid.parts).emitAllPasses();
}

void superopt::emitSplitPass(ImplicitLocOpBuilder &builder, const RowGrid &grid,
                             unsigned pass) {
  bool isAfterPasses = pass == grid.layout.kernel.reduction.numPasses;
  Int one(builder, Value(grid.parts).getType(), 1);
  Thread(builder, grid, isAfterPasses ? one : grid.parts).emitSplitPass(pass);
}

//===- RowGroup.cpp - The threads that share a row ------------------------===//

#include "RowGroup.h"
#include "../Loops.h"
#include "../Maps.h"
#include "Launch.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::superopt;

static constexpr unsigned clusterAddressSpace = 7;
/// Up to this many cells, a thread reads all sooner than shuffles merge them.
static constexpr int64_t maxCellsInTurn = 4;

RowGroup::RowGroup(ImplicitLocOpBuilder &builder, const RowLayout &layout,
                   Int part)
    : thread(createThreadId(builder, Value(part).getType())),
      rank(layout.kernel.hasColumns ? thread / layout.plan.groups
                                    : thread % layout.plan.threads),
      number(layout.kernel.hasColumns ? thread % layout.plan.groups
                                      : thread / layout.plan.threads),
      isFirstWarp(part.eq(0) & rank.lt(layout.getThreadsInWarp())),
      isFirst(part.eq(0) & rank.eq(0)), builder(builder), layout(layout),
      part(part), end(layout.getHeldBytes()) {
  if (layout.getResources().sharedBytes)
    memory = getDynamicShared(builder);
  // A block's memory exists only once the block has started.
  if (layout.plan.cluster > 1)
    NVVM::ClusterArriveRelaxedOp::create(builder, builder.getUnitAttr());
}

static const Combiner &getCombiner(const RowLayout &layout,
                                   const Share &share) {
  return *layout.kernel.reduction.stages[share.stage].combiner;
}

void RowGroup::shuffle(Shares &shares, int64_t threads) {
  int64_t distance = layout.kernel.hasColumns ? layout.plan.groups : 1;
  for (int64_t step = threads / 2; step > 0; step /= 2)
    for (Share &share : shares) {
      auto fetch = [&](Value scalar) {
        return shuffleXor(builder, scalar, step * distance);
      };
      Partial other = llvm::map_to_vector<2>(share.partial, [&](Value value) {
        if (!isa<VectorType>(value.getType()))
          return fetch(value);
        auto lanes = vector::ToElementsOp::create(builder, value);
        return Value(vector::FromElementsOp::create(
            builder, value.getType(),
            llvm::map_to_vector(lanes.getElements(), fetch)));
      });
      share.partial =
          getCombiner(layout, share).merge(builder, share.partial, other);
    }
}

int64_t RowGroup::forEachCell(Shares &shares, Value base, Int sender,
                              function_ref<void(Value &, Value)> visit) {
  int64_t warps = layout.getWarps(), groups = layout.plan.groups;
  int64_t lanes = layout.getLanesAcross(), bytes = 0;
  Int place = layout.kernel.hasColumns ? sender * groups + number
                                       : number * warps + sender;
  // The rows of a tile follow one another, and share an array for each value.
  int64_t rows = layout.getTileRows(), perRow = warps * groups * lanes;
  for (size_t first = 0; first < shares.size(); first += rows)
    for (unsigned index : llvm::seq<unsigned>(shares[first].partial.size())) {
      Type element = getElementTypeOrSelf(shares[first].partial[index]);
      Value array = advance(builder, base, builder.getI8Type(),
                            Int(builder, builder.getI32Type(), begin + bytes));
      for (int64_t row : llvm::seq(rows))
        visit(shares[first + row].partial[index],
              advance(builder, array, element, place * lanes + row * perRow));
      bytes += getArrayBytes(getStorageBytes(element), rows * perRow);
    }
  return bytes;
}

void RowGroup::send(Shares &shares) {
  int64_t inWarp = layout.getThreadsInWarp(), cluster = layout.plan.cluster;
  shuffle(shares, inWarp);
  if (layout.getWarps() == 1 || shares.empty())
    return;
  begin = end;
  Lanes lanes{builder, unsigned(layout.getLanesAcross()), {}, true};
  Int one(builder, builder.getI32Type(), 1), lane = rank % inWarp;
  Int sender = part * (layout.plan.threads / inWarp) + rank / inWarp;
  auto write = [&](Value base) {
    end = begin +
          forEachCell(shares, base, sender, [&](Value &value, Value cell) {
            lanes.store(value, cell, one);
          });
  };
  if (cluster == 1) {
    buildIf(builder, lane.eq(0), [&] { write(memory); });
    return createBarrier(builder);
  }

  // Each warp writes to every block, so none reads from one that may have
  // ended.
  if (!std::exchange(hasMetPeers, true))
    NVVM::ClusterWaitOp::create(builder, builder.getUnitAttr());
  auto remote =
      LLVM::LLVMPointerType::get(builder.getContext(), clusterAddressSpace);
  buildIf(builder, lane.lt(cluster), [&] {
    for (int64_t first = 0; first < cluster; first += inWarp) {
      Value peer = lane + first;
      if (peer.getType() != builder.getI32Type())
        peer = arith::TruncIOp::create(builder, builder.getI32Type(), peer);
      write(NVVM::MapaOp::create(builder, remote, memory, peer));
    }
  });
  NVVM::ClusterArriveOp::create(builder, UnitAttr());
  NVVM::ClusterWaitOp::create(builder, UnitAttr());
}

void RowGroup::receive(Shares &shares) {
  int64_t warps = layout.getWarps();
  if (warps == 1 || shares.empty())
    return;
  int64_t readers =
      warps <= maxCellsInTurn ? 1 : std::min(warps, layout.getThreadsInWarp());
  Lanes lanes{builder, unsigned(layout.getLanesAcross()), {}, true};
  Int one(builder, builder.getI32Type(), 1);
  for (int64_t first = 0; first < warps; first += readers) {
    Shares others = shares;
    forEachCell(others, memory, rank % readers + first,
                [&](Value &value, Value cell) {
                  value = lanes.load(getElementTypeOrSelf(value), cell, one);
                });
    for (auto [share, other] : llvm::zip(shares, others))
      share.partial = first == 0
                          ? other.partial
                          : getCombiner(layout, share)
                                .merge(builder, share.partial, other.partial);
  }
  shuffle(shares, readers);
}

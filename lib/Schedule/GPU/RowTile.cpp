//===- RowTile.cpp - The rows of one GPU thread ---------------------------===//

#include "RowTile.h"
#include "../Loops.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::superopt;

/// The rows of a thread along a parallel loop.
static int64_t getExtent(const RowLayout &layout, unsigned loop) {
  return loop == layout.laneLoop ? layout.plan.width : layout.tile[loop];
}

static SmallVector<Value> countTiles(ImplicitLocOpBuilder &builder,
                                     const RowLayout &layout,
                                     const NestValues &values) {
  return llvm::map_to_vector(layout.nest.getLoops(Reduction::parallel),
                             [&](unsigned loop) -> Value {
                               Int size(builder, values.sizes[loop]);
                               int64_t extent = getExtent(layout, loop);
                               return extent == 1 ? size : size.ceilDiv(extent);
                             });
}

Int superopt::countGroups(ImplicitLocOpBuilder &builder,
                          const RowLayout &layout, const NestValues &values) {
  Int count(builder, values.sizes[0].getType(), 1);
  for (Value tiles : countTiles(builder, layout, values))
    count = count * tiles;
  return count;
}

RowTile::RowTile(ImplicitLocOpBuilder &builder, const RowLayout &layout,
                 const NestValues &values, Int group)
    : builder(builder), layout(layout), values(values) {
  Int count = countGroups(builder, layout, values);
  Int exists = Int::boolean(builder, true);
  if (!(count % layout.plan.groups).isFalse()) {
    exists = group.lt(count);
    group = group.min(count - 1);
  }
  SmallVector<Value> tiles = countTiles(builder, layout, values);
  SmallVector<Value> corner = superopt::delinearize(
      count.getConstant() == 1 ? count - 1 : group, tiles);
  Lanes lanes{builder, unsigned(layout.getLanesAcross()), {}, true};
  SmallVector<int64_t> basis = computeSuffixProduct(layout.tile);
  for (int64_t number : llvm::seq(layout.getTileRows())) {
    Point &row = rows.emplace_back(values, lanes, layout.laneLoop);
    offsets.push_back(mlir::delinearize(number, basis));
    Int valid = exists;
    for (auto [loop, offset] : llvm::enumerate(offsets.back())) {
      Int size(builder, values.sizes[loop]);
      Int coordinate =
          layout.isTileSpread
              ? Int(builder, tiles[loop]) * offset + corner[loop]
              : Int(builder, corner[loop]) * getExtent(layout, loop) + offset;
      if (offset && !(size % layout.tile[loop]).isFalse()) {
        valid = valid & coordinate.lt(size);
        coordinate = coordinate.min(size - 1);
      }
      row.coordinates[loop] = coordinate;
    }
    isValid.push_back(valid);
  }
}

Int RowTile::createHead() const {
  Int length(builder, values.counts[Reduction::reduced]);
  Int offset(builder, Value(length).getType(), 0);
  if (!layout.hasHead)
    return offset;
  for (unsigned loop : layout.nest.getLoops(Reduction::parallel))
    offset = offset - Int(builder, rows[0].coordinates[loop]) *
                          values.streams[*layout.kernel.lead].strides[loop];
  return (offset & (layout.plan.width - 1)).min(length);
}

Item RowTile::createItem(Int position, unsigned lanes, Int isActive) const {
  SmallVector<Value> along =
      superopt::delinearize(position, values.getSizes(Reduction::reduced));
  Item item{{}, isActive};
  for (const Point &row : rows) {
    Point &point = item.points.emplace_back(
        values, Lanes{builder, lanes * row.lanes.count}, layout.laneLoop);
    point.coordinates = row.coordinates;
    llvm::copy(along, point.coordinates.end() - along.size());
  }
  return item;
}

void RowTile::load(Item &item, unsigned stream) const {
  const RowLayout::Access &access = layout.accesses[stream];
  ArrayRef<Value> strides = values.streams[stream].strides;
  Type element = getElementTypeOrSelf(layout.nest.streams[stream].memref);
  bool isAlongLanes = access.loop == layout.laneLoop;
  // The vectors of an access, by the offsets of the row at which it begins.
  std::map<SmallVector<int64_t>, SmallVector<Value>> loaded;
  for (auto [point, offset] : llvm::zip(item.points, offsets)) {
    SmallVector<int64_t> start = offset;
    for (auto [loop, step] : llvm::enumerate(start))
      if (loop == access.loop || isZeroInteger(strides[loop]))
        step = 0;
    SmallVector<Value> &vectors = loaded[start];
    if (vectors.empty()) {
      Lanes lanes{builder,
                  isAlongLanes ? point.lanes.count : unsigned(access.width),
                  {},
                  access.isAligned};
      Value first = point.getPointer(stream);
      for (unsigned lane : llvm::seq(isAlongLanes ? 1 : point.lanes.count)) {
        Int distance = Int(builder, strides[layout.laneLoop]) * lane;
        vectors.push_back(lanes.load(
            element, lane ? advance(builder, first, element, distance) : first,
            strides[access.loop]));
      }
    }
    if (isAlongLanes) {
      point.setLoaded(stream, vectors[0]);
      continue;
    }
    auto scalars = llvm::map_to_vector(vectors, [&](Value vector) -> Value {
      if (access.width == 1)
        return vector;
      return vector::ExtractOp::create(builder, vector, offset[access.loop]);
    });
    point.setLoaded(stream,
                    scalars.size() == 1
                        ? scalars[0]
                        : vector::FromElementsOp::create(
                              builder, point.lanes.widen(element), scalars));
  }
}

void RowTile::store(MutableArrayRef<Point> points, ArrayRef<unsigned> stages,
                    Int condition) const {
  if (stages.empty())
    return;
  bool isAligned =
      llvm::all_of(layout.kernel.passes.back().stores, [&](unsigned stream) {
        const RowLayout::Access &access = layout.accesses[stream];
        return access.isAligned || access.width == 1;
      });
  for (auto [point, valid] : llvm::zip(points, isValid))
    buildIf(builder, condition & valid, [&] {
      // What a point builds under a branch must not outlive the branch.
      Point copy = point;
      copy.lanes.isAligned = isAligned;
      copy.store(stages);
    });
}

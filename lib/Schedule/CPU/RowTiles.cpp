//===- RowTiles.cpp - How a CPU goes over the rows of a reduction ---------===//

#include "RowTiles.h"
#include "../Loops.h"
#include "Extremum.h"
#include "NarrowRows.h"
#include "Search.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::cpu;
using State = RowTiles::State;

/// An accumulator takes this many terms before it is added to one of the next
/// level, so that the error of a sum hardly grows with its length.
static constexpr int64_t termsInBlock = 1024;
static constexpr unsigned maxBlockLevels = 2;
/// A search tests this many vectors for each branch.
static constexpr unsigned minSearchVectors = 4;

RowTiles::RowTiles(ImplicitLocOpBuilder &builder, const Reduction &reduction,
                   const NestValues &values, const RowLayout &layout)
    : builder(builder), reduction(reduction), values(values), layout(layout),
      numTiles(builder, builder.getI64Type(), 1) {
  for (unsigned loop : layout.order) {
    tileCounts.push_back(
        Int(builder, values.sizes[loop]).ceilDiv(layout.getExtent(loop)));
    numTiles = numTiles * tileCounts.back();
  }
}

void RowTiles::allocate() {
  // The last trip may write a whole step.
  for (const HeldValue &held : layout.held)
    buffers.push_back(allocateStack(builder, held.type,
                                    (layout.capacity + layout.getStep()) *
                                        layout.getRowLanes()));
}

void RowTiles::visit(Int index, function_ref<void(Tile &)> body) {
  SmallVector<Value> corner(values.sizes.size());
  for (auto [loop, position] :
       llvm::zip(layout.order, delinearize(index, tileCounts)))
    corner[loop] = Int(builder, position) * layout.getExtent(loop);

  auto emit = [&](Value numActive) {
    Lanes lanes{builder, layout.getRowLanes(), numActive, /*isAligned=*/false,
                /*testsStride=*/true};
    Tile tile;
    for (unsigned number : llvm::seq(layout.rows)) {
      Point &row = tile.rows.emplace_back(values, lanes, layout.laneLoop);
      row.coordinates = corner;
      tile.isReal.push_back(Int::boolean(builder, true));
      if (number == 0)
        continue;
      unsigned loop = *layout.tileLoop;
      Int position = Int(builder, corner[loop]) + number;
      if (mayLeaveRest(values.nest->sizes[loop], layout.rows)) {
        tile.isReal.back() = position.lt(values.sizes[loop]);
        position = position.min(Int(builder, values.sizes[loop]) - 1);
      }
      row.coordinates[loop] = position;
    }
    body(tile);
  };
  if (!mayLeaveRest(values.nest->sizes[layout.laneLoop], layout.getRowLanes()))
    return emit(Value());
  Int size(builder, values.sizes[layout.laneLoop]);
  if (size.lt(layout.width).isTrue())
    return emit(size);
  Int left = size - corner[layout.laneLoop];
  if (layout.isStrided)
    return emit(left.min(layout.width));
  buildIf(
      builder, left.lt(layout.width), [&] { emit(left); },
      [&] { emit(Value()); });
}

SmallVector<Type> RowTiles::getStageTypes(unsigned stage) const {
  if (const std::optional<Combiner> &combiner =
          reduction.stages[stage].combiner)
    return combiner->getTypes(builder.getI64Type());
  return llvm::to_vector(
      ValueRange(reduction.graph.stages[stage].op.getRegionOutputArgs())
          .getTypes());
}

SmallVector<Type> RowTiles::getTypes(unsigned pass) const {
  SmallVector<Type> types;
  for ([[maybe_unused]] unsigned row : llvm::seq(layout.rows))
    for (unsigned stage : reduction.getReductions(pass))
      llvm::append_range(types, getStageTypes(stage));
  return types;
}

State RowTiles::map(
    unsigned pass,
    function_ref<Partial(unsigned, unsigned, size_t, size_t)> transform) const {
  State state;
  size_t first = 0;
  for (unsigned row : llvm::seq(layout.rows))
    for (unsigned stage : reduction.getReductions(pass)) {
      size_t size = getStageTypes(stage).size();
      llvm::append_range(state, transform(row, stage, first, size));
      first += size;
    }
  return state;
}

State RowTiles::merge(unsigned pass, ValueRange early, ValueRange late) {
  return map(pass, [&](unsigned, unsigned stage, size_t first, size_t size) {
    // A reduction that runs in order has carried its accumulators through.
    const std::optional<Combiner> &combiner = reduction.stages[stage].combiner;
    Partial second(late.slice(first, size));
    return combiner ? combiner->merge(builder,
                                      Partial(early.slice(first, size)), second)
                    : second;
  });
}

void RowTiles::finish(Tile &tile, unsigned pass, ValueRange state) {
  map(pass, [&](unsigned row, unsigned stage, size_t first, size_t size) {
    reduction.finish(tile.rows[row], stage, Partial(state.slice(first, size)));
    return Partial();
  });
}

void RowTiles::storeRows(Tile &tile) {
  for (auto [number, isReal] : llvm::enumerate(tile.isReal)) {
    Point &row = tile.rows[number];
    buildIf(builder, Int(builder, isReal),
            [&] { Point(row).store(reduction.rowStores); });
  }
}

/// One pass over one tile. Until the end, its states have `width` lanes.
class RowTiles::Sweep {
public:
  Sweep(RowTiles &tiles, Tile &tile, unsigned pass)
      : tiles(tiles), builder(tiles.builder), reduction(tiles.reduction),
        values(tiles.values), layout(tiles.layout), tile(tile), pass(pass),
        stages(reduction.getReductions(pass)),
        inner(values.nest->getInnermost(Reduction::reduced)),
        outerSizes(values.getSizes(Reduction::reduced).drop_back()) {}

  State run(Int begin, Int end, int64_t maxLength) {
    for (Point &row : tile.rows)
      reduction.prepare(row, pass);
    narrowToFirstHit(begin, end, maxLength);
    // Short runs of an inner loop may all go to the first accumulator.
    SmallVector<int64_t> blocks;
    int64_t block = termsInBlock * (outerSizes.empty() ? layout.getStep() : 1);
    for (;
         roundsOff() && 4 * block < maxLength && blocks.size() < maxBlockLevels;
         block *= termsInBlock)
      blocks.push_back(block);
    State state = takeBlocks(begin, end, blocks, restart({}));
    return layout.isAcross ? state : narrow(state, 1);
  }

private:
  const std::optional<Combiner> &getCombiner(unsigned stage) const {
    return reduction.stages[stage].combiner;
  }

  /// If the pass is a search, leaves only the stretch that decides it.
  void narrowToFirstHit(Int &begin, Int &end, int64_t maxLength) {
    if (layout.isAcross || layout.width == 1 || layout.rows > 1 ||
        llvm::is_contained(
            llvm::map_range(layout.held, std::mem_fn(&HeldValue::pass)), pass))
      return;
    std::optional<Search> search = Search::match(reduction, *values.nest, pass);
    if (!search)
      return;
    unsigned lanes = layout.width, vectors = layout.unroll;
    if (!layout.isStrided) {
      lanes *= search->getDensity();
      vectors = std::max(vectors, minSearchVectors);
    }
    int64_t step = int64_t(lanes) * vectors;
    if (maxLength <= 2 * step)
      return;
    Run run{{}, begin * 0};
    begin =
        search->find(builder, begin, end, lanes, vectors, [&](Int position) {
          return getElements(run, position, lanes, Value()).front();
        });
    end = (begin + step).min(end);
  }

  bool roundsOff() const {
    return llvm::any_of(stages, [&](unsigned stage) {
      return getCombiner(stage) &&
             llvm::any_of(llvm::seq<unsigned>(
                              reduction.graph.stages[stage].isStored.size()),
                          [&](unsigned result) {
                            return getCombiner(stage)->getKind(result) ==
                                   arith::AtomicRMWKind::addf;
                          });
    });
  }

  Partial begin(unsigned row, unsigned stage, unsigned lanes) {
    Partial partial = reduction.begin(tile.rows[row], stage);
    for (Value &value : partial)
      if (!layout.isAcross)
        value = Lanes{builder, lanes}.splat(value);
      else if (lanes > layout.width)
        value = repeat(builder, value, lanes / layout.width);
    return partial;
  }

  /// The state in which a block starts, given the one so far, if any.
  State restart(ValueRange state) {
    return tiles.map(
        pass, [&](unsigned row, unsigned stage, size_t first, size_t size) {
          return state.empty() || getCombiner(stage)
                     ? begin(row, stage, layout.width)
                     : Partial(state.slice(first, size));
        });
  }

  State narrow(ValueRange state, unsigned lanes) {
    return tiles.map(
        pass, [&](unsigned, unsigned stage, size_t first, size_t size) {
          return mergeLanes(builder, *getCombiner(stage),
                            Partial(state.slice(first, size)), lanes);
        });
  }

  State takeBlocks(Int begin, Int end, ArrayRef<int64_t> blocks,
                   ValueRange state) {
    if (blocks.empty())
      return takeRange(begin, end, state);
    return buildFold(builder, begin, end, blocks.back(), state,
                     [&](Int first, ValueRange total) {
                       Int last = (first + blocks.back()).min(end);
                       State block = takeBlocks(first, last, blocks.drop_back(),
                                                restart(total));
                       return tiles.merge(pass, total, block);
                     });
  }

  /// A stretch of the innermost reduced loop.
  struct Run {
    SmallVector<Value> outerCoordinates;
    /// The row-major position of the loop's first point.
    Int start;
  };

  State takeRange(Int begin, Int end, ValueRange state) {
    if (outerSizes.empty())
      return takeRun({{}, begin * 0}, begin, end, state);
    Int length = Int(builder, values.sizes[inner]).max(1);
    Int firstRun = begin / length;
    return buildFold(
        builder, firstRun, end.ceilDiv(length), 1, state,
        [&](Int number, ValueRange carried) {
          Run run{delinearize(number, outerSizes), number * length};
          Int first = (begin - run.start).max(0);
          return takeRun(run, first, (end - run.start).min(length), carried);
        });
  }

  /// Takes whole trips, then whole vectors, then a part of one.
  State takeRun(const Run &run, Int begin, Int end, State state) {
    const Extent &size = values.nest->sizes[inner];
    std::optional<int64_t> known = size.getConstant();
    unsigned step = layout.getStep(), unit = step / layout.unroll;
    auto roundDown = [&](unsigned multiple) {
      return mayLeaveRest(size, multiple) ? end - (end - begin) % multiple
                                          : end;
    };
    bool hasVectors = !known || *known >= unit || !outerSizes.empty();
    if (layout.unroll > 1 && known.value_or(step) >= step) {
      Int rest = roundDown(step);
      state = takeTrips(run, begin, rest, state);
      begin = rest;
      hasVectors = known && outerSizes.empty() ? *known % step >= unit
                                               : mayLeaveRest(size, step);
    }
    auto takeVector = [&](Int position, Value numActive, ValueRange carried) {
      std::vector<Point> elements =
          getElements(run, position, layout.width, numActive);
      return tiles.map(
          pass, [&](unsigned row, unsigned stage, size_t first, size_t size) {
            return reduction.accumulate(elements[row], stage,
                                        Partial(carried.slice(first, size)));
          });
    };
    bool hasPart = mayLeaveRest(size, unit);
    if (hasVectors && !(hasPart && layout.isStrided)) {
      Int rest = roundDown(unit);
      state = buildFold(builder, begin, rest, unit, state,
                        [&](Int position, ValueRange carried) {
                          return takeVector(position, Value(), carried);
                        });
      begin = rest;
    }
    if (!hasPart)
      return state;
    if (layout.isStrided)
      return buildFold(builder, begin, end, unit, state,
                       [&](Int position, ValueRange carried) {
                         return takeVector(position, (end - position).min(unit),
                                           carried);
                       });
    return buildBranch(
        builder, begin.lt(end),
        [&] {
          bool isKnown = known && outerSizes.empty();
          return takeVector(
              begin, isKnown ? begin * 0 + *known % unit : end - begin, state);
        },
        [&] { return state; });
  }

  /// Along a row, the vectors of a trip are one wide vector, whose parts LLVM
  /// interleaves. Across rows they are separate chains, unless they join.
  State takeTrips(const Run &run, Int begin, Int end, ValueRange state) {
    unsigned chains =
        layout.isAcross && !layout.joinsPoints ? layout.unroll : 1;
    unsigned lanes = layout.width * layout.unroll / chains;
    auto getExtremum = [&](unsigned stage) {
      return layout.isAcross ? std::nullopt
                             : Extremum::match(reduction.graph.stages[stage].op,
                                               *getCombiner(stage));
    };
    // Calls `transform` on the values of each reduction in each row.
    auto forEach = [&](ValueRange &carried, auto transform) {
      return tiles.map(pass,
                       [&](unsigned row, unsigned stage, size_t, size_t size) {
                         std::optional<Extremum> extremum = getExtremum(stage);
                         size = extremum ? Extremum::numValues : size;
                         Partial partial(carried.take_front(size));
                         carried = carried.drop_front(size);
                         return transform(row, stage, extremum, partial);
                       });
    };
    State fresh =
        tiles.map(pass, [&](unsigned row, unsigned stage, size_t, size_t) {
          Partial partial = this->begin(row, stage, lanes);
          std::optional<Extremum> extremum = getExtremum(stage);
          return extremum ? extremum->begin(builder, partial) : partial;
        });
    State initial;
    for ([[maybe_unused]] unsigned chain : llvm::seq(chains))
      llvm::append_range(initial, fresh);

    State totals = buildFold(
        builder, begin, end, layout.getStep(), initial,
        [&](Int position, ValueRange carried) {
          State next;
          for (unsigned chain : llvm::seq(chains)) {
            std::vector<Point> elements =
                getElements(run, position + chain, lanes, Value());
            auto take = [&](unsigned row, unsigned stage, auto extremum,
                            const Partial &partial) {
              if (!extremum)
                return reduction.accumulate(elements[row], stage, partial);
              return extremum->accumulate(
                  builder, partial,
                  elements[row].evaluate(stage,
                                         getCombiner(stage)->getElements())[0]);
            };
            llvm::append_range(next, forEach(carried, take));
          }
          return next;
        });
    State merged(state);
    ValueRange rest = totals;
    for ([[maybe_unused]] unsigned chain : llvm::seq(chains)) {
      State total = forEach(
          rest, [&](unsigned, unsigned, auto extremum, const Partial &partial) {
            return extremum ? extremum->finish(builder, partial) : partial;
          });
      merged = tiles.merge(pass, merged, narrow(total, layout.width));
    }
    return merged;
  }

  /// The points of each row at one place, with their stores done.
  std::vector<Point> getElements(const Run &run, Int position, unsigned count,
                                 Value numActive) {
    std::vector<Point> elements;
    for (Point &row : tile.rows) {
      Lanes lanes = row.lanes;
      if (!layout.isAcross)
        std::tie(lanes.count, lanes.numActive) = std::pair(count, numActive);
      Point first(values, lanes, layout.laneLoop);
      first.coordinates = row.coordinates;
      llvm::copy(run.outerCoordinates,
                 first.coordinates.begin() + inner - outerSizes.size());
      first.coordinates[inner] = position;
      if (count > lanes.count) {
        elements.push_back(joinPoints(first, count / lanes.count));
        continue;
      }
      Point &element = elements.emplace_back(first);
      reduction.inherit(element, row, pass);
      exchangeHeld(element, run.start + position);
      if (pass + 1 < reduction.numPasses || reduction.fullStores.empty())
        continue;
      // An output may be an input, so the reductions load before it changes.
      for (unsigned stage : stages)
        for (unsigned operand : llvm::seq<unsigned>(
                 reduction.graph.stages[stage].op.getNumDpsInputs()))
          if (reduction.graph.stages[stage].reads(operand))
            element.getOperand(stage, operand);
      element.store(reduction.fullStores);
    }
    return elements;
  }

  /// Writes the values that this pass is first to have, and reads earlier ones.
  void exchangeHeld(Point &element, Int position) {
    Int fits =
        Int(builder, values.counts[Reduction::reduced]).le(layout.capacity);
    unsigned lanes = element.lanes.count;
    for (auto [number, held] : llvm::enumerate(layout.held)) {
      const Scratch &buffer = tiles.buffers[number];
      StageResult result = held.result;
      Int offset = position * layout.getRowLanes();
      if (held.pass == pass) {
        Value value = element.getResult(result);
        buildIf(builder, fits | position.lt(layout.capacity),
                [&] { buffer.store(builder, offset, value); });
      } else if (held.pass < pass) {
        Int last = position + lanes / layout.getRowLanes();
        using Values = SmallVector<Value>;
        element.setResult(
            result,
            buildBranch(
                builder, fits | last.le(layout.capacity),
                [&] { return Values{buffer.load(builder, offset, lanes)}; },
                [&] { return Values{Point(element).getResult(result)}; })[0]);
      }
    }
  }

  RowTiles &tiles;
  ImplicitLocOpBuilder &builder;
  const Reduction &reduction;
  const NestValues &values;
  const RowLayout &layout;
  Tile &tile;
  unsigned pass;
  SmallVector<unsigned> stages;
  unsigned inner;
  ArrayRef<Value> outerSizes;
};

State RowTiles::sweep(Tile &tile, unsigned pass, Int begin, Int end,
                      int64_t maxLength) {
  return Sweep(*this, tile, pass).run(begin, end, maxLength);
}

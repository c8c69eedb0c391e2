//===- ProductTiles.h - A product's tiles on a GPU, and their way out -----===//

#ifndef SUPEROPT_LIB_SCHEDULE_GPU_PRODUCTTILES_H
#define SUPEROPT_LIB_SCHEDULE_GPU_PRODUCTTILES_H

#include "GPUProduct.h"
#include "Launch.h"

#include <deque>

namespace mlir::superopt {

/// A row-major array in the workspace.
struct Scratch {
  Scratch(ImplicitLocOpBuilder &builder, ArrayRef<Value> sizes, Type element);
  void free(ImplicitLocOpBuilder &builder) const;

  Value memref, address, pointer;
};

/// Lets the GPU choose between a product of bf16 parts and the exact one.
struct ProductGuard {
  static constexpr int64_t numFlags = 512;
  /// If set, bytes of which some are not 0 unless the parts hold all factors.
  Value flags;
  bool runsIfFlagged = false;
  /// If not 0, the most terms that tensor cores may add up on their own.
  int64_t termsPerSum = 0;
};

/// The host's values for one variant of a product with a nonempty output.
struct ProductCall {
  Int getCount(Contraction::Group group) const {
    return {builder, values.counts[group]};
  }
  Int createWord(int64_t value) const {
    return {builder, builder.getI32Type(), value};
  }
  /// Converts an integer of no less than 0 to `i32`, or to `i64`.
  Int toWord(Value value) const;
  Int toLong(Value value) const;

  /// Makes the strides of this variant those that `access` expects. Returns
  /// whether they are, and its vectors are aligned and within their rows.
  Int assume(const Access &access);
  /// The stride of a stream along a group. Adds to `holds` that the group's
  /// loops act as one.
  Int getStride(unsigned stream, Contraction::Group group, Int &holds) const;

  /// Builds a launch that does nothing unless the guard lets it.
  LaunchedKernel launch(const Launch &launch,
                        function_ref<void()> buildThread) const;

  ImplicitLocOpBuilder &builder;
  SymbolTable &symbols;
  const GPUProduct &product;
  NestValues values;
  /// With more than one slice of K, each has an array in `partials`.
  int64_t split;
  Value partials;
  ProductGuard guard;
};

/// Builds in front of the kernel what `emitVariants` does, unless the output is
/// empty, and then adds up the slices of K.
void emitProduct(const GPUProduct &product, SymbolTable &symbols, int64_t split,
                 function_ref<void(const ProductCall &)> emitVariants,
                 ProductGuard guard = {});

/// Likewise for an f32 product with a precision. `emitVariants` gets the
/// product of its bf16 parts, which has no prologue.
void emitPartsProduct(const GPUProduct &product, SymbolTable &symbols,
                      int64_t split,
                      function_ref<void(const ProductCall &)> emitVariants);

/// Where a tile of the output starts, as `i64`, and its slice of K as `i32`.
struct ProductTile {
  Value batch, row, column, slice;
  /// Whether it may reach past the last row, or column.
  bool isRagged[2];
};

/// The output cut into tiles, each of which is one job for each slice of K.
class TileGrid {
public:
  /// Builds host code. Within a job, `parts` blocks may share the slice.
  TileGrid(const ProductCall &call, int64_t rows, int64_t columns,
           int64_t depth, int64_t parts = 1);

  /// Neighbouring jobs lie in a square, so that they share data in the cache.
  ProductTile locate(Int job) const;
  /// The first and the last-plus-one step of `depth` along K.
  std::pair<Int, Int> getTrips(Int part) const;

  /// As an `i64` that fits in 31 bits.
  Value jobs;

private:
  const ProductCall &call;
  int64_t rows, columns;
  Value tilesDown, tilesAcross, tiles, trips, tripsPerPart;
};

/// Where a thread's accumulators lie in a tile: runs of `length` columns.
struct Fragments {
  /// The thread's first row and column, as `i32`.
  Value row, column;
  unsigned length;
  /// The rows and columns from there to each run.
  SmallVector<std::pair<int64_t, int64_t>> offsets;
};

/// Takes a thread's part of a tile through the epilogue. What lies outside the
/// output is computed at its edge, and not stored.
class TileWriter {
public:
  /// Accesses have `width` elements, which divides the length of a run.
  TileWriter(const ProductCall &call, const ProductTile &tile,
             const Fragments &fragments, unsigned width);

  /// Starts the epilogue's loads, as far as `registers` hold them.
  void preload(int64_t registers);
  /// Stores the outputs, given a vector for each run.
  void write(ArrayRef<Value> totals);
  /// The kernel's only result at a run whose length is the width.
  Value compute(unsigned run, Value total);

private:
  struct Piece {
    Point point;
    Value row, column, isInside;
  };
  void writePartial(const Piece &piece, Value total) const;

  const ProductCall &call;
  ProductTile tile;
  Fragments fragments;
  unsigned width;
  std::deque<Piece> pieces;
  /// The streams that the epilogue loads.
  SmallVector<unsigned> inputs;
};

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_SCHEDULE_GPU_PRODUCTTILES_H

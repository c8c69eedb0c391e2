//===- RowLayout.h - How a GPU's threads share a reduction ----------------===//
//
// A group of threads shares a row, and takes its items in turn. An item is one
// access: a vector along the row if the row is contiguous, and otherwise one
// element each of neighbouring rows, which are then called columns.
//
//===----------------------------------------------------------------------===//

#ifndef SUPEROPT_LIB_SCHEDULE_GPU_ROWLAYOUT_H
#define SUPEROPT_LIB_SCHEDULE_GPU_ROWLAYOUT_H

#include "../Reduction.h"
#include "../Sketches.h"
#include "OnlineSum.h"

namespace mlir::superopt {

/// What all GPU sketches of a reduction kernel know of it.
struct RowKernel {
  RowKernel(Reduction analyzed, const Target &target);
  RowKernel(const RowKernel &) = delete;

  unsigned getElementBytes(unsigned stream) const;
  /// Whether a pass before `pass` loads the stream.
  bool isReread(unsigned pass, unsigned stream) const;
  /// The elements in 16 bytes of the narrowest large operand.
  int64_t getNaturalWidth() const;

  struct Pass {
    SmallVector<unsigned> reductions;
    /// The streams that move along the row, without twins.
    SmallVector<unsigned> loads, stores;
    /// For an element: of all its stages, and of those that no earlier pass
    /// has.
    double cost = 0, newCost = 0;
  };

  const Target &target;
  Reduction reduction;
  /// The same streams, with and without the guess that they are row-major.
  Nest dense, strided;
  SmallVector<Pass, 0> passes;
  /// For each stage, the most bytes of each value of a partial result.
  SmallVector<SmallVector<unsigned, 2>> partialBytes;
  /// The loads that several passes have.
  SmallVector<unsigned> rereads;
  /// The stream with the most bytes, whose accesses must coalesce.
  std::optional<unsigned> lead;
  bool hasColumns = false;
  std::optional<OnlineSum> online;
};

/// The partial results that a thread loads from scratch memory at once.
constexpr int64_t gatherUnroll = 4;

/// Where a row stays between passes.
enum class Holding : uint8_t { Nowhere, Registers, Shared };

/// The decisions of a schedule.
struct RowPlan {
  /// The threads of a group within one block, and the groups in a block.
  int64_t threads = 1, groups = 1;
  /// The elements in an item, and the items that a thread loads at once.
  int64_t width = 1, unroll = 1;
  /// At most this many rows share a thread: rows that have operands in common,
  /// or that are too short to keep it busy.
  int64_t tile = 1;
  /// The blocks that a group spans.
  int64_t cluster = 1;
  /// If not 0, rows are split among about this many blocks in all.
  int64_t blocks = 0;
  Holding holding = Holding::Nowhere;
  bool isOnline = false;
  /// If set, only this stage is reduced across threads.
  std::optional<unsigned> onlyStage = {};

  /// Why the decisions do not go together, or nothing.
  StringRef findConflict() const;
  bool operator==(const RowPlan &) const = default;
};

/// What to take a kernel's dynamic sizes for; 0 leaves it to `Extent::guess`.
struct RowSizes {
  int64_t rows = 0, length = 0;
};

/// A plan applied to a nest, with no more width than the nest's types allow.
struct RowLayout {
  RowLayout(const RowKernel &kernel, const Nest &nest, RowPlan plan,
            RowSizes sizes = {});

  /// Whether each thread of a group computes all of this reduction.
  bool isSerial(unsigned stage) const;

  /// The lanes of an item along the row, and across rows.
  int64_t getLanesAlong() const { return kernel.hasColumns ? 1 : plan.width; }
  int64_t getLanesAcross() const { return kernel.hasColumns ? plan.width : 1; }
  int64_t getBlockThreads() const { return plan.threads * plan.groups; }
  /// The threads of a group in one warp, and the warps that it spans.
  int64_t getThreadsInWarp() const;
  int64_t getWarps() const {
    return plan.threads / getThreadsInWarp() * plan.cluster;
  }
  int64_t getTileRows() const { return llvm::product_of(tile); }
  /// How many of a tile's rows read different elements of a stream.
  int64_t countDistinct(unsigned stream) const;

  /// By the sizes, guessed or known: the blocks that cover all rows, the blocks
  /// that share each row, and the most items that a thread takes.
  int64_t countRowBlocks() const;
  int64_t countParts() const;
  int64_t countItemsPerThread() const;

  /// That of the launch which only merges `parts` partial results of each row.
  RowLayout getLastLayout(int64_t parts) const;

  /// The shared memory for the held row, which comes first.
  int64_t getHeldBytes() const;
  Resources getResources() const;
  double estimate() const;

  /// A stream is accessed `width` elements at a time along `loop`.
  struct Access {
    unsigned loop = 0;
    int64_t width = 1;
    bool isAligned = false;
  };

  const RowKernel &kernel;
  const Nest &nest;
  RowPlan plan;
  /// For each loop of the nest, its size or a guess.
  SmallVector<int64_t> sizes;
  unsigned laneLoop;
  /// For each parallel loop, the rows of a tile along it.
  SmallVector<int64_t> tile;
  /// Whether they lie far apart, so that each coalesces with its neighbours.
  bool isTileSpread = false;
  SmallVector<Access> accesses;
  /// Whether single elements come before and after a row's aligned vectors.
  bool hasHead = false, hasTail = false;

private:
  void chooseTile();
  bool chooseAccesses();
};

/// The bytes that an array takes in a buffer of several.
int64_t getArrayBytes(unsigned elementBytes, int64_t count);

/// The plan with the least estimate that has the decisions of `plan` that are
/// not 0. `splits` says whether to look for `blocks`.
RowPlan findBestPlan(const RowKernel &kernel, RowPlan plan, bool splits,
                     RowSizes sizes = {});

/// Whether the operands of a call suit the layout.
Int createFitTest(ImplicitLocOpBuilder &builder, const RowLayout &layout,
                  const NestValues &values);

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_SCHEDULE_GPU_ROWLAYOUT_H

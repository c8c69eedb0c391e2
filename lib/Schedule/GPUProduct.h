//===- GPUProduct.h - What the GPU's sketches for products share ----------===//

#ifndef SUPEROPT_LIB_SCHEDULE_GPUPRODUCT_H
#define SUPEROPT_LIB_SCHEDULE_GPUPRODUCT_H

#include "Contraction.h"
#include "Sketches.h"
#include "superopt/Target/Precision.h"

namespace mlir::superopt {

/// Streams that a thread accesses together, `width` points along `loop` at a
/// time.
struct Access {
  SmallVector<unsigned> streams;
  unsigned loop, width;
};

/// A contraction with its true strides. Where types leave those open, the last
/// dimension is expected to be contiguous, and the host tests that.
class GPUProduct : public Contraction {
public:
  explicit GPUProduct(Contraction contraction);
  GPUProduct(const GPUProduct &) = delete;

  /// The group of the output that a factor moves along.
  static Group getGroup(Side side) { return side == Lhs ? M : N; }
  Group getGroupOf(unsigned loop) const;

  /// The points of a group, for heuristics.
  int64_t guess(Group group) const { return nest.getCount(group).guess(); }
  bool isStatic() const;
  /// Whether `divisor` is known to divide the points of a group.
  bool divides(int64_t divisor, Group group) const;

  /// The type of both factors, if tensor cores multiply it exactly: f16 or
  /// bf16, summed in f32.
  Type getNarrowType() const;
  /// How tensor cores may compute an f32 product.
  std::optional<Precision> getPrecision() const;
  /// The 16-bit products that they need for it: 1 if it is one already.
  int64_t countProducts() const;
  bool hasAnyPrologue() const { return hasPrologue(Lhs) || hasPrologue(Rhs); }

  /// The loop along which a stream is expected to be contiguous.
  std::optional<unsigned> getUnitLoop(unsigned stream) const;
  /// The widest access, up to `width`, that the types do not rule out. A factor
  /// is read along K or along its own group, as its memory runs.
  Access getFactorAccess(Side side, unsigned width) const;
  Access getOutputAccess(unsigned width) const;
  bool isAlongK(Side side) const {
    return getGroupOf(getFactorAccess(side, 1).loop) == K;
  }

  /// The one result that the kernel stores, unless there are several.
  std::optional<StageResult> getOnlyResult() const;
  unsigned getStream(StageResult result) const;

  /// The group along which an operand of a stage is contiguous, if it is a
  /// batch of matrices whose rows are expected to start at multiples of
  /// `alignment` bytes. It may be an intermediate.
  std::optional<Group> getMatrixLayout(unsigned stage, unsigned operand,
                                       int64_t alignment) const;

  /// The bytes that the kernel must move.
  double countBytes() const;
  /// The cost for each element of a factor's prologue, and of the epilogue.
  double getPrologueCost(Side side, const Target &target) const;
  double getEpilogueCost(const Target &target) const;
  /// The microseconds of the kernels that `parts` would be on their own.
  double estimateApart(Parts parts, const Target &target) const;
  /// The microseconds to split f32 factors into parts, and to guard them.
  double estimateParts(const Target &target) const;
  /// The microseconds to write and add up `split` partial products.
  double estimateSlices(int64_t split, const Target &target) const;

  /// Makes `parts` kernels of their own, and has `emit` build the rest.
  void emitWithout(Parts parts,
                   function_ref<void(const GPUProduct &)> emit) const;

  static constexpr Parts prologues{.initial = false, .epilogue = false};

  Nest nest;

private:
  /// The stages that compute an operand of the product.
  SmallVector<unsigned> getSources(unsigned operand) const;
  Access narrow(Access access) const;
};

/// The step that splits K among blocks, with the decision `split`.
ScheduleStep getSplitStep();

/// Makes the open decisions among `options` so that `price` is least. That
/// returns nothing for decisions that do not go together.
void chooseCheapest(Choice &choice, ArrayRef<Decision> options,
                    function_ref<std::optional<double>(Choice &)> price);

void addBlockProductSketches(const Contraction &contraction,
                             const Target &target, SketchList &list);
void addCublasSketch(const Contraction &contraction, const Target &target,
                     SketchList &list);
void addWarpgroupSketch(const Contraction &contraction, const Target &target,
                        SketchList &list);

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_SCHEDULE_GPUPRODUCT_H

//===- GPUProduct.h - A contraction as the GPU's emitters see it ----------===//

#ifndef SUPEROPT_LIB_SCHEDULE_GPU_GPUPRODUCT_H
#define SUPEROPT_LIB_SCHEDULE_GPU_GPUPRODUCT_H

#include "../Contraction.h"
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

  /// Whether `divisor` is known to divide the points of a group.
  bool divides(int64_t divisor, Group group) const;

  /// The type of both factors, if tensor cores multiply it exactly: f16 or
  /// bf16, summed in f32.
  Type getNarrowType() const { return narrowType; }
  /// How tensor cores may compute an f32 product.
  std::optional<Precision> getPrecision() const { return precision; }
  /// The 16-bit products that they need for it: 1 if it is one already.
  int64_t countProducts() const;
  bool hasAnyPrologue() const { return hasPrologue(Lhs) || hasPrologue(Rhs); }

  /// The loop along which a stream is expected to be contiguous.
  std::optional<unsigned> getUnitLoop(unsigned stream) const;
  /// The widest access, up to `width`, that the types do not rule out. A factor
  /// is read along K or along its own group, as its memory runs.
  Access getFactorAccess(Side side, unsigned width) const;
  Access getOutputAccess(unsigned width) const;
  bool isAlongK(Side side) const { return alongK[side]; }

  /// The one result that the kernel stores, unless there are several.
  std::optional<StageResult> getOnlyResult() const;
  unsigned getStream(StageResult result) const;

  /// The group along which an operand of a stage is contiguous, if it is a
  /// batch of matrices whose rows are expected to start at multiples of
  /// `alignment` bytes. It may be an intermediate.
  std::optional<Group> getMatrixLayout(unsigned stage, unsigned operand,
                                       int64_t alignment) const;

  /// The stages that compute an operand of the product.
  SmallVector<unsigned> getSources(unsigned operand) const;

  /// Makes `parts` kernels of their own, and has `emit` build the rest.
  void emitWithout(Parts parts,
                   function_ref<void(const GPUProduct &)> emit) const;

  static constexpr Parts prologues{.initial = false, .epilogue = false};

  Nest nest;

private:
  Access narrow(Access access) const;

  Type narrowType;
  std::optional<Precision> precision;
  bool alongK[2];
};

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_SCHEDULE_GPU_GPUPRODUCT_H

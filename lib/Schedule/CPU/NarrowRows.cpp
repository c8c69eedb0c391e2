//===- NarrowRows.cpp - Vectors over several points of a few rows ---------===//

#include "NarrowRows.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::superopt;

bool cpu::canJoinPoints(const Reduction &reduction, const Nest &nest,
                        unsigned laneLoop) {
  if (reduction.numPasses > 1 || !reduction.fullStores.empty())
    return false;
  for (auto [stage, info] : llvm::zip(reduction.graph.stages, reduction.stages))
    if (stage.op.getBody()
            ->walk([](linalg::IndexOp) { return WalkResult::interrupt(); })
            .wasInterrupted() ||
        (info.role == Reduction::Role::Reduce &&
         (!info.combiner || info.combiner->needsPosition())))
      return false;
  return llvm::all_of(nest.streams, [&](const Nest::Stream &stream) {
    const Extent &across = stream.strides[laneLoop];
    const Extent &along = stream.strides[nest.getInnermost(Reduction::reduced)];
    return along == 0 || (across == 0 && along == 1) ||
           (across == 1 && along == nest.sizes[laneLoop]);
  });
}

static Value shuffle(ImplicitLocOpBuilder &builder, Value vector, int64_t lanes,
                     function_ref<int64_t(int64_t)> getSource) {
  return vector::ShuffleOp::create(
      builder, vector, vector,
      llvm::map_to_vector(llvm::seq(lanes), getSource));
}

Value cpu::repeat(ImplicitLocOpBuilder &builder, Value vector, unsigned times) {
  int64_t lanes = cast<VectorType>(vector.getType()).getNumElements();
  return shuffle(builder, vector, lanes * times,
                 [&](int64_t lane) { return lane % lanes; });
}

/// Each lane of `vector`, `times` times. A load repeats a short vector for
/// nothing, and then no lane has far to go; a fence keeps LLVM to those steps.
static Value stretch(ImplicitLocOpBuilder &builder, Value vector,
                     unsigned times) {
  int64_t lanes = cast<VectorType>(vector.getType()).getNumElements();
  Value copies = cpu::repeat(builder, vector, times);
  if (getElementTypeOrSelf(copies).isF32())
    copies = LLVM::CallIntrinsicOp::create(
                 builder, copies.getType(),
                 builder.getStringAttr("llvm.arithmetic.fence"), copies)
                 .getResult(0);
  return shuffle(builder, copies, lanes * times, [&](int64_t lane) {
    return lane / lanes * lanes + lane / times;
  });
}

Point cpu::joinPoints(Point first, unsigned count) {
  ImplicitLocOpBuilder &builder = first.lanes.builder;
  const Nest &nest = *first.values.nest;
  unsigned width = first.lanes.count;
  unsigned inner = nest.getInnermost(Reduction::reduced);
  Point joined(first.values, {builder, width * count}, first.laneLoop);
  Point along(first.values, {builder, count}, inner);
  joined.coordinates = along.coordinates = first.coordinates;
  // The other streams are contiguous, and load as they are.
  for (auto [number, stream] : llvm::enumerate(nest.streams)) {
    if (stream.strides[inner] == 0)
      joined.setLoaded(number, repeat(builder, first.load(number), count));
    else if (stream.strides[first.laneLoop] == 0)
      joined.setLoaded(number, stretch(builder, along.load(number), width));
  }
  return joined;
}

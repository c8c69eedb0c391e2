//===- GPUProduct.cpp - A contraction as the GPU's emitters see it --------===//

#include "GPUProduct.h"
#include "../Generics.h"
#include "../Maps.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::superopt;

GPUProduct::GPUProduct(Contraction contraction)
    : Contraction(std::move(contraction)),
      nest(getNest(/*assumeContiguous=*/false)) {
  Type type = getOperandType(Lhs);
  if ((type.isF16() || type.isBF16()) && type == getOperandType(Rhs) &&
      onlyExtends(Lhs) && onlyExtends(Rhs) && getAccumulatorType().isF32())
    narrowType = type;
  else if (getOutputType().isF32())
    precision = findPrecision(getProduct().op);
  for (Side side : {Lhs, Rhs})
    alongK[side] = getGroupOf(getFactorAccess(side, 1).loop) == K;
}

Contraction::Group GPUProduct::getGroupOf(unsigned loop) const {
  return Group(llvm::upper_bound(nest.groupStarts, loop) -
               nest.groupStarts.begin() - 1);
}

bool GPUProduct::divides(int64_t divisor, Group group) const {
  return nest.getCount(group).factor % divisor == 0;
}

int64_t GPUProduct::countProducts() const {
  return precision ? int64_t(getPartProducts(*precision).size()) : 1;
}

static int64_t getElementBytes(Value memref) {
  return getStorageBytes(getElementTypeOrSelf(memref));
}

std::optional<unsigned> GPUProduct::getUnitLoop(unsigned stream) const {
  std::optional<unsigned> unit;
  unsigned last = 0;
  for (auto [loop, stride] : llvm::enumerate(nest.streams[stream].strides)) {
    if (stride == 1)
      return loop;
    if (stride.terms.size() != 1 || !stride.terms[0].isStride ||
        stride.terms[0].dims.size() != 1 || stride.terms[0].dims[0] < last)
      continue;
    unit = loop;
    last = stride.terms[0].dims[0];
  }
  return unit;
}

/// Whether the known strides of a stream keep multiples of `elements`.
static bool keepsMultiples(ArrayRef<Extent> strides, unsigned unitLoop,
                           int64_t elements) {
  return llvm::all_of(llvm::enumerate(strides), [&](const auto &stride) {
    return stride.index() == unitLoop ||
           stride.value().getConstant().value_or(0) % elements == 0;
  });
}

Access GPUProduct::narrow(Access access) const {
  auto fits = [&] {
    return nest.sizes[access.loop].getConstant().value_or(0) % access.width ==
               0 &&
           llvm::all_of(access.streams, [&](unsigned stream) {
             return getUnitLoop(stream) != access.loop ||
                    keepsMultiples(nest.streams[stream].strides, access.loop,
                                   access.width);
           });
  };
  while (!fits())
    access.width /= 2;
  return access;
}

SmallVector<unsigned> GPUProduct::getSources(unsigned operand) const {
  std::optional<StageResult> source = getProduct().sources[operand];
  return source ? graph.getSlice(source->stage) : SmallVector<unsigned>();
}

Access GPUProduct::getFactorAccess(Side side, unsigned width) const {
  SmallVector<unsigned> streams, stages = getSources(getOperand(side));
  for (auto [number, stream] : llvm::enumerate(nest.streams))
    if (llvm::is_contained(stages, stream.stage) ||
        number == findStream(nest, side))
      streams.push_back(number);
  // The stream that moves along the most loops has the most to load.
  const auto *widest =
      llvm::max_element(streams, [&](unsigned lhs, unsigned rhs) {
        return llvm::count(nest.streams[lhs].strides, Extent(0)) >
               llvm::count(nest.streams[rhs].strides, Extent(0));
      });
  std::optional<unsigned> unit;
  if (widest != streams.end())
    unit = getUnitLoop(*widest);
  Group group = unit && getGroupOf(*unit) == K ? K : getGroup(side);
  return narrow({streams, nest.getInnermost(group), width});
}

Access GPUProduct::getOutputAccess(unsigned width) const {
  SmallVector<unsigned> streams;
  for (auto [number, stream] : llvm::enumerate(nest.streams))
    if (number != findStream(nest, Lhs) && number != findStream(nest, Rhs) &&
        llvm::all_of(nest.getLoops(K),
                     [&](unsigned loop) { return stream.strides[loop] == 0; }))
      streams.push_back(number);
  return narrow({streams, nest.getInnermost(N), width});
}

std::optional<StageResult> GPUProduct::getOnlyResult() const {
  std::optional<StageResult> only;
  for (auto [position, stage] : llvm::enumerate(graph.stages))
    for (auto [result, isStored] : llvm::enumerate(stage.isStored))
      if (isStored && std::exchange(only, StageResult{unsigned(position),
                                                      unsigned(result)}))
        return std::nullopt;
  return only;
}

unsigned GPUProduct::getStream(StageResult result) const {
  return *nest.findStream(result.stage,
                          graph.stages[result.stage].op.getNumDpsInputs() +
                              result.result);
}

std::optional<Contraction::Group>
GPUProduct::getMatrixLayout(unsigned stage, unsigned operand,
                            int64_t alignment) const {
  SmallVector<unsigned> loops;
  int64_t lastSize = 1;
  for (std::optional<unsigned> loop :
       graph.stages[stage].getSubscripts(operand))
    if (loop && nest.positions[*loop]) {
      loops.push_back(*nest.positions[*loop]);
      lastSize = graph.sizes[*loop];
    }
  // The loops of a group must follow one another, to make one dimension.
  loops.erase(llvm::unique(loops), loops.end());
  for (auto [position, loop] : llvm::enumerate(loops)) {
    Group group = getGroupOf(loop);
    if (group != Batch && loop != nest.getInnermost(group) &&
        (position + 1 == loops.size() || loops[position + 1] != loop + 1))
      return std::nullopt;
  }
  if (loops.empty())
    return std::nullopt;

  Value memref = graph.stages[stage].op->getOperand(operand);
  int64_t elements = std::max<int64_t>(alignment / getElementBytes(memref), 1);
  std::optional<unsigned> unit = loops.back();
  std::optional<unsigned> stream = nest.findStream(stage, operand);
  if (stream && llvm::all_of(nest.streams[*stream].strides,
                             std::mem_fn(&Extent::getConstant))) {
    unit = getUnitLoop(*stream);
    if (!unit ||
        !keepsMultiples(nest.streams[*stream].strides, *unit, elements))
      return std::nullopt;
  } else if (ShapedType::isStatic(lastSize) && lastSize % elements) {
    return std::nullopt;
  }
  Group group = getGroupOf(*unit);
  if (group == Batch || *unit != nest.getInnermost(group))
    return std::nullopt;
  return group;
}

void GPUProduct::emitWithout(
    Parts parts, function_ref<void(const GPUProduct &)> emit) const {
  KernelOp rest = splitOff(parts);
  emit(GPUProduct(*Contraction::match(rest)));
  rest.erase();
}

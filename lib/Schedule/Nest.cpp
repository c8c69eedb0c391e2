//===- Nest.cpp - The loops and addresses of a kernel ---------------------===//

#include "Nest.h"
#include "Buffers.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::superopt;

Extent Extent::operator*(const Extent &other) const {
  Extent result = *this;
  result.factor = static_cast<uint64_t>(factor) * other.factor;
  llvm::append_range(result.terms, other.terms);
  if (result.factor == 0)
    result.terms.clear();
  return result;
}

bool Extent::operator==(const Extent &other) const {
  return factor == other.factor &&
         std::is_permutation(terms.begin(), terms.end(), other.terms.begin(),
                             other.terms.end());
}

int64_t Extent::guess() const {
  constexpr double limit = 0x1p60;
  return std::clamp(std::ldexp(double(factor), 10 * terms.size()), -limit,
                    limit);
}

static Extent getSize(Value memref, unsigned dim) {
  auto type = cast<MemRefType>(memref.getType());
  if (type.isDynamicDim(dim))
    return Extent({memref, {dim}, /*isStride=*/false});
  return type.getDimSize(dim);
}

/// The sum of the true strides of `dims`.
static Extent getStride(Value memref, ArrayRef<unsigned> dims) {
  SmallVector<int64_t> strides =
      cast<MemRefType>(memref.getType()).getStridesAndOffset().first;
  uint64_t sum = 0;
  for (unsigned dim : dims) {
    if (ShapedType::isDynamic(strides[dim]))
      return Extent(
          {memref, SmallVector<unsigned, 1>(dims), /*isStride=*/true});
    sum += strides[dim];
  }
  return int64_t(sum);
}

static Extent getLoopSize(const StageGraph &graph, unsigned loop) {
  if (ShapedType::isStatic(graph.sizes[loop]))
    return graph.sizes[loop];
  const Stage &anchor = graph.stages[graph.anchor];
  for (auto [number, operand] : llvm::enumerate(anchor.op->getOperands()))
    for (auto [dim, subscript] : llvm::enumerate(anchor.getSubscripts(number)))
      if (subscript == loop)
        return getSize(operand, dim);
  llvm_unreachable("each loop of a generic is a subscript");
}

/// The strides of a stream along the loops of the graph.
static SmallVector<Extent>
getStrides(Value memref, const LoopMap &subscripts, ArrayRef<Extent> sizes,
           bool assumeContiguous,
           SmallVectorImpl<Nest::Assumption> &assumptions) {
  auto type = cast<MemRefType>(memref.getType());
  bool isKnown = ShapedType::isStaticShape(type.getStridesAndOffset().first);
  bool isContiguous = type.getLayout().isIdentity();
  SmallVector<Extent> strides(sizes.size(), 0);
  Extent dense = 1;
  for (unsigned dim : llvm::reverse(llvm::seq<unsigned>(subscripts.size()))) {
    std::optional<unsigned> loop = subscripts[dim];
    if (!loop) {
      dense = dense * getSize(memref, dim);
      continue;
    }
    // A loop that subscripts twice walks a diagonal.
    SmallVector<unsigned> dims;
    for (auto [other, subscript] : llvm::enumerate(subscripts))
      if (subscript == loop)
        dims.push_back(other);
    if (dims.size() > 1 || !(isContiguous || (assumeContiguous && !isKnown))) {
      strides[*loop] = getStride(memref, dims);
    } else {
      strides[*loop] = dense;
      if (!isContiguous)
        assumptions.push_back({memref, dim, dense});
    }
    dense = dense * sizes[*loop];
  }
  return strides;
}

Nest::Nest(const StageGraph &graph, ArrayRef<SmallVector<unsigned>> groups,
           bool assumeContiguous)
    : graph(&graph), positions(graph.sizes.size()) {
  SmallVector<Extent> loopSizes;
  for (unsigned loop : llvm::seq<unsigned>(graph.sizes.size()))
    loopSizes.push_back(getLoopSize(graph, loop));

  llvm::BitVector isIndexed(loopSizes.size());
  SmallVector<SmallVector<Extent>, 0> loopStrides;
  for (auto [position, stage] : llvm::enumerate(graph.stages)) {
    stage.op.getBody()->walk([&](linalg::IndexOp index) {
      if (std::optional<unsigned> loop = stage.loops[index.getDim()])
        isIndexed.set(*loop);
    });
    size_t numInputs = stage.op.getNumDpsInputs();
    for (auto [number, operand] : llvm::enumerate(stage.op->getOperands())) {
      bool isLoaded = stage.reads(number) && !stage.sources[number];
      bool isStored = number >= numInputs && stage.isStored[number - numInputs];
      if (!isa<MemRefType>(operand.getType()) || !(isLoaded || isStored))
        continue;
      streams.push_back({unsigned(position), unsigned(number), operand, {}});
      loopStrides.push_back(getStrides(operand, stage.getSubscripts(number),
                                       loopSizes, assumeContiguous,
                                       assumptions));
    }
  }

  auto canMerge = [&](unsigned outer, unsigned inner) {
    return !isIndexed[outer] && !isIndexed[inner] &&
           llvm::all_of(loopStrides, [&](ArrayRef<Extent> strides) {
             return strides[outer] == strides[inner] * loopSizes[inner];
           });
  };
  for (ArrayRef<unsigned> group : groups) {
    groupStarts.push_back(sizes.size());
    std::optional<unsigned> previous;
    for (unsigned loop : group) {
      if (loopSizes[loop] == 1)
        continue;
      bool merges = previous && canMerge(*previous, loop);
      sizes.push_back(merges ? sizes.pop_back_val() * loopSizes[loop]
                             : loopSizes[loop]);
      for (auto [stream, strides] : llvm::zip(streams, loopStrides)) {
        stream.strides.truncate(sizes.size() - 1);
        stream.strides.push_back(strides[loop]);
      }
      positions[loop] = sizes.size() - 1;
      previous = loop;
    }
    if (previous)
      continue;
    sizes.push_back(1);
    for (Stream &stream : streams)
      stream.strides.push_back(0);
  }
  groupStarts.push_back(sizes.size());
  for (Stream &stream : streams)
    while (streams[stream.twin].memref != stream.memref ||
           streams[stream.twin].strides != stream.strides)
      ++stream.twin;
}

Extent Nest::getCount(unsigned group) const {
  Extent count = 1;
  for (unsigned loop : getLoops(group))
    count = count * sizes[loop];
  return count;
}

std::optional<unsigned> Nest::findStream(unsigned stage,
                                         unsigned operand) const {
  for (auto [position, stream] : llvm::enumerate(streams))
    if (stream.stage == stage && stream.operand == operand)
      return position;
  return std::nullopt;
}

NestValues::NestValues(ImplicitLocOpBuilder &builder, const Nest &nest,
                       unsigned addressSpace)
    : nest(&nest) {
  DenseMap<Value, Placement> placements;
  auto place = [&](Value memref) -> const Placement & {
    return placements.try_emplace(memref, builder, memref).first->second;
  };
  auto buildTerm = [&](const Extent::Term &term) {
    Int sum(builder, builder.getIndexType(), 0);
    for (unsigned dim : term.dims) {
      if (isIntermediate(term.memref)) {
        auto allocation = term.memref.getDefiningOp<memref::AllocaOp>();
        return Int(builder,
                   allocation.getDynamicSizes()[allocation.getType()
                                                    .getDynamicDimIndex(dim)]);
      }
      const Placement &buffer = place(term.memref);
      sum = sum + (term.isStride ? buffer.strides : buffer.sizes)[dim];
    }
    return sum;
  };
  auto buildIndex = [&](const Extent &extent) {
    Int result(builder, builder.getIndexType(), extent.factor);
    for (const Extent::Term &term : extent.terms)
      result = result * buildTerm(term);
    return result;
  };
  auto toI64 = [&](Value index) {
    return builder.createOrFold<arith::IndexCastOp>(builder.getI64Type(),
                                                    index);
  };
  auto build = [&](const Extent &extent) { return toI64(buildIndex(extent)); };

  sizes = llvm::map_to_vector(nest.sizes, build);
  for (unsigned group : llvm::seq<unsigned>(nest.groupStarts.size() - 1))
    counts.push_back(nest.getLoops(group).size() == 1
                         ? sizes[nest.getInnermost(group)]
                         : build(nest.getCount(group)));
  auto pointerType =
      LLVM::LLVMPointerType::get(builder.getContext(), addressSpace);
  for (const Nest::Stream &stream : nest.streams) {
    if (stream.twin < streams.size()) {
      streams.push_back(streams[stream.twin]);
      continue;
    }
    Value address = toI64(place(stream.memref).address);
    Value pointer = LLVM::IntToPtrOp::create(builder, pointerType, address);
    streams.push_back(
        {address, pointer, llvm::map_to_vector(stream.strides, build)});
  }
  Int holds = Int::boolean(builder, true);
  for (const auto &[memref, dim, stride] : nest.assumptions) {
    Int assumed = buildIndex(stride);
    Int isUnit = place(memref).sizes[dim].eq(1);
    holds = holds & (isUnit | place(memref).strides[dim].eq(assumed));
  }
  isValid = holds;
}

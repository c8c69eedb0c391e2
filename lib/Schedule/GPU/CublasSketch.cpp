//===- CublasSketch.cpp - The sketch `cublaslt` ---------------------------===//
//
// The library's kernel is opaque, so what it cannot absorb becomes kernels in
// front of it and behind it. Where the library is missing, or refuses the
// operands, the best of our own sketches runs in its place.
//
//===----------------------------------------------------------------------===//

#include "../Loops.h"
#include "../Maps.h"
#include "CublasEpilogue.h"
#include "ProductSketch.h"
#include "ProductTiles.h"

using namespace mlir;
using namespace mlir::superopt;
using enum Contraction::Group;
using enum Contraction::Side;

/// The address of a stream, and its strides along the batch and two groups.
static SmallVector<Value> getMatrix(const ProductCall &call, unsigned stream,
                                    Contraction::Group down,
                                    Contraction::Group across, Int &holds) {
  return {call.values.streams[stream].address,
          call.getStride(stream, Batch, holds),
          call.getStride(stream, down, holds),
          call.getStride(stream, across, holds)};
}

/// Room for the partial sums of a split along K, within what NVIDIA advises.
static Int getWorkspaceBytes(const ProductCall &call) {
  constexpr int64_t least = 1 << 20, most = 32 << 20, bytesPerOutput = 256;
  Int outputs = call.getCount(Batch) * call.getCount(M) * call.getCount(N);
  return (outputs.min(most) * bytesPerOutput + least).min(most);
}

/// Builds a copy of the kernel that has the schedule it would without
/// libraries.
static void emitOwnKernel(const ProductCall &call, const Target &target) {
  KernelOp kernel = call.product.kernel;
  auto copy = cast<KernelOp>(call.builder.clone(*kernel));

  double least = INFINITY;
  DesignSpace space(copy, target);
  for (const DesignSpace::Entry &entry : space.getEntries()) {
    if (entry.name == "cublaslt")
      continue;
    std::optional<ScheduleAttr> schedule = llvm::expectedToOptional(
        space.complete(Choice().getSchedule(copy.getContext(), entry.name)));
    if (schedule && space.estimate(*schedule) < least) {
      least = space.estimate(*schedule);
      copy.setScheduleAttr(*schedule);
    }
  }
}

static void emitCall(const ProductCall &call, int64_t algorithm,
                     const Target &target) {
  ImplicitLocOpBuilder &builder = call.builder;
  const GPUProduct &product = call.product;
  CublasEpilogue epilogue =
      *CublasEpilogue::match(product, /*withEpilogue=*/true);
  Int holds = Int::boolean(builder, true);
  SmallVector<Value> matrices[] = {
      getMatrix(call, *product.findStream(product.nest, Lhs), M, K, holds),
      getMatrix(call, *product.findStream(product.nest, Rhs), K, N, holds),
      getMatrix(call, product.getStream(*product.getOnlyResult()), M, N,
                holds)};
  Value bias;
  if (epilogue.bias) {
    bias = call.values.streams[*epilogue.bias].address;
    holds = call.getStride(*epilogue.bias, N, holds).eq(1) & holds;
  }

  Int bytes = getWorkspaceBytes(call);
  Scratch scratch(builder, Value(bytes), builder.getI8Type());
  Type factorType = product.getPrecision() == Precision::TF32
                        ? builder.getTF32Type()
                        : product.getOperandType(Lhs);
  auto tryLibrary = [&]() -> SmallVector<Value> {
    return {CublasOp::create(builder, builder.getI1Type(), call.values.counts,
                             matrices[0], matrices[1], matrices[2], bias,
                             scratch.address, bytes, factorType,
                             epilogue.resultType, epilogue.accumulates,
                             epilogue.activation, algorithm)};
  };
  Int hasRun(builder, buildBranch(builder, holds, tryLibrary, [&] {
               return SmallVector<Value>{holds};
             })[0]);
  scratch.free(builder);
  buildIf(builder, !hasRun, [&] { emitOwnKernel(call, target); });
}

namespace {
class CublasSketch : public ProductSketch {
public:
  CublasSketch(const Contraction &contraction, const Target &target)
      : ProductSketch(contraction, target), parts(GPUProduct::prologues) {
    parts.epilogue = !CublasEpilogue::match(product, /*withEpilogue=*/true);
    parts.initial = parts.epilogue &&
                    !CublasEpilogue::match(product, /*withEpilogue=*/false);
  }

  bool fits() const override {
    Type type = product.getOperandType(Lhs), output = product.getOutputType();
    bool hasTypes =
        product.getNarrowType()
            ? (output.isF32() || output == type) &&
                  (type.isF16() || target.getComputeCapability() >= 80)
            : (type.isF32() || type.isF64()) && type == output &&
                  type == product.getOperandType(Rhs) &&
                  product.onlyExtends(Lhs) && product.onlyExtends(Rhs);
    auto isMatrix = [&](unsigned operand) {
      return product.getMatrixLayout(product.graph.anchor, operand,
                                     /*alignment=*/1);
    };
    return hasTypes && isMatrix(product.getOperand(Lhs)) &&
           isMatrix(product.getOperand(Rhs)) &&
           isMatrix(product.getOutputOperand()) && count(K) > 0;
  }

private:
  std::string getName() const override { return "cublaslt"; }

  SmallVector<ScheduleStep> getSteps() const override {
    return {{ScheduleRule::Library,
             "call the algorithm that cuBLASLt ranks at this place, and give "
             "what it cannot absorb kernels of its own",
             {{"algorithm", {1, 2, 3, 4}, /*anyUpTo=*/16}}}};
  }

  void choose(Choice &choice) const override { choice.make("algorithm", 1); }

  double estimate(ScheduleAttr) const override {
    // Its tiles are at least 64 by 64.
    auto pad = [&](Contraction::Group group) { return 64 * count(group, 64); };
    double work = count(Batch) * pad(M) * pad(N) * count(K);
    auto isAligned = [&](Contraction::Side side) {
      return product.getMatrixLayout(
          product.graph.anchor, product.getOperand(side), Lanes::maxAlignment);
    };
    // The fastest kernels need aligned rows. It has tensor cores for f64 too.
    double rate = 0.82 * rates.operations,
           latency = std::min(count(K) / 640, 2.5);
    bool isTF32 = product.getPrecision() == Precision::TF32 &&
                  target.getComputeCapability() >= 80;
    if (product.getNarrowType() || isTF32)
      rate = rates.narrowMultiplyAdds / (isTF32 ? 2.3 : 1);
    if (rate > rates.operations && !(isAligned(Lhs) && isAligned(Rhs))) {
      rate /= 4;
      latency += 3;
    }
    // It seldom cuts K into more than 32 slices.
    double blocks = 32 * count(Batch) * pad(M) * pad(N) / (64 * 64);
    rate *= std::clamp(blocks / double(rates.units), 0.01, 1.0);
    double time =
        std::max({latency + work / rate / 4, work / rate, memoryTime});
    // It suits its kernel to the sizes of each call, which ours cannot.
    if (!ShapedType::isStaticShape(product.graph.sizes))
      time /= 2;
    return 2 * rates.launchTime + time + estimateApart(parts);
  }

  void emit(ScheduleAttr schedule, SymbolTable &symbols) const override {
    product.emitWithout(parts, [&](const GPUProduct &rest) {
      emitProduct(rest, symbols, /*split=*/1, [&](const ProductCall &call) {
        emitCall(call, schedule.getDecision("algorithm"), target);
      });
    });
  }

  /// What the library cannot absorb.
  Contraction::Parts parts;
};
} // namespace

std::unique_ptr<ProductSketch>
superopt::createCublasSketch(const Contraction &contraction,
                             const Target &target) {
  return std::make_unique<CublasSketch>(contraction, target);
}

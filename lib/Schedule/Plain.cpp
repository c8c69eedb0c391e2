//===- Plain.cpp - The sketch that fits any kernel ------------------------===//
//
// Each stage becomes a map over the points of its outputs, whose body runs the
// other loops in order. A reduction takes its initial values and epilogues into
// that map. The sketches for maps do the rest.
//
//===----------------------------------------------------------------------===//

#include "Buffers.h"
#include "Generics.h"
#include "Loops.h"
#include "Maps.h"
#include "Sizes.h"
#include "Sketches.h"
#include "StageGraph.h"

#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::superopt;

/// A float sum is taken in nested blocks of this many terms, so that its error
/// grows slowly with its length.
static constexpr int64_t blockSize = 4096;
/// Scalar loops without reuse are far from the machine's rates, and any other
/// sketch should win.
static constexpr double slowdown = 1000;

/// The position of the term in the addition that an output yields, if all that
/// the body does with the output is to add a float to it.
static std::optional<unsigned> findTerm(linalg::GenericOp op, unsigned output) {
  Value total = op.getRegionOutputArgs()[output];
  auto sum = op.getBody()
                 ->getTerminator()
                 ->getOperand(output)
                 .getDefiningOp<arith::AddFOp>();
  if (!sum || !sum->hasOneUse() || !total.hasOneUse() ||
      *total.user_begin() != sum)
    return std::nullopt;
  return sum.getLhs() == total;
}

/// The subscripts of an operand in the parallel loops alone; null if it moves
/// along another.
static AffineMap getRowSubscripts(linalg::GenericOp op, OpOperand &operand) {
  AffineMap map = op.getMatchingIndexingMap(&operand);
  llvm::SmallBitVector reduced(op.getNumLoops());
  for (auto [loop, kind] : llvm::enumerate(op.getIteratorTypesArray())) {
    reduced[loop] = kind != utils::IteratorType::parallel;
    if (reduced[loop] && map.isFunctionOfDim(loop))
      return {};
  }
  return compressDims(map, reduced);
}

/// Whether `stages` are one reduction and maps over its parallel loops, in
/// their order, that hand on values only within a point.
static bool isOneRow(ArrayRef<linalg::GenericOp> stages) {
  auto others = llvm::filter_to_vector(stages, std::not_fn(isMap));
  if (others.size() != 1 || !isRegularReduction(others[0]))
    return false;
  DenseMap<Value, AffineMap> written;
  for (linalg::GenericOp op : stages)
    for (OpOperand &output : op.getDpsInitsMutable())
      written.try_emplace(getRoot(output.get()), getRowSubscripts(op, output));
  DenseMap<Value, Value> views;
  return llvm::all_of(stages, [&](linalg::GenericOp op) {
    SetVector<Value> captured;
    getUsedValuesDefinedAbove(op.getRegion(), captured);
    auto isWritten = [&](Value value) {
      return written.contains(getRoot(value));
    };
    bool isTied = views.empty();
    for (OpOperand &operand : op->getOpOperands()) {
      Value value = operand.get();
      if (!isWritten(value))
        continue;
      auto [view, isNew] = views.try_emplace(getRoot(value), value);
      if (view->second != value ||
          written[getRoot(value)] != getRowSubscripts(op, operand))
        return false;
      isTied |= !isNew;
    }
    // Only a shared buffer shows that two stages have the same sizes.
    return isTied && isThreadSafe(op) && llvm::none_of(captured, isWritten);
  });
}

namespace {
/// Builds the map that does the work of `op`, which is none, and of the maps
/// around it in `row`.
class LoopsInBody {
public:
  LoopsInBody(ImplicitLocOpBuilder &builder, linalg::GenericOp op,
              ArrayRef<linalg::GenericOp> row)
      : builder(builder), op(op), row(row), isRegular(isRegularReduction(op)),
        trips(getStaticTrips(op)), sizes(op.getNumLoops()),
        indices(op.getNumLoops()) {
    SmallVector<utils::IteratorType> kinds = op.getIteratorTypesArray();
    for (unsigned loop : llvm::seq(op.getNumLoops())) {
      AffineExpr dim = builder.getAffineDimExpr(loop);
      bool isParallel = kinds[loop] == utils::IteratorType::parallel;
      for (OpOperand &operand : op->getOpOperands()) {
        std::optional<unsigned> position =
            op.getMatchingIndexingMap(&operand).getResultPosition(dim);
        if (position && !sizes[loop] && !isIntermediate(operand.get()))
          sizes[loop] = createSize(builder, operand.get(), *position);
        isParallel &= position || op.isDpsInput(&operand);
      }
      if (ShapedType::isStatic(trips[loop]))
        sizes[loop] = constant(trips[loop]);
      (isParallel ? outer : inner).push_back(loop);
    }
    for (unsigned output : llvm::seq<unsigned>(op.getNumDpsInits()))
      terms.push_back(isRegular ? findTerm(op, output) : std::nullopt);
  }

  void emit() {
    if (isRegular) {
      SmallVector<AffineMap> maps;
      for (linalg::GenericOp stage : row)
        for (OpOperand &output : stage.getDpsInitsMutable())
          if (!isIntermediate(output.get()) && stored.insert(output.get()))
            maps.push_back(getRowSubscripts(stage, output));
      if (!stored.empty())
        emitMap(stored.getArrayRef(), maps);
      return;
    }
    // The body stores for itself, and the output only gives the map its loops.
    auto shape = llvm::map_to_vector(
        outer, [&](unsigned loop) { return getAsOpFoldResult(sizes[loop]); });
    Value domain = memref::AllocOp::create(builder, shape, builder.getI8Type());
    emitMap(domain, builder.getMultiDimIdentityMap(outer.size()));
    memref::DeallocOp::create(builder, domain);
  }

private:
  using Values = SmallVector<Value>;

  Int constant(int64_t value) {
    return {builder, builder.getIndexType(), value};
  }

  void emitMap(ValueRange outputs, ArrayRef<AffineMap> maps) {
    OpBuilder::InsertionGuard guard(builder);
    auto kernel = KernelOp::create(builder, ScheduleAttr());
    builder.createBlock(&kernel.getRegion());
    linalg::GenericOp::create(
        builder, ValueRange(), outputs, maps,
        SmallVector<utils::IteratorType>(outer.size(),
                                         utils::IteratorType::parallel),
        [&](OpBuilder &nested, Location, ValueRange) {
          OpBuilder::InsertionGuard inBody(builder);
          builder.setInsertionPointToEnd(nested.getInsertionBlock());
          for (auto [position, loop] : llvm::enumerate(outer))
            indices[loop] = linalg::IndexOp::create(builder, position);
          linalg::YieldOp::create(builder, emitPoint());
        });
  }

  Values emitPoint() {
    if (!isRegular) {
      emitLoops(0, {});
      return {arith::ConstantOp::create(builder, builder.getI8IntegerAttr(0))};
    }
    auto point = llvm::map_to_vector(
        outer, [&](unsigned loop) { return indices[loop]; });
    for (linalg::GenericOp stage : row) {
      Values results;
      if (stage == op) {
        results = emitReduction(point);
      } else {
        auto arguments = llvm::map_to_vector(
            stage->getOpOperands(),
            [&](OpOperand &operand) { return read(stage, operand, point); });
        results = cloneBody(builder, stage, arguments,
                            [&](unsigned loop) { return point[loop]; });
      }
      for (auto [output, result] : llvm::zip(stage.getOutputs(), results))
        held[output] = result;
    }
    return llvm::map_to_vector(stored,
                               [&](Value output) { return held[output]; });
  }

  Values emitReduction(const Values &point) {
    Values initial;
    for (OpOperand &output : op.getDpsInitsMutable())
      initial.push_back(
          load(output.get(), getRowSubscripts(op, output), point));
    Values totals = initial;
    for (auto [total, term] : llvm::zip(totals, terms))
      if (term)
        total = widen(total);
    totals = emitLoops(0, totals);
    for (auto [total, type] : llvm::zip(totals, TypeRange(ValueRange(initial))))
      if (total.getType() != type)
        total = arith::TruncFOp::create(builder, type, total);
    return totals;
  }

  Value widen(Value value) {
    if (value.getType().getIntOrFloatBitWidth() >= 32)
      return value;
    return arith::ExtFOp::create(builder, builder.getF32Type(), value);
  }

  Values emitLoops(unsigned depth, const Values &totals) {
    if (depth == inner.size())
      return emitBody(totals);
    int64_t count = trips[inner[depth]], step = 1;
    if (llvm::any_of(terms, [](auto term) { return term.has_value(); }))
      while (step < blockSize * blockSize &&
             (ShapedType::isDynamic(count) || step * blockSize < count))
        step *= blockSize;
    return emitLoop(depth, constant(0), Int(builder, sizes[inner[depth]]), step,
                    totals);
  }

  /// Each loop takes its sums apart, and adds them to `totals` when it ends.
  Values emitLoop(unsigned depth, Int begin, Int end, int64_t step,
                  const Values &totals) {
    Values initial = totals;
    for (auto [value, term] : llvm::zip(initial, terms))
      if (term)
        value = arith::ConstantOp::create(
            builder, builder.getFloatAttr(value.getType(), -0.0));
    Values results = buildFold(
        builder, begin, end, step, initial, [&](Int index, ValueRange carried) {
          indices[inner[depth]] = index;
          return step == 1 ? emitLoops(depth + 1, carried)
                           : emitLoop(depth, index, (index + step).min(end),
                                      step / blockSize, carried);
        });
    for (auto [result, total, term] : llvm::zip(results, totals, terms))
      if (term)
        result = arith::AddFOp::create(builder, total, result);
    return results;
  }

  Values getSubscripts(AffineMap map, const Values &point) {
    return llvm::map_to_vector(map.getResults(), [&](AffineExpr subscript) {
      return affine::expandAffineExpr(builder, op.getLoc(), subscript, point,
                                      {});
    });
  }

  Value load(Value memref, AffineMap map, const Values &point) {
    if (Value value = held.lookup(memref))
      return value;
    // What no stage has written is undefined.
    if (isIntermediate(memref))
      return arith::ConstantOp::create(
          builder, builder.getZeroAttr(getElementTypeOrSelf(memref)));
    return memref::LoadOp::create(builder, memref, getSubscripts(map, point));
  }

  /// The argument of the body of `stage` for `operand`.
  Value read(linalg::GenericOp stage, OpOperand &operand, const Values &point) {
    if (!isa<MemRefType>(operand.get().getType()) ||
        !stage.payloadUsesValueFromOperand(&operand))
      return operand.get();
    return load(operand.get(), stage.getMatchingIndexingMap(&operand), point);
  }

  Values emitBody(const Values &totals) {
    Values arguments;
    for (OpOperand &operand : op->getOpOperands())
      arguments.push_back(
          isRegular && op.isDpsInit(&operand)
              ? totals[operand.getOperandNumber() - op.getNumDpsInputs()]
              : read(op, operand, indices));
    Values results = cloneBody(builder, op, arguments,
                               [&](unsigned loop) { return indices[loop]; });
    if (!isRegular) {
      for (auto [result, output] : llvm::zip(results, op.getDpsInitsMutable()))
        memref::StoreOp::create(
            builder, result, output.get(),
            getSubscripts(op.getMatchingIndexingMap(&output), indices));
      return {};
    }
    for (auto [result, total, term] : llvm::zip(results, totals, terms)) {
      if (!term)
        continue;
      Operation *narrow = result.getDefiningOp();
      result = arith::AddFOp::create(builder, total,
                                     widen(narrow->getOperand(*term)));
      narrow->erase();
    }
    return results;
  }

  ImplicitLocOpBuilder &builder;
  linalg::GenericOp op;
  ArrayRef<linalg::GenericOp> row;
  /// The outputs of the map, and the element of each buffer that the point has.
  SetVector<Value> stored;
  DenseMap<Value, Value> held;
  /// Whether the outputs stay in registers while the inner loops run.
  bool isRegular;
  SmallVector<int64_t> trips;
  Values sizes, indices;
  SmallVector<unsigned> outer, inner;
  SmallVector<std::optional<unsigned>> terms;
};

class PlainSketch : public Sketch {
  using Sketch::Sketch;

  std::string getName() const override { return "plain"; }

  SmallVector<ScheduleStep> getSteps() const override {
    return {{std::nullopt, "run the stages one by one, each as a map over its "
                           "outputs with the other loops in order"}};
  }

  void choose(Choice &) const override {}

  double estimate(ScheduleAttr) const override {
    double time = 0;
    for (auto stage : kernel.getBody()->getOps<linalg::GenericOp>())
      time += slowdown * estimateMap(stage, target);
    return time;
  }

  void emit(ScheduleAttr, SymbolTable &) const override {
    ImplicitLocOpBuilder builder(kernel.getLoc(), kernel);
    auto stages =
        llvm::to_vector(kernel.getBody()->getOps<linalg::GenericOp>());
    if (isOneRow(stages))
      return LoopsInBody(builder, *llvm::find_if_not(stages, isMap), stages)
          .emit();
    IRMapping mapping;
    SmallVector<Value> scratch;
    for (Operation &op : *kernel.getBody()) {
      builder.setLoc(op.getLoc());
      if (auto alloca = dyn_cast<memref::AllocaOp>(op)) {
        scratch.push_back(memref::AllocOp::create(builder, alloca.getType(),
                                                  alloca.getDynamicSizes()));
        mapping.map(alloca.getResult(), scratch.back());
        continue;
      }
      auto stage = cast<linalg::GenericOp>(builder.clone(op, mapping));
      if (isMap(stage)) {
        wrapInKernel(stage);
        continue;
      }
      LoopsInBody(builder, stage, stage).emit();
      stage.erase();
    }
    for (Value buffer : scratch)
      memref::DeallocOp::create(builder, buffer);
  }
};
} // namespace

void superopt::addPlainSketch(KernelOp kernel, const Target &target,
                              SketchList &list) {
  if (!getMap(kernel) && llvm::all_of(*kernel.getBody(), [](Operation &op) {
        auto stage = dyn_cast<linalg::GenericOp>(op);
        return stage ? isStage(stage) : isa<memref::AllocaOp>(op);
      }))
    list.push_back(std::make_unique<PlainSketch>(kernel, target));
}

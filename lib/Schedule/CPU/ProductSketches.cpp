//===- ProductSketches.cpp - The sketches for matrix products on a CPU ----===//

#include "../Loops.h"
#include "../Maps.h"
#include "Code.h"
#include "PackedProduct.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::cpu;

static constexpr StringLiteral packedName = "packed";

namespace {
class ProductSketch : public Sketch {
public:
  ProductSketch(const Contraction &found, const Target &target)
      : Sketch(found.kernel, target), contraction(found),
        nest(contraction.getNest(/*assumeContiguous=*/true)),
        bytes(getStorageBytes(contraction.getAccumulatorType())),
        lanes(target.getVectorBits() / 8 / bytes), m(guess(Contraction::M)),
        n(std::max<int64_t>(
            nest.sizes[nest.getInnermost(Contraction::N)].guess(), 1)),
        k(guessLength(nest.getCount(Contraction::K),
                      double(guess(Contraction::Batch)) * double(m) *
                          double(guess(Contraction::N)))),
        batches(double(guess(Contraction::Batch)) *
                std::floor(double(guess(Contraction::N)) / double(n))) {}

protected:
  int64_t guess(Contraction::Group group) const {
    return std::max<int64_t>(nest.getCount(group).guess(), 1);
  }

  /// The cost of the stages that compute a factor.
  double getPrologueCost(Contraction::Side side) const {
    double cost = 0;
    if (std::optional<StageResult> source =
            contraction.getProduct().sources[contraction.getOperand(side)])
      for (unsigned stage : contraction.graph.getSlice(source->stage))
        cost += getBodyCost(contraction.graph.stages[stage].op, target);
    return cost;
  }

  Contraction contraction;
  Nest nest;
  int64_t bytes, lanes, m, n, k;
  double batches;
};

class PackedSketch : public ProductSketch {
public:
  using ProductSketch::ProductSketch;

  std::string getName() const override { return packedName.str(); }

  SmallVector<ScheduleStep> getSteps() const override {
    auto block = [](StringRef name) {
      return Decision{name.str(), {16, 32, 64, 128, 192, 256, 384, 512}, 4096};
    };
    return {
        {ScheduleRule::Tile,
         "keep a tile of the output in registers",
         {{"rows", {1, 2, 4, 6, 8, 12, 14}, 16}, {"vectors", {1, 2, 3, 4}}}},
        {ScheduleRule::Cache,
         "pack blocks of the factors, after their prologues",
         {block("block_m"), block("block_n"), block("block_k")}},
        getThreadStep("split the blocks of the output among threads")};
  }

  void choose(Choice &choice) const override {
    constexpr int64_t typicalBlock = 256, leastBlock = 64, leastTasks = 16;
    int64_t vectors = choice.make("vectors", n > lanes ? 2 : 1);
    int64_t most = std::min<int64_t>(
        Limits::get(target).registersPerThread * 3 / 4 / vectors, 12);
    choice.make("rows", llvm::divideCeil(m, llvm::divideCeil(m, most)));
    int64_t grain = choice.make("grain", chooseGrain(1, lanes));

    int64_t height = std::min(m, typicalBlock);
    int64_t width = std::min(n, typicalBlock * 4 / std::max<int64_t>(bytes, 4));
    auto isTooCoarse = [&] {
      double tasks = batches * double(llvm::divideCeil(m, height)) *
                     double(llvm::divideCeil(n, width));
      return tasks < leastTasks && std::max(height, width) > leastBlock &&
             double(height * width) * double(k) > 4.0 * double(grain);
    };
    while (isTooCoarse()) {
      int64_t &larger = width > height ? width : height;
      larger = llvm::divideCeil(larger, 2);
    }
    choice.make("block_m", height);
    choice.make("block_n", width);
    choice.make("block_k", std::min(k, typicalBlock));
  }

  std::string findConflict(ScheduleAttr schedule) const override {
    ProductBlocking blocking = getBlocking(schedule);
    int64_t needed = (blocking.rows + 1) * blocking.vectors + 1;
    if (int64_t held = Limits::get(target).registersPerThread; needed > held)
      return "the tile needs " + std::to_string(needed) + " registers, and " +
             target.getChip().str() + " has " + std::to_string(held);
    if (bytes * (blocking.getLhsElements() + blocking.getRhsElements() +
                 blocking.getSumElements()) >
        maxStackBytes)
      return "the blocks take more than " + std::to_string(maxStackBytes) +
             " bytes of stack";
    return {};
  }

  double estimate(ScheduleAttr schedule) const override {
    // In additions: the latency of one, and the start and end of a loop.
    constexpr double latency = 8, loopCost = 40;
    ProductBlocking blocking = getBlocking(schedule);
    auto count = [](int64_t size, int64_t part) {
      return double(llvm::divideCeil(size, part));
    };
    auto registers = double(blocking.rows * blocking.vectors);
    int64_t run = std::clamp<int64_t>(
        nest.sizes[nest.getInnermost(Contraction::K)].guess(), 1, blocking.k);
    double tiles = count(m, blocking.rows) * count(n, blocking.getColumns());
    double cost = tiles * (double(k) * std::max(registers, latency) +
                           count(k, run) * (loopCost + 2 * registers));
    double left = double(m) * count(k, lanes) * count(n, blocking.n);
    double right = double(k) * count(n, lanes) * count(m, blocking.m);
    cost += left * (accessCost + getPrologueCost(Contraction::Lhs)) +
            right * (accessCost + getPrologueCost(Contraction::Rhs)) +
            double(m) * count(n, lanes) * accessCost;
    double tasks = std::min(
        batches * count(m, blocking.m) * count(n, blocking.n),
        batches * double(m) * double(n) * double(k) / double(blocking.grain));
    double traffic = (left + right) * double(lanes * bytes);
    return estimateOnCPU(target, batches * cost, batches * traffic, tasks);
  }

  void emit(ScheduleAttr schedule, SymbolTable &) const override {
    // Packing runs on vectors with idle lanes.
    if (!contraction.isVectorizable())
      return contraction.splitOff({}).setScheduleAttr(schedule);
    ImplicitLocOpBuilder builder(kernel.getLoc(), kernel);
    auto emitVariant = [&](const NestValues &values) {
      emitPackedProduct(builder, contraction, values, getBlocking(schedule),
                        target.hasFma());
    };
    NestValues dense(builder, nest);
    buildIf(
        builder, Int(builder, dense.isValid), [&] { emitVariant(dense); },
        [&] {
          Nest strided = contraction.getNest(/*assumeContiguous=*/false);
          emitVariant(NestValues(builder, strided));
        });
  }

private:
  ProductBlocking getBlocking(ScheduleAttr schedule) const {
    return {schedule, contraction.getAccumulatorType(), unsigned(lanes)};
  }
};

double estimatePacked(const Contraction &contraction, const Target &target) {
  PackedSketch sketch(contraction, target);
  Choice choice;
  sketch.choose(choice);
  return sketch.estimate(
      choice.getSchedule(contraction.kernel->getContext(), packedName));
}

/// Sizes that are only known at a call may leave nothing to gain by packing, or
/// too few blocks for the threads. The sketches for reductions take those.
class BySizeSketch : public ProductSketch {
public:
  using ProductSketch::ProductSketch;

  bool fits() {
    addCPUReductionSketches(kernel, target, reductions);
    std::optional<int64_t> rows = nest.getCount(Contraction::M).getConstant();
    if (!find("panels") || rows.value_or(unbounded) <= fewRows)
      return false;
    return !rows || !nest.getCount(Contraction::N).getConstant() ||
           (!nest.getCount(Contraction::K).getConstant() &&
            batches * double(m) * double(n) <= fewResults);
  }

private:
  static constexpr int64_t fewRows = 4, fewResults = 128 * 128, longSum = 4096;

  std::string getName() const override { return "by_size"; }

  SmallVector<ScheduleStep> getSteps() const override {
    return {{ScheduleRule::Tile, "choose at each call by the sizes"},
            {ScheduleRule::RFactor,
             "take one column by `inner`, and few rows or results by `panels`"},
            {ScheduleRule::Cache, "take the others by `packed`"}};
  }

  void choose(Choice &) const override {}

  double estimate(ScheduleAttr) const override {
    return 0.9 * estimatePacked(contraction, target);
  }

  const Sketch *find(StringRef name) const {
    for (const std::unique_ptr<Sketch> &sketch : reductions)
      if (sketch->getName() == name)
        return sketch.get();
    return nullptr;
  }

  /// The widest vectors, up to two registers, that `panels` can have for a tile
  /// of few rows. Wide types in other stages and gathers leave less room.
  int64_t choosePanelWidth() const {
    const Sketch &panels = *find("panels");
    int64_t width = std::min<int64_t>(2 * lanes, 64);
    for (; width > 1; width /= 2) {
      Choice choice;
      choice.make("rows", fewRows);
      choice.make("width", width);
      panels.choose(choice);
      if (panels.findConflict(choice.getSchedule(kernel.getContext(), "panels"))
              .empty())
        break;
    }
    return width;
  }

  /// Copies the kernel, with those of `wishes` that the sketch has.
  void emitCopy(ImplicitLocOpBuilder &builder, StringRef name,
                const llvm::StringMap<int64_t> &wishes = {}) const {
    Choice choice;
    if (const Sketch *sketch = find(name))
      for (const ScheduleStep &step : sketch->getSteps())
        for (const Decision &decision : step.decisions)
          if (int64_t value = wishes.lookup(decision.name))
            choice.make(decision.name, value);
    cast<KernelOp>(builder.clone(*kernel))
        .setScheduleAttr(choice.getSchedule(builder.getContext(), name));
  }

  void emit(ScheduleAttr, SymbolTable &) const override {
    using enum Contraction::Group;
    ImplicitLocOpBuilder builder(kernel.getLoc(), kernel);
    NestValues values(builder, nest);
    auto count = [&](unsigned group) {
      return Int(builder, values.counts[group]);
    };
    Int isSmall = (count(Batch) * count(M) * count(N)).le(fewResults);
    Int isThin = count(M).le(fewRows) | (isSmall & !count(K).lt(longSum));
    int64_t parts = nest.getCount(K).getConstant() && k < longSum ? 1 : 16;
    buildIf(
        builder, count(N).eq(1),
        [&] { emitCopy(builder, "inner", {{"rows", 1}}); },
        [&] {
          buildIf(
              builder, isThin,
              [&] {
                emitCopy(builder, "panels",
                         {{"rows", fewRows},
                          {"width", choosePanelWidth()},
                          {"parts", parts}});
              },
              [&] { emitCopy(builder, packedName); });
        });
  }

  SketchList reductions;
};

class CblasSketch : public ProductSketch {
public:
  using ProductSketch::ProductSketch;

  /// Whether a nest is one batch of matrices.
  static bool isFlat(const Nest &nest) { return nest.sizes.size() == 4; }

  bool fits() const {
    Type type = contraction.getOutputType();
    return (type.isF32() || type.isF64()) && isFlat(nest) &&
           llvm::all_of(std::array{Contraction::Lhs, Contraction::Rhs},
                        [&](Contraction::Side side) {
                          return contraction.getOperandType(side) == type &&
                                 contraction.onlyExtends(side);
                        });
  }

private:
  std::string getName() const override { return "cblas"; }

  SmallVector<ScheduleStep> getSteps() const override {
    return {{ScheduleRule::Library,
             "call an installed CBLAS, with the other stages around it"}};
  }

  void choose(Choice &) const override {}

  /// Nothing is known of the library that will be found, so only a measurement
  /// can prefer it.
  double estimate(ScheduleAttr) const override {
    return 1 + 1.25 * estimatePacked(contraction, target);
  }

  /// Calls `superoptMultiplyMatrices`, and returns whether that did the work.
  static Value emitCall(ImplicitLocOpBuilder &builder, const Contraction &bare,
                        const NestValues &values, bool accumulates,
                        SymbolTable &symbols) {
    using enum Contraction::Group;
    Type i64 = builder.getI64Type();
    const Nest &nest = *values.nest;
    SmallVector<Value> fields = {
        Int(builder, i64, getStorageBytes(bare.getOutputType())),
        Int(builder, i64, accumulates)};
    llvm::append_range(fields, values.sizes);
    auto addMatrix = [&](std::optional<unsigned> number, unsigned rows,
                         unsigned columns) {
      const NestValues::Stream &stream = values.streams[*number];
      fields.append({stream.address, stream.strides[Batch],
                     stream.strides[rows], stream.strides[columns]});
    };
    addMatrix(bare.findStream(nest, Contraction::Lhs), M, K);
    addMatrix(bare.findStream(nest, Contraction::Rhs), K, N);
    addMatrix(bare.findOutputStream(nest), M, N);

    auto pointer = LLVM::LLVMPointerType::get(builder.getContext());
    auto top = ImplicitLocOpBuilder::atBlockBegin(
        builder.getLoc(),
        &bare.kernel->getParentOfType<func::FuncOp>().front());
    Scratch product{
        LLVM::AllocaOp::create(top, pointer, i64, Int(top, i64, fields.size())),
        i64};
    for (auto [position, field] : llvm::enumerate(fields))
      product.store(builder, Int(builder, i64, position), field);

    constexpr StringLiteral name = "superoptMultiplyMatrices";
    auto callee = symbols.lookup<LLVM::LLVMFuncOp>(name);
    if (!callee) {
      ImplicitLocOpBuilder detached(builder.getLoc(), builder.getContext());
      callee = LLVM::LLVMFuncOp::create(
          detached, name,
          LLVM::LLVMFunctionType::get(builder.getI32Type(), {pointer}));
      symbols.insert(callee);
    }
    return !Int(builder, LLVM::CallOp::create(builder, callee, product.pointer)
                             .getResult())
                .eq(0);
  }

  void emit(ScheduleAttr, SymbolTable &symbols) const override {
    auto initial =
        dyn_cast_or_null<FloatAttr>(contraction.getConstantInitial());
    KernelOp rest = contraction.splitOff(
        {.initial = !initial || !initial.getValue().isPosZero()});
    rest.setScheduleAttr(Choice().getSchedule(rest.getContext(), packedName));
    Contraction bare = *Contraction::match(rest);
    Nest flat = bare.getNest(/*assumeContiguous=*/false);
    if (!isFlat(flat))
      flat = bare.getNest(/*assumeContiguous=*/true);
    if (!isFlat(flat) || !bare.findOutputStream(flat))
      return;

    ImplicitLocOpBuilder builder(rest.getLoc(), rest);
    NestValues values(builder, flat);
    using Values = SmallVector<Value>;
    Value isDone = buildBranch(
        builder, Int(builder, values.isValid),
        [&] {
          return Values{emitCall(builder, bare, values,
                                 !bare.getConstantInitial(), symbols)};
        },
        [&] { return Values{Int::boolean(builder, false)}; })[0];
    buildIf(builder, !Int(builder, isDone), [&] { builder.clone(*rest); });
    rest.erase();
  }
};
} // namespace

void superopt::addCPUProductSketches(KernelOp kernel, const Target &target,
                                     SketchList &list) {
  std::optional<Contraction> contraction = Contraction::match(kernel);
  if (!contraction)
    return;
  list.push_back(std::make_unique<PackedSketch>(*contraction, target));
  if (auto bySize = std::make_unique<BySizeSketch>(*contraction, target);
      bySize->fits())
    list.push_back(std::move(bySize));
  if (auto library = std::make_unique<CblasSketch>(*contraction, target);
      library->fits())
    list.push_back(std::move(library));
}

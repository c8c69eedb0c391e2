//===- Code.cpp - What the sketches for a CPU share -----------------------===//

#include "Code.h"
#include "../Loops.h"
#include "../Maps.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::cpu;

ScheduleStep cpu::getThreadStep(std::string text) {
  Decision grain{"grain", {unbounded}, unbounded};
  llvm::append_range(grain.candidates,
                     Decision::powersOfTwo("", 1 << 10, 1 << 18).candidates);
  return {ScheduleRule::Parallelize,
          std::move(text),
          {grain},
          /*isOptional=*/true};
}

int64_t cpu::chooseGrain(double cost, int64_t lanes) {
  // The work that pays for waking a thread, in additions of one vector.
  constexpr double minThreadCost = 16384;
  return llvm::PowerOf2Ceil(minThreadCost / cost + 1) * lanes;
}

unsigned cpu::getRegisterLanes(linalg::GenericOp op, const Target &target) {
  if (!isVectorizable(op))
    return 1;
  // Sixteen-bit floats are computed as f32.
  unsigned bytes = 1;
  auto note = [&](Type type) {
    bytes = std::max({bytes, getStorageBytes(type), type.isFloat() ? 4u : 1u});
  };
  llvm::for_each(op.getBody()->getArgumentTypes(), note);
  op.getBody()->walk([&](Operation *nested) {
    if (!isa<arith::ConstantOp>(nested))
      llvm::for_each(nested->getResultTypes(), note);
  });
  return target.getVectorBits() / 8 / bytes;
}

unsigned cpu::getRegisterLanes(const StageGraph &graph, const Target &target) {
  unsigned lanes = UINT_MAX;
  for (const Stage &stage : graph.stages)
    lanes = std::min(lanes, getRegisterLanes(stage.op, target));
  return lanes;
}

double cpu::estimateOnCPU(const Target &target, double cost, double bytes,
                          double tasks) {
  // What one core draws from the shared cache, in a microsecond.
  constexpr double coreBytes = 3e4;
  Throughput rates = Throughput::get(target);
  auto cores = double(rates.units);
  double coreCost = rates.operations / cores / (target.getVectorBits() / 32.0);
  double threads = std::clamp(tasks, 1.0, cores);
  return (threads >= 2 ? rates.launchTime : 0) +
         (cost / coreCost + bytes / coreBytes) / threads;
}

/// Tells LLVM not to unroll a loop over vectors. Its trips are as long as the
/// schedule wants them, and longer ones spill.
static void keepRolled(scf::ForOp loop) {
  constexpr unsigned fewTrips = 4;
  std::optional<APInt> trips = loop.getStaticTripCount();
  if ((trips && trips->ule(fewTrips)) ||
      llvm::none_of(*loop.getBody(), [](Operation &op) {
        return llvm::any_of(op.getResultTypes(), llvm::IsaPred<VectorType>);
      }))
    return;
  MLIRContext *context = loop.getContext();
  auto unroll = LLVM::LoopUnrollAttr::get(
      context, /*disable=*/BoolAttr::get(context, true), {}, {}, {}, {}, {},
      {});
  loop->setAttr("loop_annotation", LLVM::LoopAnnotationAttr::get(
                                       context, {}, {}, {}, unroll, {}, {}, {},
                                       {}, {}, {}, {}, {}, {}, {}, {}));
}

/// LLVM's strength reduction does not hoist a division by a variable. It would
/// repeat one in each loop whose bounds follow from it, unless an empty piece
/// of assembly hides where the result comes from.
static void hideDivision(Operation *op) {
  if (!isa<arith::DivUIOp, arith::RemUIOp>(op) ||
      !op->getResult(0).getType().isInteger(64) ||
      getConstantIntValue(op->getOperand(1)))
    return;
  ImplicitLocOpBuilder builder(op->getLoc(), op->getContext());
  builder.setInsertionPointAfter(op);
  Value result = op->getResult(0);
  auto copy = LLVM::InlineAsmOp::create(
      builder, result.getType(), result, /*asm_string=*/StringRef(""),
      /*constraints=*/StringRef("=r,0"), /*has_side_effects=*/false,
      /*is_align_stack=*/false, LLVM::TailCallKind::None,
      /*asm_dialect=*/nullptr, /*operand_attrs=*/nullptr);
  result.replaceAllUsesExcept(copy.getRes(), copy);
}

/// Keeps LLVM from undoing the schedule of the code in `root`.
static void protect(Operation *root) {
  root->walk([](Operation *op) {
    if (auto loop = dyn_cast<scf::ForOp>(op))
      keepRolled(loop);
    hideDivision(op);
  });
}

void cpu::buildParallel(ImplicitLocOpBuilder &builder, Int tasks, Int weight,
                        int64_t grain, bool needsStack,
                        function_ref<void(Int begin, Int end)> body) {
  weight = weight.max(1);
  Int count = tasks * weight;
  if (tasks.le(1).isTrue())
    grain = unbounded;
  if (!needsStack && (grain == unbounded || count.le(grain).isTrue())) {
    Int begin = tasks * 0;
    Block::iterator before = std::prev(builder.getInsertionPoint());
    body(begin, tasks);
    for (Operation &op :
         llvm::make_range(++before, builder.getInsertionPoint()))
      protect(&op);
    return;
  }
  // Where the weight is known, count tasks: then no part is empty.
  if (std::optional<int64_t> points = weight.getConstant()) {
    grain = llvm::divideCeil(grain, *points);
    count = tasks;
    weight = Int(builder, builder.getI64Type(), 1);
  }
  OpBuilder::InsertionGuard guard(builder);
  auto parallel = ParallelForOp::create(builder, count, grain);
  Block &block = parallel.getRegion().emplaceBlock();
  Int begin(builder, block.addArgument(builder.getI64Type(), builder.getLoc()));
  Int end(builder, block.addArgument(builder.getI64Type(), builder.getLoc()));
  builder.setInsertionPointToStart(&block);
  if (!weight.getConstant()) {
    begin = begin.ceilDiv(weight);
    end = end.ceilDiv(weight);
  }
  body(begin, end);
  protect(parallel);
}

Value Scratch::load(ImplicitLocOpBuilder &builder, Int offset,
                    unsigned lanes) const {
  Int stride(builder, builder.getI64Type(), 1);
  return Lanes{builder, lanes}.load(
      element, advance(builder, pointer, element, offset), stride);
}

void Scratch::store(ImplicitLocOpBuilder &builder, Int offset,
                    Value value) const {
  auto vector = dyn_cast<VectorType>(value.getType());
  Int stride(builder, builder.getI64Type(), 1);
  Lanes{builder, vector ? unsigned(vector.getNumElements()) : 1}.store(
      value, advance(builder, pointer, element, offset), stride);
}

Scratch cpu::allocateStack(ImplicitLocOpBuilder &builder, Type element,
                           int64_t count) {
  assert(isa<ParallelForOp>(builder.getBlock()->getParentOp()) &&
         "only the block that becomes a function may allocate");
  return {LLVM::AllocaOp::create(
              builder, LLVM::LLVMPointerType::get(builder.getContext()),
              getStorageType(element),
              Int(builder, builder.getI64Type(), count), cacheLineBytes),
          element};
}

/// Transposes a square by swapping its off-diagonal blocks at each scale.
static void transpose(ImplicitLocOpBuilder &builder,
                      MutableArrayRef<Value> vectors) {
  int64_t width = vectors.size();
  for (int64_t scale = width / 2; scale > 0; scale /= 2) {
    SmallVector<int64_t> early, late;
    for (int64_t lane : llvm::seq(width)) {
      early.push_back(lane & scale ? width + lane - scale : lane);
      late.push_back(early.back() + scale);
    }
    for (int64_t row : llvm::seq(width)) {
      if (row & scale)
        continue;
      Value upper = vectors[row], lower = vectors[row + scale];
      vectors[row] = vector::ShuffleOp::create(builder, upper, lower, early);
      vectors[row + scale] =
          vector::ShuffleOp::create(builder, upper, lower, late);
    }
  }
}

void cpu::buildTransposition(
    ImplicitLocOpBuilder &builder, Int rows, Int columns, unsigned width,
    bool hasPartialVector,
    function_ref<Value(Int row, Int column, const Lanes &)> load,
    function_ref<void(Int row, Int column, Value)> store) {
  buildFor(builder, columns * 0, columns, width, [&](Int column) {
    // Beyond the last column, that one is repeated.
    SmallVector<Int> sources;
    for (unsigned lane : llvm::seq(width))
      sources.push_back((column + lane).min(columns - 1));
    buildFor(builder, rows * 0, rows, width, [&](Int row) {
      Lanes lanes{builder, width,
                  hasPartialVector ? Value((rows - row).min(width)) : Value()};
      SmallVector<Value> vectors = llvm::map_to_vector(
          sources, [&](Int source) { return load(row, source, lanes); });
      transpose(builder, vectors);
      for (auto [lane, vector] : llvm::enumerate(vectors))
        store(row + lane, column, vector);
    });
  });
}

void cpu::buildVectorLoop(ImplicitLocOpBuilder &builder, Int begin, Int end,
                          unsigned width, bool hasPartialVector,
                          function_ref<void(Int, const Lanes &)> body) {
  Int rest = hasPartialVector ? end - (end - begin) % width : end;
  buildFor(builder, begin, rest, width,
           [&](Int position) { body(position, Lanes{builder, width}); });
  if (hasPartialVector)
    buildIf(builder, rest.lt(end),
            [&] { body(rest, Lanes{builder, width, end - rest}); });
}

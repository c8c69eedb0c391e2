//===- FormKernels.cpp - From linalg ops to kernels or loops --------------===//

#include "Buffers.h"
#include "Generics.h"
#include "KernelPlan.h"
#include "Loops.h"
#include "Maps.h"
#include "Sizes.h"
#include "Sketches.h"
#include "superopt/Dialect/Superopt/IR/DeviceOps.h"
#include "superopt/Schedule/Passes.h"
#include "superopt/Schedule/Plan.h"
#include "superopt/Support/TargetPass.h"

#include "mlir/Dialect/Linalg/Transforms/Transforms.h"

namespace mlir::superopt {
#define GEN_PASS_DEF_SUPEROPTFORMKERNELS
#include "superopt/Schedule/Passes.h.inc"
} // namespace mlir::superopt

using namespace mlir;
using namespace mlir::superopt;

static LogicalResult checkDeviceOp(Operation *op) {
  if (isa<CallOpInterface>(op))
    return emitError(op->getLoc(), "a GPU kernel cannot make a call that is "
                                   "external, indirect or recursive");
  if (isa<memref::AllocOp>(op))
    return emitError(op->getLoc(), "a GPU kernel cannot allocate");
  for (Value operand : op->getOperands()) {
    if (!isa<BaseMemRefType>(operand.getType()) || !isOnHost(operand))
      continue;
    Operation *origin = getRoot(operand).getDefiningOp();
    if (!origin->getParentOfType<KernelOp>() ||
        isa<memref::GetGlobalOp>(origin))
      return emitError(op->getLoc(),
                       "a GPU kernel cannot use a mutable global, a stack "
                       "buffer or a call's result, which are in host memory");
  }
  return success();
}

/// Whether `op`, which runs on the host, reads or writes GPU memory.
static bool accessesDevice(Operation *op) {
  OperandRange accessed = op->getOperands();
  if (isa<memref::ReshapeOp>(op))
    accessed = accessed.drop_front();
  else if (op->getNumRegions() > 0 || isMemoryEffectFree(op) ||
           passesOperandsOn(op) || isa<memref::DeallocOp>(op))
    return false;
  return llvm::any_of(accessed, [](Value operand) {
    return isa<BaseMemRefType>(operand.getType()) && !isOnHost(operand);
  });
}

static LogicalResult checkHostOp(Operation *op, bool sharesMemory) {
  // Whatever comes out of control flow is taken to be in GPU memory.
  if (passesOperandsOn(op))
    for (Value operand : op->getOperands())
      if (isa<BaseMemRefType>(operand.getType()) && isOnHost(operand))
        return emitError(op->getLoc())
               << "for a GPU, '" << op->getName()
               << "' cannot pass on a buffer in host memory";
  if (!sharesMemory && accessesDevice(op))
    return emitError(op->getLoc())
           << "'" << op->getName()
           << "' runs on the host and cannot access GPU memory";
  return success();
}

/// A function without arguments is a whole program, which must print or return
/// what it computes. Its wrapper gives it memory that the host can use too, but
/// its constants are in the GPU's alone.
static bool canShareMemory(func::FuncOp entry) {
  auto isResult = [&](unsigned index) {
    return bool(entry.getArgAttr(index, resultAttrName));
  };
  return entry->hasAttr(wrapperAttrName) &&
         llvm::all_of(llvm::seq(entry.getNumArguments()), isResult) &&
         llvm::none_of(entry.getOps<DeviceConstantOp>(), isPassedOn);
}

/// Checks that each op can reach its memory. Where the host shares some with
/// the kernels, it waits for each.
static LogicalResult separateHostAndDevice(func::FuncOp entry) {
  bool sharesMemory = canShareMemory(entry), mustWait = false;
  WalkResult result = entry.walk([&](Operation *op) -> WalkResult {
    if (op->getParentOfType<KernelOp>())
      return checkDeviceOp(op);
    mustWait |= accessesDevice(op);
    return checkHostOp(op, sharesMemory);
  });
  if (result.wasInterrupted())
    return failure();
  if (!mustWait)
    return success();
  auto builder =
      ImplicitLocOpBuilder::atBlockBegin(entry.getLoc(), &entry.front());
  auto wait = [&] { gpu::WaitOp::create(builder, Type(), ValueRange()); };
  wait();
  entry.walk([&](KernelOp kernel) {
    builder.setInsertionPointAfter(kernel);
    wait();
  });
  return success();
}

static LogicalResult explainNoKernel(linalg::LinalgOp op) {
  InFlightDiagnostic error = emitError(op.getLoc());
  error << "'" << op->getName() << "' cannot run on a GPU: ";
  if (isStage(op))
    return error << "it is in a recursive function or another linalg op";
  return error << "it must have outputs, no linalg op in its body, and strided "
                  "operands of f16 to f64 or of integers up to i64 in the "
                  "default memory space; it has "
               << op->getOperandTypes();
}

/// If `copy` only copies an intermediate out of the kernel, lets the other
/// stages use its output in the place of that.
static void forwardCopy(linalg::GenericOp copy) {
  Block *body = copy.getBody();
  if (copy->getNumOperands() != 2 || !isMap(copy) ||
      !llvm::equal(body->getTerminator()->getOperands(),
                   body->getArguments().drop_back()) ||
      !llvm::hasSingleElement(*body))
    return;
  Value local = copy->getOperand(0), output = copy->getOperand(1);
  SmallVector<AffineMap> maps = copy.getIndexingMapsArray();
  AffineMap toLoops = inversePermutation(maps[0]);
  if (local.getParentBlock() != copy->getBlock() || !toLoops ||
      llvm::any_of(output.getUsers(), [&](Operation *user) {
        return user != copy && user->getBlock() == copy->getBlock();
      }))
    return;
  copy.erase();
  for (OpOperand &use : llvm::make_early_inc_range(local.getUses())) {
    auto stage = cast<linalg::GenericOp>(use.getOwner());
    SmallVector<AffineMap> own = stage.getIndexingMapsArray();
    AffineMap &map = own[use.getOperandNumber()];
    map = maps[1].compose(toLoops).compose(map);
    stage.setIndexingMapsAttr(
        Builder(stage.getContext()).getAffineMapArrayAttr(own));
    use.set(output);
  }
}

/// Moves the stages into one kernel, with their loops in the kernel's order.
static void buildKernel(ImplicitLocOpBuilder &builder, const KernelPlan &plan) {
  OpBuilder::InsertionGuard guard(builder);
  auto kernel = KernelOp::create(builder, ScheduleAttr());
  Block *body = builder.createBlock(&kernel.getRegion());
  IRMapping locals;
  for (Value buffer : plan.intermediates) {
    auto type = cast<MemRefType>(buffer.getType());
    locals.map(buffer,
               memref::AllocaOp::create(
                   builder,
                   MemRefType::get(type.getShape(), type.getElementType()),
                   buffer.getDefiningOp()->getOperands().take_front(
                       type.getNumDynamicDims())));
  }
  for (auto [op, loops] : plan.stages) {
    op->moveBefore(body, body->end());
    for (OpOperand &operand : op->getOpOperands())
      operand.set(locals.lookupOrDefault(operand.get()));
    if (plan.stages.size() == 1)
      break;
    SmallVector<unsigned> ranks;
    for (unsigned loop : loops)
      ranks.push_back(
          llvm::count_if(loops, [&](unsigned other) { return other < loop; }));
    replaceLoops(op, AffineMap::getMultiDimMapWithTargets(ranks.size(), ranks,
                                                          op.getContext()));
  }
  for (const PlacedStage &stage : plan.stages)
    forwardCopy(stage.op);
}

/// Where buffers may overlap, the host tests for that, and then runs the stages
/// as kernels of their own.
static void emitKernel(ImplicitLocOpBuilder &builder, const KernelPlan &plan) {
  auto stages = llvm::map_to_vector(plan.stages, std::mem_fn(&PlacedStage::op));
  const auto *anchor = llvm::find_if_not(stages, isMap);
  builder.setLoc((anchor == stages.end() ? stages.front() : *anchor)->getLoc());
  if (plan.hazards.empty())
    return buildKernel(builder, plan);
  Int overlaps = Int::boolean(builder, false);
  for (auto [lhs, rhs] : plan.hazards) {
    Placement first(builder, lhs), second(builder, rhs);
    overlaps = overlaps | createOverlapTest(first, second);
  }
  llvm::sort(stages, [](Operation *lhs, Operation *rhs) {
    return lhs->isBeforeInBlock(rhs);
  });
  auto emitApart = [&] {
    for (Operation *stage : stages)
      wrapInKernel(cast<linalg::GenericOp>(builder.clone(*stage)));
  };
  buildIf(builder, overlaps, emitApart, [&] { buildKernel(builder, plan); });
}

/// How many ops from the front of `run` may share kernels.
static size_t countFusable(ArrayRef<linalg::GenericOp> run, Fusion fusion) {
  if (fusion != Fusion::NoEpilogues)
    return fusion == Fusion::Full ? run.size() : 1;
  const auto *reduction = llvm::find_if(
      run, [](linalg::GenericOp op) { return op.getNumReductionLoops() > 0; });
  return std::min<size_t>(reduction - run.begin() + 1, run.size());
}

static void formKernels(ArrayRef<linalg::GenericOp> run, const Target &target) {
  linalg::GenericOp last = run.back();
  ImplicitLocOpBuilder builder(last.getLoc(), last.getContext());
  builder.setInsertionPointAfter(last);
  SmallVector<Operation *> deallocs;
  for (Operation *op = linalg::GenericOp(run.front()); op != last;
       op = op->getNextNode())
    if (isa<memref::DeallocOp>(op))
      deallocs.push_back(op);
  for (const KernelPlan &plan : planKernels(run, target))
    emitKernel(builder, plan);
  for (Operation *dealloc : deallocs)
    dealloc->moveBefore(builder.getBlock(), builder.getInsertionPoint());
}

/// Erases the buffers that became a kernel's own.
static void eraseUnusedBuffers(func::FuncOp function) {
  function.walk([](memref::DeallocOp dealloc) {
    if (dealloc.getMemref().hasOneUse() &&
        dealloc.getMemref().getDefiningOp<memref::AllocOp>())
      dealloc.erase();
  });
  eraseDeadOps(function);
}

namespace {
struct FormKernels
    : TargetPass<superopt::impl::SuperoptFormKernelsBase<FormKernels>> {
  using TargetPass::TargetPass;

  void getDependentDialects(DialectRegistry &registry) const override {
    TargetPass::getDependentDialects(registry);
    registry.insert<gpu::GPUDialect>();
  }

  void runOnOperation() override {
    func::FuncOp function = getOperation();
    bool isEntry = function->hasAttr(entryAttrName);
    if (isEntry) {
      SmallVector<SmallVector<linalg::GenericOp>> runs;
      function.walk<WalkOrder::PreOrder>([&](Block *block) {
        if (isa<KernelOp, linalg::LinalgOp>(block->getParentOp()))
          return WalkResult::skip();
        llvm::append_range(runs, findRuns(*block));
        return WalkResult::advance();
      });
      Fusion fusion = Plan::getFrom(function).fusion;
      for (ArrayRef<linalg::GenericOp> run : runs)
        while (!run.empty() &&
               linalg::GenericOp(run.front()).hasPureBufferSemantics()) {
          size_t length = countFusable(run, fusion);
          formKernels(run.take_front(length), target);
          run = run.drop_front(length);
        }
      eraseUnusedBuffers(function);
    }

    WalkResult result = function.walk([&](linalg::LinalgOp op) -> WalkResult {
      if (isa<KernelOp>(op->getParentOp()))
        return success();
      if (target.isGpu())
        return explainNoKernel(op);
      IRRewriter rewriter(op);
      if (!op.hasPureBufferSemantics() ||
          failed(linalg::linalgOpToLoops(rewriter, op)))
        return emitError(op.getLoc(), "cannot turn this op into loops");
      op.erase();
      return success();
    });
    if (!result.wasInterrupted() && isEntry && target.isGpu())
      result = separateHostAndDevice(function);
    if (result.wasInterrupted())
      signalPassFailure();
  }
};
} // namespace

//===- LowerMath.cpp - Lowers math ops and estimates for a target ---------===//

#include "MathLowering.h"

#include "superopt/Dialect/Superopt/Transforms/Passes.h"
#include "superopt/Math/Implementation.h"
#include "superopt/Support/TargetPass.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

#include <deque>

namespace mlir::superopt {
#define GEN_PASS_DEF_LOWERMATHPASS
#include "superopt/Dialect/Superopt/Transforms/Passes.h.inc"
} // namespace mlir::superopt

using namespace mlir;
using namespace mlir::superopt;

static bool isMathOp(Operation *op) {
  return isa_and_present<math::MathDialect>(op->getDialect()) ||
         isa<arith::RemFOp>(op);
}

/// Whether LLVM gives the one right result for `op`. An x86 remainder is a call
/// to C's fmod, which is exact and has no vector form.
static bool isCompiledExactly(Operation *op, const Target &target) {
  if (isa<math::SqrtOp, arith::RemFOp>(op))
    return !target.isGpu();
  return isa<math::AbsFOp, math::AbsIOp, math::CeilOp, math::CopySignOp,
             math::CountLeadingZerosOp, math::CountTrailingZerosOp,
             math::CtPopOp, math::FloorOp, math::FmaOp, math::RoundEvenOp,
             math::RoundOp, math::TruncOp>(op);
}

static LogicalResult checkType(Operation *op) {
  Type type = op->getOperand(0).getType();
  auto vector = dyn_cast<VectorType>(type);
  if (isa<ShapedType>(type) &&
      (!vector || vector.getRank() != 1 || vector.isScalable()))
    return op->emitOpError("is supported on scalars and 1-D vectors, not on ")
           << type;
  Type element = getElementTypeOrSelf(type);
  if (isa<FloatType>(element) &&
      !isa<Float16Type, BFloat16Type, Float32Type, Float64Type>(element))
    return op->emitOpError("is supported on f16, bf16, f32 and f64, not on ")
           << element;
  return success();
}

static void dropFastMathFlags(Operation *op) {
  auto flagged = dyn_cast<arith::ArithFastMathInterface>(op);
  if (!flagged)
    return;
  arith::FastMathFlagsAttr flags = flagged.getFastMathFlagsAttr();
  if (flags && flags.getValue() != arith::FastMathFlags::none)
    op->setAttr(flagged.getFastMathAttrName(),
                arith::FastMathFlagsAttr::get(op->getContext(),
                                              arith::FastMathFlags::none));
}

namespace {
/// Lowers ops until none needs it. Upstream's drivers would also fold, and some
/// folders are wrong.
class MathLowering : OpBuilder::Listener {
public:
  MathLowering(Operation *root, const Target &target, bool estimatesOnly)
      : root(root), target(target), estimatesOnly(estimatesOnly),
        builder(root->getContext(), this) {}

  LogicalResult run() {
    root->walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (op != root && isa<gpu::GPUModuleOp>(op))
        return WalkResult::skip();
      enqueue(op);
      return WalkResult::advance();
    });
    for (; !worklist.empty(); worklist.pop_front()) {
      builder.setInsertionPoint(worklist.front());
      if (failed(lower(worklist.front())))
        return failure();
    }
    if (!target.isGpu())
      skipUnselectedCalls(root, calls);
    return success();
  }

private:
  void notifyOperationInserted(Operation *op, OpBuilder::InsertPoint) override {
    if (isa<LLVM::CallOp>(op))
      calls.insert(op);
    enqueue(op);
  }

  void enqueue(Operation *op) {
    if (isa<ApproxOp>(op) ||
        (!estimatesOnly &&
         isa_and_present<arith::ArithDialect, math::MathDialect>(
             op->getDialect())))
      worklist.push_back(op);
  }

  static LogicalResult replace(Operation *op, ValueRange results) {
    op->replaceAllUsesWith(results);
    op->erase();
    return success();
  }

  LogicalResult lower(Operation *op);
  LogicalResult lowerToCall(Operation *op);

  Operation *root;
  const Target &target;
  bool estimatesOnly;
  OpBuilder builder;
  SymbolTableCollection symbolTables;
  std::deque<Operation *> worklist;
  /// The ops that call a math library, or will.
  DenseSet<Operation *> calls;
};

struct LowerMathPass
    : TargetPass<superopt::impl::LowerMathPassBase<LowerMathPass>> {
  using TargetPass::TargetPass;

  void runOnOperation() override {
    if (target.getKind() == Target::Kind::Generic && !estimatesOnly) {
      emitError(getOperation()->getLoc())
          << "lowering math needs a CPU or GPU target, not 'generic'";
      return signalPassFailure();
    }
    if (failed(MathLowering(getOperation(), target, estimatesOnly).run()))
      signalPassFailure();
  }
};
} // namespace

LogicalResult MathLowering::lower(Operation *op) {
  if (isa<ApproxOp>(op))
    return lowerToCall(op);

  dropFastMathFlags(op);
  if (auto truncate = dyn_cast<arith::TruncFOp>(op);
      truncate && truncate.getRoundingmode()) {
    FailureOr<Value> result = lowerRoundingMode(builder, truncate);
    return failed(result) ? failure() : replace(op, *result);
  }
  if (isMathOp(op)) {
    if (failed(checkType(op)))
      return failure();
    if (auto implementation = getAccurateImplementation(op, target))
      return replace(
          op, implementation->build(builder, op->getLoc(), op->getOperands()));
    if (SmallVector<Value> results = expandMathOp(builder, op);
        !results.empty())
      return replace(op, results);
  }
  if (Value result = lowerNarrowFloats(builder, op, target))
    return replace(op, result);
  if (auto remainder = dyn_cast<arith::RemFOp>(op);
      remainder && !target.isGpu()) {
    calls.insert(op);
    if (target.hasFma())
      addShortRemainder(builder, remainder);
  }
  if (!isMathOp(op) || isCompiledExactly(op, target))
    return success();
  return lowerToCall(op);
}

LogicalResult MathLowering::lowerToCall(Operation *op) {
  FailureOr<Value> result;
  if (auto approx = dyn_cast<ApproxOp>(op)) {
    if (failed(checkType(op)))
      return failure();
    result = callEstimate(builder, approx, target);
  } else if (auto sqrt = dyn_cast<math::SqrtOp>(op)) {
    result = callExactSqrt(builder, op->getLoc(), sqrt.getOperand());
  } else {
    // A pass may change nothing outside the op that it runs on.
    Operation *scope = SymbolTable::getNearestSymbolTable(op);
    if (!scope || !root->isAncestor(scope))
      return op->emitOpError("needs a library function, which can be declared "
                             "only if the pass runs on a module");
    result =
        callLibrary(builder, op, target, symbolTables.getSymbolTable(scope));
  }
  return failed(result) ? failure() : replace(op, *result);
}

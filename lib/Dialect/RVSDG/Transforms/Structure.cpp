//===- Structure.cpp - Branches as structured control flow ----------------===//

#include "superopt/Dialect/RVSDG/Transforms/Structure.h"

#include "mlir/Conversion/ControlFlowToSCF/ControlFlowToSCF.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Dominance.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Transforms/CFGToSCF.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::superopt;

/// A flat list of early returns nests as deep as it is long, and upstream takes
/// more than linear time over it.
constexpr unsigned maxBlocks = 512;

/// Upstream makes an `scf.index_switch` of a `cf.switch`, and lowers that with
/// 32-bit cases. So a wider flag is clamped, and the cases beyond the clamp get
/// the numbers just after it.
static void narrowFlag(cf::SwitchOp op) {
  constexpr int32_t limit = 1 << 30;
  TypedValue<IntegerType> flag = op.getFlag();
  if (flag.getType().getWidth() <= 32)
    return;
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  auto constant = [&](const auto &value) -> Value {
    return arith::ConstantIntOp::create(builder, flag.getType(), value);
  };
  Value key = arith::MinUIOp::create(builder, flag, constant(limit));
  if (std::optional<DenseIntElementsAttr> cases = op.getCaseValues()) {
    SmallVector<int32_t> numbers;
    int32_t last = limit;
    for (const APInt &value : *cases) {
      numbers.push_back(value.ult(limit) ? value.getZExtValue() : ++last);
      if (value.ult(limit))
        continue;
      Value matches = arith::CmpIOp::create(builder, arith::CmpIPredicate::eq,
                                            flag, constant(value));
      key = arith::SelectOp::create(builder, matches, constant(last), key);
    }
    op.setCaseValuesAttr(builder.getI32VectorAttr(numbers));
  }
  op.getFlagMutable().assign(
      arith::TruncIOp::create(builder, builder.getI32Type(), key));
}

static bool endsPlainly(Block &block) {
  Operation &terminator = block.back();
  return isa<cf::BranchOp, cf::CondBranchOp, cf::SwitchOp, func::ReturnOp>(
             terminator) &&
         terminator.getDiscardableAttrDictionary().empty();
}

bool rvsdg::canStructure(FunctionOpInterface function) {
  if (!isa<func::FuncOp>(function) || function.isExternal())
    return false;
  Region &body = function.getFunctionBody();
  if (body.hasOneBlock())
    return true;
  if (llvm::hasNItemsOrMore(body, maxBlocks + 1))
    return false;
  // Inside a region these would lose their scope, of symbols or of lifetime.
  WalkResult walk = body.walk([&](Operation *op) {
    bool needsFunction =
        op->getName().getDialectNamespace() == "affine" ||
        (isa<memref::AllocaOp>(op) && !op->getBlock()->isEntryBlock());
    return needsFunction ? WalkResult::interrupt() : WalkResult::advance();
  });
  return !walk.wasInterrupted() && llvm::all_of(body, endsPlainly);
}

LogicalResult rvsdg::structure(FunctionOpInterface function) {
  Region &body = function.getFunctionBody();
  if (body.hasOneBlock())
    return success();
  IRRewriter rewriter(function.getContext());
  (void)eraseUnreachableBlocks(rewriter, body);
  for (cf::SwitchOp branch : body.getOps<cf::SwitchOp>())
    narrowFlag(branch);
  ControlFlowToSCFTransformation transformation;
  DominanceInfo dominance;
  if (failed(transformCFGToSCF(body, transformation, dominance)))
    return failure();
  return success(body.hasOneBlock());
}

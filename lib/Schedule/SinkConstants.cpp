//===- SinkConstants.cpp - Dense constants inside the maps that read them -===//

#include "Buffers.h"
#include "Maps.h"
#include "superopt/Schedule/Passes.h"

#include "mlir/Transforms/RegionUtils.h"

namespace mlir::superopt {
#define GEN_PASS_DEF_SUPEROPTSINKCONSTANTS
#include "superopt/Schedule/Passes.h.inc"
} // namespace mlir::superopt

using namespace mlir;
using namespace mlir::superopt;

/// Copies a constant that control flow chooses into an ordinary buffer, since
/// the map that reads the choice cannot tell which constant it needs.
static void copyIfPassedOn(memref::GetGlobalOp constant, func::FuncOp entry) {
  if (!isConstant(constant) || !isPassedOn(constant))
    return;
  Operation *place = entry.front().findAncestorOpInBlock(*constant);
  ImplicitLocOpBuilder builder(constant.getLoc(),
                               place ? place : entry.front().getTerminator());
  Value source = builder.clone(*constant)->getResult(0);
  Value copy = memref::AllocOp::create(builder, constant.getType());
  generalizeMaps(memref::CopyOp::create(builder, source, copy));
  constant.replaceAllUsesWith(copy);
  constant.erase();
}

/// Replaces the input at `position` with a load in the body.
static void loadInBody(linalg::GenericOp op, unsigned position) {
  Block *body = op.getBody();
  auto builder = ImplicitLocOpBuilder::atBlockBegin(op.getLoc(), body);
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  SmallVector<Value> subscripts;
  for (AffineExpr subscript : maps[position].getResults()) {
    if (auto loop = dyn_cast<AffineDimExpr>(subscript))
      subscripts.push_back(
          linalg::IndexOp::create(builder, loop.getPosition()));
    else
      subscripts.push_back(arith::ConstantIndexOp::create(builder, 0));
  }
  body->getArgument(position).replaceAllUsesWith(
      memref::LoadOp::create(builder, op.getInputs()[position], subscripts));
  body->eraseArgument(position);
  op.getInputsMutable().erase(position);
  maps.erase(maps.begin() + position);
  op.setIndexingMapsAttr(builder.getAffineMapArrayAttr(maps));
}

static void sinkInto(linalg::GenericOp op) {
  if (!isMap(op))
    return;
  for (unsigned position : llvm::reverse(llvm::seq(op.getInputs().size())))
    if (isConstant(op.getInputs()[position]))
      loadInBody(op, position);
  // A view that comes in captures its own source.
  while (true) {
    SetVector<Value> captured;
    getUsedValuesDefinedAbove(op.getRegion(), captured);
    const Value *constant = llvm::find_if(captured, isConstant);
    if (constant == captured.end())
      return;
    auto result = cast<OpResult>(*constant);
    Operation *clone =
        OpBuilder::atBlockBegin(op.getBody()).clone(*result.getOwner());
    replaceAllUsesInRegionWith(
        result, clone->getResult(result.getResultNumber()), op.getRegion());
  }
}

namespace {
struct SinkConstants
    : superopt::impl::SuperoptSinkConstantsBase<SinkConstants> {
  void runOnOperation() override {
    func::FuncOp entry = getOperation();
    if (!entry->hasAttr(entryAttrName))
      return markAllAnalysesPreserved();
    entry.walk([&](memref::GetGlobalOp op) { copyIfPassedOn(op, entry); });
    entry.walk(sinkInto);
  }
};
} // namespace

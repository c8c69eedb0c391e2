//===- Loops.cpp - Loops and branches over `Int`s -------------------------===//

#include "Loops.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::superopt;

SmallVector<Value> superopt::delinearize(Int position, ArrayRef<Value> sizes) {
  SmallVector<Value> coordinates(sizes.size());
  for (size_t loop = sizes.size() - 1; loop > 0; --loop) {
    coordinates[loop] = position % sizes[loop];
    position = position / sizes[loop];
  }
  coordinates[0] = position;
  return coordinates;
}

void superopt::buildIf(ImplicitLocOpBuilder &builder, Int condition,
                       function_ref<void()> then,
                       function_ref<void()> otherwise) {
  if (condition.isTrue())
    return then();
  if (condition.isFalse())
    return otherwise ? otherwise() : void();
  OpBuilder::InsertionGuard guard(builder);
  auto branch = scf::IfOp::create(builder, condition, bool(otherwise));
  builder.setInsertionPoint(branch.thenYield());
  then();
  if (!otherwise)
    return;
  builder.setInsertionPoint(branch.elseYield());
  otherwise();
}

void superopt::buildFor(ImplicitLocOpBuilder &builder, Int begin, Int end,
                        int64_t step, function_ref<void(Int)> body) {
  if (begin.eq(end).isTrue())
    return;
  OpBuilder::InsertionGuard guard(builder);
  auto loop = scf::ForOp::create(builder, begin, end,
                                 Int(builder, Value(begin).getType(), step));
  builder.setInsertionPoint(loop.getBody()->getTerminator());
  body(Int(builder, loop.getInductionVar()));
}

SmallVector<Value>
superopt::buildFold(ImplicitLocOpBuilder &builder, Int begin, Int end,
                    int64_t step, ValueRange initial,
                    function_ref<SmallVector<Value>(Int, ValueRange)> body) {
  if (std::optional<int64_t> length = (end - begin).getConstant();
      length && *length <= step)
    return *length > 0 ? body(begin, initial) : llvm::to_vector(initial);
  auto loop = scf::ForOp::create(
      builder, begin, end, Int(builder, Value(begin).getType(), step), initial,
      [](OpBuilder &, Location, Value, ValueRange) {});
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(loop.getBody());
  SmallVector<Value> next =
      body(Int(builder, loop.getInductionVar()), loop.getRegionIterArgs());
  scf::YieldOp::create(builder, next);
  return loop.getResults();
}

SmallVector<Value>
superopt::buildBranch(ImplicitLocOpBuilder &builder, Int condition,
                      function_ref<SmallVector<Value>()> then,
                      function_ref<SmallVector<Value>()> otherwise) {
  if (condition.getConstant())
    return condition.isTrue() ? then() : otherwise();
  // The op infers its types from the arms.
  auto buildArm = [&](function_ref<SmallVector<Value>()> arm) {
    return [&builder, arm](OpBuilder &, Location) {
      SmallVector<Value> values = arm();
      scf::YieldOp::create(builder, values);
    };
  };
  return scf::IfOp::create(builder, builder.getLoc(), Value(condition),
                           buildArm(then), buildArm(otherwise))
      .getResults();
}

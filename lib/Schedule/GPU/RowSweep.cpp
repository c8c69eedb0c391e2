//===- RowSweep.cpp - A thread's loop over its turns ----------------------===//

#include "RowSweep.h"

#include "mlir/Dialect/LLVMIR/LLVMAttrs.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::superopt;

static SmallVector<Value> flatten(const Shares &shares, Value counter) {
  SmallVector<Value> values;
  for (const Share &share : shares)
    llvm::append_range(values, share.partial);
  values.push_back(counter);
  return values;
}

static void unflatten(Shares &shares, ValueRange values) {
  auto next = values.begin();
  for (Share &share : shares)
    for (Value &value : share.partial)
      value = *next++;
}

/// Builds a loop that LLVM unrolls no further. Returns the first value of the
/// counter for which the body did not run.
static Int buildLoop(ImplicitLocOpBuilder &builder, Int begin, Int end,
                     Int step, Shares &shares, function_ref<void(Int)> body) {
  OpBuilder::InsertionGuard guard(builder);
  auto loop =
      scf::ForOp::create(builder, begin, end, step, flatten(shares, begin));
  MLIRContext *context = builder.getContext();
  auto unroll = LLVM::LoopUnrollAttr::get(
      context, /*disable=*/builder.getBoolAttr(true), {}, {}, {}, {}, {}, {});
  loop->setAttr("loop_annotation", LLVM::LoopAnnotationAttr::get(
                                       context, {}, {}, {}, unroll, {}, {}, {},
                                       {}, {}, {}, {}, {}, {}, {}, {}));
  builder.setInsertionPointToStart(loop.getBody());
  unflatten(shares, loop.getRegionIterArgs());
  Int counter(builder, loop.getInductionVar());
  body(counter);
  scf::YieldOp::create(builder, flatten(shares, counter + step));
  unflatten(shares, loop.getResults());
  return {builder, loop.getResults().back()};
}

void Sweep::build(ImplicitLocOpBuilder &builder, Shares &shares,
                  function_ref<void(ArrayRef<Turn>, Shares &)> body) const {
  Int always = Int::boolean(builder, true);
  std::optional<int64_t> threads = step.getConstant();
  std::optional<std::pair<int64_t, int64_t>> known = bounds;
  if (std::optional<int64_t> constant = count.getConstant())
    known = {*constant, *constant};

  if (!threads || !known) {
    auto take = [&](Int begin, int64_t turns) {
      return buildLoop(builder, begin, count - step * (turns - 1), step * turns,
                       shares, [&](Int index) {
                         SmallVector<Turn> trip;
                         for (int64_t turn : llvm::seq(turns))
                           trip.push_back({index + step * turn, always, {}});
                         body(trip, shares);
                       });
    };
    take(unroll > 1 ? take(first, unroll) : first, 1);
    return;
  }

  // Every thread has the first `sure` turns, so their loop is uniform.
  int64_t sure = known->first / *threads;
  int64_t all = llvm::divideCeil(known->second, *threads);
  auto take = [&](Int begin, int64_t turns, int64_t active) {
    SmallVector<Turn> trip;
    for (int64_t turn : llvm::seq(turns)) {
      Int number = begin + turn, index = first + number * step;
      trip.push_back(turn < active
                         ? Turn{index, always, number}
                         : Turn{index.min(count - 1), index.lt(count), number});
    }
    if (!trip.empty())
      body(trip, shares);
  };
  auto constant = [&](int64_t value) {
    return Int(builder, Value(first).getType(), value);
  };
  int64_t looped = all <= unroll ? 0 : sure - sure % unroll;
  if (looped == unroll)
    take(constant(0), unroll, unroll);
  else if (looped)
    buildLoop(builder, constant(0), constant(looped), constant(unroll), shares,
              [&](Int number) { take(number, unroll, unroll); });
  take(constant(looped), all - looped, sure - looped);
}

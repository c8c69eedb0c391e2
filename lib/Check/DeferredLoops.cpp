//===- DeferredLoops.cpp - A structured op, one element at a time ---------===//

#include "LoopNest.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::check;

/// Each op between an output and the inputs takes room on the stack.
constexpr unsigned maxDepth = 1024;

Demands LoopNest::getDemands(ArrayRef<Access> accesses, ArrayRef<int64_t> sizes,
                             AffineMap output) const {
  Demands demands;
  auto add = [&](Operation *source, Demand demand,
                 function_ref<bool(unsigned)> variesWith) {
    demand.dimensions = 0;
    for (unsigned loop : innerLoops)
      if (variesWith(loop))
        demand.work = std::min(demand.work * sizes[loop], demand.whole);
    for (auto [dim, expr] : llvm::enumerate(output.getResults()))
      if (auto loop = dyn_cast<AffineDimExpr>(expr);
          loop && variesWith(loop.getPosition()))
        demand.dimensions |= uint64_t(1) << dim;
    Demand &known = demands.try_emplace(source, demand).first->second;
    known.work = std::max(known.work, demand.work);
    known.dimensions |= demand.dimensions;
  };
  double work = getWork(accesses);
  add(op, {work, llvm::product_of(sizes, work)}, [](unsigned) { return true; });
  for (const Access &access : accesses) {
    if (!access.array.isDeferred())
      continue;
    for (auto [source, demand] :
         access.array.storage->deferred->getDemands(access.array))
      add(source, demand, [&](unsigned loop) {
        for (auto [dim, expr] : llvm::enumerate(access.map.getResults()))
          if (demand.dimensions >> dim & 1 && expr.isFunctionOfDim(loop))
            return true;
        return false;
      });
  }
  return demands;
}

Scalar LoopNest::computeElement(Frame &frame, MutableArrayRef<Access> accesses,
                                Indices &point, ArrayRef<int64_t> sizes,
                                size_t output) const {
  Thread &thread = *frame.thread;
  interpreter.deferredWork += llvm::product_of(sizes, getWork(accesses));
  if (!thread.failedOp && interpreter.deferredWork > 2 * maxDeferredWork)
    (void)frame.fail(op, "is too large: the outputs need too much of it");
  if (thread.failedOp)
    return {};

  // The outputs are single elements here, and their initial values follow.
  ArrayRef<Access> running = accesses.take_front(operands.size());
  for (size_t index = 0; index < results.size(); ++index) {
    const Access &initial = accesses[operands.size() + index];
    if (operands[numInputs + index].argument)
      (*running[numInputs + index].array.storage)[0] =
          initial.array.storage->read(initial.locate(point));
  }
  Operation *outer = std::exchange(thread.openBranch, nullptr);
  bool hasRun = succeeded(runInnerLoops(frame, running, point, sizes));
  if (std::exchange(thread.openBranch, outer) || !hasRun)
    return {};
  return running[numInputs + output].array.storage->read(0);
}

LogicalResult LoopNest::defer(Frame &frame, SmallVector<Access> accesses,
                              ArrayRef<int64_t> sizes) const {
  auto running = llvm::to_vector(ArrayRef(accesses).take_front(numInputs));
  ArrayRef<Access> outputs = ArrayRef(accesses).drop_front(numInputs);
  for (const Access &output : outputs) {
    Array element = Array::create(output.array.getFormat(), /*sizes=*/{});
    element.sizes = output.array.sizes;
    element.strides.assign(element.sizes.size(), 0);
    running.emplace_back(std::move(element), output.map);
  }
  llvm::append_range(running, outputs);
  unsigned depth = 1;
  for (const Datum &datum : frame.slots)
    if (datum.array.isDeferred())
      depth = std::max(depth, datum.array.storage->deferred->depth + 1);
  Frame captured{&interpreter.deferredThread, frame.slots};
  auto innerSizes = llvm::map_to_vector(
      innerLoops, [&](unsigned loop) { return sizes[loop]; });

  for (auto [index, output] : llvm::enumerate(outputs)) {
    Demands demands = getDemands(accesses, sizes, output.map);
    double work = 0;
    for (const Demand &demand : llvm::make_second_range(demands))
      work += demand.work;
    if (work > maxDeferredWork || depth > maxDepth)
      return frame.fail(op, "is too large: one of its elements needs more than "
                            "2^28 iterations or 1024 ops in a row");

    Array &result = frame.getArray(results[index]) =
        Array::create(output.array.getFormat(), output.array.sizes);
    auto compute = [this, captured, running, innerSizes, shape = result.sizes,
                    map = output.map,
                    number = index](int64_t position) mutable {
      Indices point(map.getNumDims(), 0);
      for (auto [expr, coordinate] :
           llvm::zip_equal(map.getResults(), getPoint(position, shape)))
        if (auto loop = dyn_cast<AffineDimExpr>(expr))
          point[loop.getPosition()] = coordinate;
      return computeElement(captured, running, point, innerSizes, number);
    };
    result.storage->deferred = std::make_shared<Deferred>(
        result.sizes, std::move(demands), depth, std::move(compute));
  }
  return success();
}

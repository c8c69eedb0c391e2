//===- Sketches.cpp - The ways to compile a kernel ------------------------===//

#include "Sketches.h"
#include "Generics.h"
#include "Maps.h"

using namespace mlir;
using namespace mlir::superopt;

KernelOp superopt::wrapInKernel(linalg::GenericOp op) {
  OpBuilder builder(op);
  auto kernel = KernelOp::create(builder, op.getLoc(), ScheduleAttr());
  Block &body = kernel.getRegion().emplaceBlock();
  op->moveBefore(&body, body.end());
  return kernel;
}

linalg::GenericOp superopt::getMap(KernelOp kernel) {
  auto op = dyn_cast<linalg::GenericOp>(kernel.getBody()->front());
  if (!op || !llvm::hasSingleElement(*kernel.getBody()) || !isMap(op))
    return {};
  return op;
}

double superopt::estimateMap(linalg::GenericOp op, const Target &target) {
  double bytes = 0;
  for (Value operand : op->getOperands())
    bytes += guessBytes(operand);
  double work = guessCount(getStaticTrips(op)) * getBodyCost(op, target);
  Throughput rates = Throughput::get(target);
  return rates.launchTime +
         std::max(bytes / rates.bytes, work / rates.operations);
}

SketchList superopt::getSketches(KernelOp kernel, const Target &target) {
  SketchList list;
  if (target.isGpu()) {
    addGPUMapSketches(kernel, target, list);
    addGPUTransposeSketches(kernel, target, list);
    addGPUReductionSketches(kernel, target, list);
    addGPUProductSketches(kernel, target, list);
  } else {
    addCPUMapSketches(kernel, target, list);
    addCPUTransposeSketches(kernel, target, list);
    addCPUReductionSketches(kernel, target, list);
    addCPUProductSketches(kernel, target, list);
  }
  addPlainSketch(kernel, target, list);
  return list;
}

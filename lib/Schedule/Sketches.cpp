//===- Sketches.cpp - The ways to compile a kernel ------------------------===//

#include "Sketches.h"
#include "Maps.h"

using namespace mlir;
using namespace mlir::superopt;

linalg::GenericOp superopt::getMap(KernelOp kernel) {
  auto op = dyn_cast<linalg::GenericOp>(kernel.getBody()->front());
  if (!op || !llvm::hasSingleElement(*kernel.getBody()) || !isMap(op))
    return {};
  return op;
}

double superopt::estimateMap(linalg::GenericOp op, const Target &target) {
  auto count = [](Value memref) {
    double elements = 1;
    for (int64_t size : cast<MemRefType>(memref.getType()).getShape())
      elements *= double(ShapedType::isStatic(size) ? size : typicalSize);
    return elements;
  };
  double bytes = 0;
  for (Value operand : op->getOperands())
    if (auto type = dyn_cast<MemRefType>(operand.getType()))
      bytes += count(operand) * getStorageBytes(type.getElementType());
  double work = count(op.getOutputs()[0]) * getBodyCost(op, target);
  Throughput rates = Throughput::get(target);
  return rates.launchTime +
         std::max(bytes / rates.bytes, work / rates.operations);
}

SketchList superopt::getSketches(KernelOp kernel, const Target &target) {
  SketchList list;
  if (target.isGpu()) {
    addGPUMapSketches(kernel, target, list);
  } else {
    addCPUMapSketches(kernel, target, list);
  }
  return list;
}

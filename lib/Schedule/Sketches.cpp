//===- Sketches.cpp - The emitters and their decisions --------------------===//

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

static LogicalResult checkDecisions(Location loc, const Sketch &sketch,
                                    ScheduleAttr schedule) {
  ArrayRef<Decision> known = sketch.getDecisions();
  for (NamedAttribute made : schedule.getDecisions()) {
    StringRef name = made.getName();
    const Decision *decision = llvm::find_if(
        known, [&](const Decision &other) { return other.name == name; });
    if (decision == known.end()) {
      InFlightDiagnostic error = emitError(loc);
      error << "sketch '" << sketch.getName() << "' has no decision '" << name
            << "' on this target; it has ";
      llvm::interleaveComma(
          known, error, [&](const Decision &other) { error << other.name; });
      return error;
    }
    int64_t value = schedule.getDecision(name);
    if (value > decision->max ||
        (decision->isPowerOfTwo && !llvm::isPowerOf2_64(value)))
      return emitError(loc)
             << "decision '" << name << "' must be "
             << (decision->isPowerOfTwo ? "a power of two of " : "")
             << "at most " << decision->max << ", not " << value;
  }
  return success();
}

const Sketch *superopt::findSketch(KernelOp kernel, const Target &target) {
  ScheduleAttr schedule = kernel.getScheduleAttr();
  for (const Sketch *sketch :
       {target.isGpu() ? &getGPUMapSketch() : &getCPUMapSketch()}) {
    if ((schedule && schedule.getSketch() != sketch->getName()) ||
        !sketch->matches(kernel))
      continue;
    if (schedule && failed(checkDecisions(kernel.getLoc(), *sketch, schedule)))
      return nullptr;
    return sketch;
  }
  InFlightDiagnostic error = emitError(kernel.getLoc(), "no sketch ");
  if (schedule)
    error << "named '" << schedule.getSketch().getValue() << "' ";
  error << "fits this kernel";
  return nullptr;
}

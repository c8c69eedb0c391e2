//===- Sketches.h - The ways to compile a kernel --------------------------===//
//
// A sketch is a list of steps, each made by one rule, and the steps leave
// decisions open. A kernel's sketches are its design space.
//
//===----------------------------------------------------------------------===//

#ifndef SUPEROPT_LIB_SCHEDULE_SKETCHES_H
#define SUPEROPT_LIB_SCHEDULE_SKETCHES_H

#include "superopt/Dialect/Superopt/IR/Superopt.h"
#include "superopt/Schedule/DesignSpace.h"
#include "superopt/Target/Limits.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/SymbolTable.h"

namespace mlir::superopt {

/// What a block of a GPU kernel takes. The checker holds it against the target.
struct Resources {
  int64_t threads = 1;
  /// For each thread: those that the schedule is known to keep live.
  int64_t registers = 0;
  int64_t sharedBytes = 0;
  int64_t clusterSize = 1;
};

/// One way to compile one kernel for one target. Each method that takes a
/// schedule gets a value for every decision, within the decision's domain.
class Sketch {
public:
  Sketch(KernelOp kernel, const Target &target)
      : kernel(kernel), target(target) {}
  virtual ~Sketch() = default;

  /// Unique among the kernel's sketches, and a bare identifier of MLIR.
  virtual std::string getName() const = 0;
  virtual SmallVector<ScheduleStep> getSteps() const = 0;

  /// The heuristic. `choice` holds the decisions that the user made, and this
  /// must make the rest so that they suit those.
  virtual void choose(Choice &choice) const = 0;

  /// Why the decisions do not go together, or nothing if they do.
  virtual std::string findConflict(ScheduleAttr schedule) const { return {}; }
  virtual Resources getResources(ScheduleAttr schedule) const { return {}; }

  /// A guess at the microseconds. Without tuning, the least one wins.
  virtual double estimate(ScheduleAttr schedule) const = 0;

  /// Builds the kernel's code in front of it. That may hold new kernels, with
  /// or without schedules, and allocations that it also deallocates.
  virtual void emit(ScheduleAttr schedule, SymbolTable &symbols) const = 0;

protected:
  // An op is a handle, whose accessors are not const.
  mutable KernelOp kernel;
  const Target &target;
};

using SketchList = std::vector<std::unique_ptr<Sketch>>;

/// Each of these adds the sketches of one family that fit `kernel`.
void addCPUMapSketches(KernelOp kernel, const Target &target, SketchList &list);
void addCPUTransposeSketches(KernelOp kernel, const Target &target,
                             SketchList &list);
void addCPUReductionSketches(KernelOp kernel, const Target &target,
                             SketchList &list);
void addCPUProductSketches(KernelOp kernel, const Target &target,
                           SketchList &list);
void addGPUMapSketches(KernelOp kernel, const Target &target, SketchList &list);
void addGPUTransposeSketches(KernelOp kernel, const Target &target,
                             SketchList &list);
void addGPUReductionSketches(KernelOp kernel, const Target &target,
                             SketchList &list);
void addGPUProductSketches(KernelOp kernel, const Target &target,
                           SketchList &list);
void addPlainSketch(KernelOp kernel, const Target &target, SketchList &list);

/// The sketches of all families.
SketchList getSketches(KernelOp kernel, const Target &target);

/// Moves `op` into a new kernel without a schedule, in its place.
KernelOp wrapInKernel(linalg::GenericOp op);

/// The op of a kernel that is one map, or null.
linalg::GenericOp getMap(KernelOp kernel);

/// What heuristics and estimates take a dynamic size to be.
constexpr int64_t typicalSize = 1024;

/// The microseconds of a map that runs at the speed of memory or arithmetic.
double estimateMap(linalg::GenericOp op, const Target &target);

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_SCHEDULE_SKETCHES_H

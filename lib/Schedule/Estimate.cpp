//===- Estimate.cpp - What tensor code costs once it is fused -------------===//

#include "superopt/Schedule/Estimate.h"
#include "FusionPlan.h"
#include "Generics.h"
#include "KernelPlan.h"
#include "Maps.h"
#include "Sizes.h"
#include "Views.h"
#include "superopt/Target/Limits.h"
#include "superopt/Target/Precision.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::superopt;

/// The share of the shorter of its two times, for arithmetic and for memory,
/// that a kernel fails to hide behind the longer.
static constexpr double exposedShare = 0.125;

namespace {
class Estimator {
public:
  explicit Estimator(const Target &target)
      : target(target), rates(Throughput::get(target)) {}

  void add(const KernelPlan &plan) {
    double time = 0, bytes = 0;
    llvm::SmallDenseSet<Value> seen(llvm::from_range, plan.intermediates);
    for (const PlacedStage &placed : plan.stages) {
      StageInfo stage(placed.op);
      double points = guessCount(stage.trips);
      time += addOperations(stage.op, points);
      for (const BufferUse &use : stage.uses) {
        if (!seen.insert(use.buffer).second)
          continue;
        // A gather reads no more of its table than it has points.
        double whole = guessBytes(use.buffer);
        bytes += use.subscripts ? whole : std::min(whole, points * 32);
      }
    }
    addLaunch(time, bytes);
  }

  /// An op that is neither a stage nor a view copies its operands, unless their
  /// producers write them in place.
  void addCopies(Operation &op) {
    if (isa<linalg::GenericOp, tensor::CastOp, tensor::CollapseShapeOp,
            tensor::ExpandShapeOp, tensor::ExtractSliceOp>(op) ||
        llvm::none_of(op.getResultTypes(), llvm::IsaPred<TensorType>))
      return;
    if (isa<tensor::PadOp>(op))
      addLaunch(0, guessBytes(op.getResult(0)));
    bool takesParts = isa<tensor::ConcatOp, tensor::PadOp>(op);
    for (Value operand : isa<tensor::InsertSliceOp>(op)
                             ? op.getOperands().take_front()
                             : op.getOperands())
      if (isa<TensorType>(operand.getType()) &&
          !(takesParts && operand.getDefiningOp<linalg::GenericOp>()))
        addLaunch(0, 2 * guessBytes(operand));
  }

  Estimate total;

private:
  /// Returns their time.
  double addOperations(linalg::GenericOp op, double points) {
    double work = points * getBodyCost(op, target), rate = rates.operations;
    if (isMatrixProduct(op)) {
      Type sum = getElementTypeOrSelf(op.getOutputs()[0]);
      work = points * target.getCost("arith.addf", sum);
      if (llvm::all_of(op.getInputs(), [](Value factor) {
            return getStorageBytes(getElementTypeOrSelf(factor)) <= 2;
          })) {
        work = points;
        rate = rates.narrowMultiplyAdds;
      } else if (std::optional<Precision> precision = findPrecision(op)) {
        // TF32 runs at half the speed. Parts are written, read and guarded.
        rate = rates.narrowMultiplyAdds / 2;
        if (precision != Precision::TF32) {
          auto products = double(getPartProducts(*precision).size());
          rate = rates.narrowMultiplyAdds / products;
          for (Value factor : op.getInputs())
            addLaunch(0, guessBytes(factor) * (1 + products / 2));
        }
      }
    }
    total.operations += work;
    return work / rate;
  }

  void addLaunch(double computeTime, double bytes) {
    double memoryTime = bytes / rates.bytes;
    double time = std::max(computeTime, memoryTime) +
                  exposedShare * std::min(computeTime, memoryTime);
    // A CPU wakes its threads only for work that is worth it.
    total.microseconds +=
        time + (target.isGpu()
                    ? rates.launchTime
                    : std::min(rates.launchTime, time * double(rates.units)));
  }

  const Target &target;
  Throughput rates;
};
} // namespace

Estimate superopt::estimateFused(func::FuncOp scratch, const Target &target) {
  generalizeMaps(scratch);
  foldSizes(scratch);
  foldViews(scratch);
  fuseMaps(scratch, target);
  Estimator estimator(target);
  for (ArrayRef<linalg::GenericOp> run : findRuns(scratch.front()))
    for (const KernelPlan &plan : planKernels(run, target))
      estimator.add(plan);
  for (Operation &op : scratch.front())
    estimator.addCopies(op);
  return estimator.total;
}

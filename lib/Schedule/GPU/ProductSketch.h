//===- ProductSketch.h - What the GPU's sketches for products share -------===//

#ifndef SUPEROPT_LIB_SCHEDULE_GPU_PRODUCTSKETCH_H
#define SUPEROPT_LIB_SCHEDULE_GPU_PRODUCTSKETCH_H

#include "../Sketches.h"
#include "GPUProduct.h"

namespace mlir::superopt {

/// Times are in microseconds, and dynamic sizes are guessed.
class ProductSketch : public Sketch {
public:
  ProductSketch(const Contraction &contraction, const Target &target);

  /// Whether it can compute the product.
  virtual bool fits() const = 0;

protected:
  /// The tiles of `step` points that cover a group.
  double count(Contraction::Group group, int64_t step = 1) const {
    return std::ceil(sizes[group] / double(step));
  }
  /// The cost of `stages` for each element.
  double getCost(ArrayRef<unsigned> stages) const;

  /// The time of the kernels that `parts` would be on their own.
  double estimateApart(Contraction::Parts parts) const;
  /// The time to split f32 factors into bf16 parts, and to guard those.
  double estimateParts() const;
  /// The time to write and add up `split` partial products.
  double estimateSlices(int64_t split) const;

  /// The step that splits K among blocks, with the decision `split`.
  static ScheduleStep getSplitStep();
  /// That decision, with the values that are worth a look.
  Decision getUsefulSplits() const;

  /// Makes the open decisions among `options` so that `price` is least. That
  /// may make more, and returns nothing if they do not go together.
  static void
  chooseCheapest(Choice &choice, ArrayRef<Decision> options,
                 function_ref<std::optional<double>(Choice &)> price);

  GPUProduct product;
  Throughput rates;
  Limits limits;
  /// The time to move each operand once.
  double memoryTime = 0;
  double epilogueCost;

private:
  double sizes[4];
};

std::unique_ptr<ProductSketch> createBlockSketch(const Contraction &contraction,
                                                 const Target &target,
                                                 bool usesTensorCores);
std::unique_ptr<ProductSketch>
createWarpgroupSketch(const Contraction &contraction, const Target &target);
std::unique_ptr<ProductSketch>
createCublasSketch(const Contraction &contraction, const Target &target);

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_SCHEDULE_GPU_PRODUCTSKETCH_H

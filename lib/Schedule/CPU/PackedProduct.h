//===- PackedProduct.h - The code of a matrix product on a CPU ------------===//

#ifndef SUPEROPT_LIB_SCHEDULE_CPU_PACKEDPRODUCT_H
#define SUPEROPT_LIB_SCHEDULE_CPU_PACKEDPRODUCT_H

#include "../Contraction.h"

namespace mlir::superopt::cpu {

struct ProductBlocking {
  /// Rounds the blocks up to whole tiles.
  ProductBlocking(ScheduleAttr schedule, Type accumulator, unsigned lanes);

  /// The elements of a thread's three buffers.
  int64_t getLhsElements() const;
  int64_t getRhsElements() const;
  int64_t getSumElements() const { return m * n; }

  /// The tile in registers is `rows` x `vectors` of `lanes` each.
  int64_t rows, vectors, lanes;
  int64_t getColumns() const { return vectors * lanes; }
  /// The greatest block.
  int64_t m, n, k;
  int64_t grain;
  /// Keeps the rows of a buffer out of each other's cache sets.
  int64_t padding;
};

/// Builds the product over one nest. All stages must be vectorizable.
void emitPackedProduct(ImplicitLocOpBuilder &builder,
                       const Contraction &contraction, const NestValues &values,
                       const ProductBlocking &blocking, bool hasFma);

} // namespace mlir::superopt::cpu

#endif // SUPEROPT_LIB_SCHEDULE_CPU_PACKEDPRODUCT_H

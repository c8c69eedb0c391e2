//===- Elements.h - How many times a cost per element is paid -------------===//

#ifndef SUPEROPT_TARGET_ELEMENTS_H
#define SUPEROPT_TARGET_ELEMENTS_H

#include "mlir/IR/BuiltinTypes.h"

namespace mlir::superopt {

/// How many elements an op with results of `type` computes: those of a tensor,
/// with a guess for each dynamic size, and else 1.
inline double countElements(Type type) {
  constexpr double dynamicSize = 1024;
  if (auto tuple = dyn_cast<TupleType>(type); tuple && tuple.size())
    type = tuple.getType(0);
  double count = 1;
  if (auto tensor = dyn_cast<RankedTensorType>(type))
    for (int64_t size : tensor.getShape())
      count *= ShapedType::isDynamic(size) ? dynamicSize
                                           : std::max<int64_t>(size, 1);
  return count;
}

} // namespace mlir::superopt

#endif // SUPEROPT_TARGET_ELEMENTS_H

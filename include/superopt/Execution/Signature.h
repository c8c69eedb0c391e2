//===- Signature.h - What a caller must know about a function -------------===//

#ifndef SUPEROPT_EXECUTION_SIGNATURE_H
#define SUPEROPT_EXECUTION_SIGNATURE_H

#include "superopt/Execution/Array.h"
#include "superopt/Numerics/Policy.h"

namespace mlir::superopt {

/// An argument or a result.
struct Parameter {
  enum Kind { Scalar, Tensor, MemRef };

  Kind kind;
  ElementType type;
  /// Sizes and strides may be `ShapedType::kDynamic`.
  SmallVector<int64_t> shape;
  /// Those of a memref's explicit layout. Otherwise empty.
  SmallVector<int64_t> strides;
  std::optional<InputRange> range;
  /// Whether this is a memref argument that the function may write.
  bool written = false;
};

struct Signature {
  SmallVector<Parameter, 0> arguments, results;

  /// Emits an error and fails if a type cannot be passed.
  static FailureOr<Signature> get(FunctionOpInterface function);

  SmallVector<unsigned> getWrittenArguments() const;
};

} // namespace mlir::superopt

#endif // SUPEROPT_EXECUTION_SIGNATURE_H

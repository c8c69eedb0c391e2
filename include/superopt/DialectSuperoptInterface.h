//===- DialectSuperoptInterface.h - What a dialect tells superopt ---------===//
//
// This header is installed, so it includes no other of superopt's. It needs no
// library of superopt's either. docs/embedding.md has an example.
//
//===----------------------------------------------------------------------===//

#ifndef SUPEROPT_DIALECTSUPEROPTINTERFACE_H
#define SUPEROPT_DIALECTSUPEROPTINTERFACE_H

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/DialectInterface.h"
#include "mlir/IR/OperationSupport.h"
#include "llvm/IR/ConstantRange.h"

#include <limits>
#include <optional>

namespace mlir::superopt {

/// The floats from `min` to `max`, where -0 is below +0, and perhaps NaN.
struct FloatBounds {
  double min = -std::numeric_limits<double>::infinity();
  double max = std::numeric_limits<double>::infinity();
  bool mayBeNaN = true;
};

/// What holds for an operand, or for every element of a vector or a tensor.
struct OperandFacts {
  Type type;
  /// An `IntegerAttr` or a `FloatAttr` of the element type, or null.
  TypedAttr constant;
  /// Set for signless integers of 1 to 1024 bits, and for `index`, as 64 bits.
  std::optional<llvm::ConstantRange> integers;
  FloatBounds floats;
};

/// One result of a pure op without regions. Most of the ops in an e-graph never
/// become an `Operation`, so this stands for one.
struct ResultQuery {
  OperationName name;
  /// The op's inherent attributes, perhaps without overflow flags. Not null.
  DictionaryAttr properties;
  ArrayRef<OperandFacts> operands;
  unsigned resultNumber;
  Type resultType;
};

struct CostQuery {
  OperationName name;
  /// That of the first operand, or of the result if there is no operand.
  Type elementType;
  /// "generic", or LLVM's name for a processor, such as "x86-64-v3" or "sm_80".
  StringRef chip;
};

/// Lets a dialect's ops take part in the search. Each hook is optional. Its
/// answer must depend on the query alone, and many threads may ask at once.
class DialectSuperoptInterface
    : public DialectInterface::Base<DialectSuperoptInterface> {
public:
  explicit DialectSuperoptInterface(Dialect *dialect) : Base(dialect) {}

  /// The text of a rule file, with `exact` and `real` rules that apply whenever
  /// the dialect is loaded.
  virtual StringRef getRules() const { return {}; }

  /// The cost per element, from 0 to 1e9, where an f32 addition costs 1.
  virtual std::optional<double> getCost(const CostQuery &) const {
    return std::nullopt;
  }

  /// The value of every element of the result, as an `IntegerAttr` or a
  /// `FloatAttr` of its element type, or null. All operands are constants.
  virtual TypedAttr fold(const ResultQuery &) const { return {}; }

  /// Bounds on every element of an integer result, in its width.
  virtual std::optional<llvm::ConstantRange>
  inferIntegerRange(const ResultQuery &) const {
    return std::nullopt;
  }

  /// Bounds on every element of a float result.
  virtual FloatBounds inferFloatBounds(const ResultQuery &) const { return {}; }
};

} // namespace mlir::superopt

#endif // SUPEROPT_DIALECTSUPEROPTINTERFACE_H

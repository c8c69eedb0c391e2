//===- Program.h - Straight-line code on scalars --------------------------===//

#ifndef SUPEROPT_NUMERICS_PROGRAM_H
#define SUPEROPT_NUMERICS_PROGRAM_H

#include "superopt/Target/Target.h"

#include "llvm/ADT/APFloat.h"

#include <vector>

namespace mlir::superopt::numerics {

/// One scalar. Every float is held as a double, and every integer is
/// sign-extended.
union Cell {
  double real;
  int64_t integer;
};

/// A type that can be evaluated.
struct Scalar {
  /// Null for an integer.
  const llvm::fltSemantics *format = nullptr;
  unsigned width = 0;

  /// The elements of `type`, if they are f16, bf16, f32, f64 or integers of at
  /// most 64 bits.
  static std::optional<Scalar> get(Type type);

  int getPrecision() const { return APFloat::semanticsPrecision(*format); }
  double getLargest() const;
  double getSmallestNormal() const;

  /// The nearest float, ties to even.
  double round(double value) const;
  int64_t toBits(double value) const;
  double fromBits(int64_t bits) const;
};

enum class Opcode : uint8_t {
#define OPCODE(name, op, kind) name,
#include "superopt/Numerics/Opcodes.def"
};

enum class OpcodeKind : uint8_t {
  /// Has no operands.
  Leaf,
  /// A function of reals whose result IEEE 754 specifies exactly.
  Arithmetic,
  /// A function of reals that is only known within a bound.
  Function,
  /// Jumps with its float operands, so it has no meaning over the reals other
  /// than the machine's outcome.
  Decision,
  /// Has only integer operands and results.
  Integer,
};

OpcodeKind getKind(Opcode opcode);

/// The position of a step.
using Slot = uint32_t;

struct Step {
  /// A bound this wide hides the error of evaluating an f64 function in f64.
  static constexpr double coarseUlps = 128;

  Opcode opcode;
  Scalar type;
  SmallVector<Slot, 3> operands;
  /// A constant's value, a variable's index or a comparison's predicate.
  Cell immediate = {.integer = 0};
  /// A step is correctly rounded unless it has one of these: the bound of the
  /// library that runs it, or the estimate that does.
  double ulps = 0;
  const Instruction *instruction = nullptr;

  bool isUncertain() const { return ulps != 0 || instruction; }
};

/// Each step follows its operands, and the last is the result.
using Program = std::vector<Step>;

/// A list of inputs, each with one cell for each variable.
class Samples {
public:
  explicit Samples(unsigned width) : width(width) {}

  size_t size() const { return count; }
  ArrayRef<Cell> operator[](size_t index) const {
    return {cells.data() + index * width, width};
  }
  void append(ArrayRef<Cell> input) {
    llvm::append_range(cells, input);
    ++count;
  }

private:
  std::vector<Cell> cells;
  size_t count = 0;
  unsigned width;
};

} // namespace mlir::superopt::numerics

#endif // SUPEROPT_NUMERICS_PROGRAM_H

//===- Enclosure.h - Runs a program on a whole box of inputs --------------===//

#ifndef SUPEROPT_LIB_NUMERICS_ENCLOSURE_H
#define SUPEROPT_LIB_NUMERICS_ENCLOSURE_H

#include "TaylorModel.h"

#include <variant>

namespace mlir::superopt::numerics {

/// The bits of a float, plus a constant. This follows the code that takes a
/// float's exponent apart or puts one together.
struct OffsetBits {
  TaylorModel number;
  Scalar type;
  int64_t offset;
};

/// What a step gives on all of a box: nothing known, one value, a finite float
/// or the bits of one.
using Enclosure = std::variant<std::monostate, Cell, TaylorModel, OffsetBits>;

/// Where a box leaves a step two outcomes, each is followed in its own run, as
/// if it held on the whole box. Every input is then covered by some run.
class Forks {
public:
  /// The outcome to follow, or nothing if this run has forked too often.
  std::optional<bool> take() {
    if (next == path.size() && next < maxDepth)
      path.push_back(false);
    return next < path.size() ? std::optional(path[next++]) : std::nullopt;
  }

  /// Begins the next run, and returns whether there is one.
  bool advance() {
    path.resize(std::exchange(next, 0));
    while (!path.empty() && path.back())
      path.pop_back();
    return !path.empty() && (path.back() = true);
  }

private:
  static constexpr unsigned maxDepth = 4;
  SmallVector<bool> path;
  unsigned next = 0;
};

/// Every value that a machine can give for each step, with all its rounding and
/// the whole bound of each uncertain step.
std::vector<Enclosure> encloseMachine(const Program &program,
                                      const Basis &basis,
                                      ArrayRef<Enclosure> inputs, Forks &forks);

/// The program's result over the reals, with the decisions of `machine`.
Enclosure encloseReal(const Program &program, const Basis &basis,
                      ArrayRef<Enclosure> machine, Forks &forks);

/// A model of a float, which is a failure unless the float is finite.
TaylorModel getModel(const Enclosure &value, const Basis &basis);

} // namespace mlir::superopt::numerics

#endif // SUPEROPT_LIB_NUMERICS_ENCLOSURE_H

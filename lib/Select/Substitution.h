//===- Substitution.h - Forms with some ops replaced ----------------------===//

#ifndef SUPEROPT_LIB_SELECT_SUBSTITUTION_H
#define SUPEROPT_LIB_SELECT_SUBSTITUTION_H

#include "superopt/Math/Implementation.h"
#include "superopt/Numerics/Tape.h"

#include "llvm/ADT/MapVector.h"

#include <map>

namespace mlir::superopt {

/// The ops of `form` that may be approximated, operands first: those whose
/// value reaches the result other than through a decision, a deliberate
/// rounding or an op that must be kept.
SmallVector<Operation *> getRelaxableOps(Value form);

/// Another way to compute the result of an op. It promises nothing: each use
/// has to be validated.
struct Substitution {
  /// What `implementation` is applied to: the op's operands, or values that
  /// they are made of. Its name and these identify what it builds.
  SmallVector<Value, 2> inputs;
  Implementation implementation;
  /// The name of the user's rule that this is, if it is one. Its refusal gets a
  /// remark, and a form with it rests on that rule.
  StringAttr rule;
};

/// Appends the substitutions that it has for a relaxable op.
using SubstitutionSource =
    std::function<void(Operation *op, std::vector<Substitution> &found)>;

/// The implementation that replaces each of some ops.
using Substitutions = llvm::SmallDenseMap<Operation *, const Implementation *>;

/// Builds variants of forms beside the originals, which stay as they are.
/// Variants share what they have in common, also across results.
class VariantBuilder {
public:
  Value build(Value form, const Substitutions &substitutions);

private:
  /// An op, the name of its implementation (empty for itself), its operands.
  using Key = std::tuple<Operation *, std::string, std::vector<void *>>;
  std::map<Key, Value> built;
};

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_SELECT_SUBSTITUTION_H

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
  /// they are made of.
  SmallVector<Value, 2> inputs;
  Implementation implementation;
  /// The name of the user's rule that this is, if it is one. Its refusal gets a
  /// remark, and a form with it rests on that rule.
  StringAttr rule;
};

/// Appends the substitutions that it has for a relaxable op.
using SubstitutionSource =
    std::function<void(Operation *op, std::vector<Substitution> &found)>;

/// What replaces each of some ops. A substitution must outlive its variants'
/// builder.
using Substitutions = llvm::SmallDenseMap<Operation *, const Substitution *>;

/// Those of `substitutions` that others do not make dead in `form`, operands
/// first.
SmallVector<std::pair<Operation *, const Substitution *>>
getUsedSubstitutions(Value form, const Substitutions &substitutions);

/// Builds variants of forms beside the originals, which stay as they are.
/// Variants share what they have in common, also across results.
class VariantBuilder {
public:
  Value build(Value form, const Substitutions &substitutions);

private:
  /// An op, its substitution (null for itself), and what that is applied to.
  using Key =
      std::tuple<Operation *, const Substitution *, std::vector<void *>>;
  std::map<Key, Value> built;
};

} // namespace mlir::superopt

#endif // SUPEROPT_LIB_SELECT_SUBSTITUTION_H

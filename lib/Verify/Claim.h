//===- Claim.h - What a rule says at one choice of types ------------------===//

#ifndef SUPEROPT_LIB_VERIFY_CLAIM_H
#define SUPEROPT_LIB_VERIFY_CLAIM_H

#include "Encoder.h"

#include "superopt/Rules/Rule.h"

#include "llvm/Support/Error.h"

namespace mlir::superopt::verify {

/// A rule with a type for each of its type variables.
struct Instance {
  const Rule *rule;
  SmallVector<Type> types;
  /// Whether floats stand for real numbers.
  bool real = false;

  Type getType(unsigned variable) const {
    return types[rule->variables[variable].type];
  }
  /// The widths of the types together.
  unsigned getSize() const;
};

/// The instances that are checked, narrowest first. There is one wherever the
/// rule's numbers fit and its casts are legal.
llvm::Expected<std::vector<Instance>> instantiate(const Rule &rule,
                                                  MLIRContext &context);

/// A free constant of a claim's formulas.
struct Input {
  enum class Kind {
    Value,
    /// Whether the variable is poison.
    Poison,
    /// How much the optimizer does not know of the variable.
    Slack,
    /// Something that the replacement leaves open.
    Choice,
  };

  Kind kind;
  z3::expr constant;
  unsigned variable = 0;
};

struct Claim {
  struct Side {
    z3::expr value, poison;
    /// Whether it has undefined behavior.
    z3::expr undefined;
  };
  /// Something that a guard asks about a variable, such as its least value.
  struct Fact {
    std::string name;
    z3::expr value;
    Type type;
    bool isSigned = true;
  };

  /// `constants`, if given, has the numeral that each variable is to be, or the
  /// variable itself. The error says what has no known meaning.
  static llvm::Expected<Claim> build(const Instance &instance,
                                     z3::context &context,
                                     ArrayRef<z3::expr> constants = {});

  SmallVector<z3::expr> getConstants() const {
    return llvm::map_to_vector(
        inputs, [](const Input &input) { return input.constant; });
  }

  const Instance *instance;
  /// The variables' values come first, in the rule's order.
  std::vector<Input> inputs;
  std::vector<Fact> facts;
  /// Whether the rule requires each variable to be a constant.
  SmallVector<bool> isConstant;
  /// The pattern makes each of its choices one way.
  Side pattern, replacement;

  /// The guards hold, and each computed constant has a value.
  z3::expr fires;
  /// It fires, and there are values to compare.
  z3::expr applies;
  /// The rule is wrong.
  z3::expr violated;
  /// It fires, and only the replacement, or only the pattern, has a value.
  z3::expr gains, loses;
  /// It may fire on a number too large for the formulas above, which then prove
  /// nothing.
  z3::expr exceeds;
  /// Whether `violated` allows the error of a `math` op.
  bool withinUlps = false;
};

} // namespace mlir::superopt::verify

#endif // SUPEROPT_LIB_VERIFY_CLAIM_H

//===- Rule.h - Rewrite rules as data -------------------------------------===//
//
// docs/rules.md describes the text format.
//
//===----------------------------------------------------------------------===//

#ifndef SUPEROPT_RULES_RULE_H
#define SUPEROPT_RULES_RULE_H

#include "superopt/Rules/Expr.h"
#include "superopt/Rules/Flags.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Support/SourceMgr.h"

namespace mlir::superopt {

/// A place in a rule file, counted from 1.
struct Position {
  unsigned line = 0, column = 0;
};

/// A number without a type.
struct Literal {
  Rational number;
  bool negativeZero = false;

  bool matches(const Constant &constant) const;
  /// This number in a machine class of element type `type`, if that holds it.
  std::optional<Constant> getAs(Type type) const;
  /// The same for the value of a computed constant, which wraps as an integer.
  std::optional<Constant> getWrappedAs(Type type) const;
};

/// An element type that some terms of a rule share.
struct TypeVariable {
  enum class Kind {
    Any,
    /// A signless integer or `index`.
    Integer,
    Float,
  };

  Kind kind = Kind::Any;
  /// The one type that it can be, in MLIR's syntax; empty if it is not fixed.
  std::string fixed;
  /// Where `fixed` is written.
  Position position;

  /// Whether `element` is of this kind.
  bool admits(Type element) const;
};

struct Term {
  enum class Kind {
    Variable,
    Literal,
    /// A computed constant. Only a replacement has them.
    Computed,
    Op,
  };

  Kind kind = Kind::Literal;
  Position position;
  /// The term's type, among `Rule::types`.
  unsigned type = 0;

  unsigned variable = 0;
  Literal literal;
  RuleExpr computed;

  /// The op's name. `op` is null unless it is an `arith` or `math` op.
  std::string name;
  const ScalarOp *op = nullptr;
  /// Whether the file declares the op pure. It then need not be registered.
  bool declaredPure = false;
  /// An `arith::CmpIPredicate` or an `arith::CmpFPredicate`.
  std::optional<uint64_t> predicate;
  /// The flags that the op must have. Only a pattern has them.
  Flags flags = Flags::None;
  /// Its other properties, as a dictionary in MLIR's syntax, or empty.
  std::string properties;
  /// Set for an op with several results.
  std::optional<unsigned> result;
  std::vector<Term> operands;

  /// Whether `test` holds for this or for any term inside it.
  bool contains(function_ref<bool(const Term &)> test) const;
  unsigned countOps() const;
};

struct Guard {
  RuleExpr condition;
  /// As it was written.
  std::string text;

  bool holds(ArrayRef<Binding> variables, ArrayRef<Type> types) const;
};

struct Rule {
  enum class Kind {
    /// The replacement has the pattern's bits wherever those are not poison, so
    /// it applies to machine and real classes. If the pattern requires
    /// fast-math flags, it is one of the results that they permit.
    Exact,
    /// An identity of the reals, which applies to real classes.
    Real,
    /// Claims nothing. Under a budget it is tried on the extracted forms, and
    /// kept if they pass validation.
    Approx,
  };
  struct Variable {
    std::string name;
    /// Among `types`.
    unsigned type;
  };

  Kind kind;
  std::string name;
  /// The name of the buffer that it was read from, and its place there.
  std::string file;
  Position position;
  /// In the order of their first use in `pattern`.
  std::vector<Variable> variables;
  std::vector<TypeVariable> types;
  Term pattern, replacement;
  std::vector<Guard> guards;

  /// Whether the rule spells out an inexact op in exact ones. The two sides
  /// then need not have the same bits, so in a machine class the replacement
  /// takes the op's place instead of joining it.
  bool supersedes() const;
  /// Whether some op of the pattern must have a flag.
  bool requiresFlags() const;
};

/// Parses a rule file. Reports the first mistake, if there is one.
FailureOr<std::vector<Rule>>
parseRules(llvm::MemoryBufferRef buffer,
           function_ref<void(const llvm::SMDiagnostic &)> report);

/// Reads and parses a rule file, with errors going to `context`.
FailureOr<std::vector<Rule>> loadRules(StringRef path, MLIRContext *context);

/// The ops that a rule file declares pure, with errors as above.
FailureOr<llvm::StringSet<>> loadPureOps(StringRef path, MLIRContext *context);

/// The rules of lib/Rules/Builtin.
ArrayRef<Rule> getBuiltinRules();

} // namespace mlir::superopt

#endif // SUPEROPT_RULES_RULE_H

//===- Verify.h - Checks that a rewrite rule keeps its promise ------------===//
//
// docs/verify.md says what each kind of rule claims.
//
//===----------------------------------------------------------------------===//

#ifndef SUPEROPT_VERIFY_VERIFY_H
#define SUPEROPT_VERIFY_VERIFY_H

#include "superopt/Rules/Rule.h"

namespace mlir::superopt::verify {

/// The solver's steps for one question. They take a fraction of a second.
constexpr unsigned defaultEffort = 1'000'000;

struct Verdict {
  enum class Kind {
    /// At every type that was checked.
    Proved,
    /// No counterexample was found, but at some type there is no proof.
    Tested,
    Refuted,
    /// Its meaning is unknown, or nothing could be decided.
    Unchecked,
    /// It never applies.
    Vacuous,
  };

  Kind kind;
  /// The rest of a sentence that starts with the kind's name: the types, the
  /// counterexample or the reason.
  std::string details;
};

StringRef getName(Verdict::Kind kind);

/// The verdict depends only on the arguments and on Z3's version. Several
/// threads may call this at once.
Verdict verifyRule(const Rule &rule, unsigned effort = defaultEffort);

} // namespace mlir::superopt::verify

#endif // SUPEROPT_VERIFY_VERIFY_H

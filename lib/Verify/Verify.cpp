//===- Verify.cpp - Checks that a rewrite rule keeps its promise ----------===//
//
// Each claim is tested first, which finds the plain counterexamples and is a
// check on the solver. Then the solver tries; if it gives up, the tests go on.
//
//===----------------------------------------------------------------------===//

#include "superopt/Verify/Verify.h"

#include "Describe.h"
#include "Solver.h"
#include "Tester.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <map>

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::verify;
using Outcome = Verdict::Kind;

constexpr unsigned numFirstDraws = 100, numLaterDraws = 2000;
constexpr size_t maxListedTypes = 12;

namespace {
class RuleChecker {
public:
  RuleChecker(const Rule &rule, unsigned effort) : rule(rule), solver(effort) {}

  Verdict check();

private:
  /// The details of a refutation are the counterexample.
  Verdict checkClaim(const Claim &claim);
  Solver::Answer prove(const Claim &claim);
  /// Inputs that make `goal` true, in words, if some can be found.
  std::optional<std::string> findInputs(const Claim &claim,
                                        const z3::expr &goal);
  void addNotes(const Claim &claim);

  const Rule &rule;
  Solver solver;
  /// The solver is not asked about larger instances than one that it gave up.
  unsigned maxSize = ~0u;
  /// By the formula that violates them, since types can give the same claim.
  std::map<unsigned, std::pair<z3::expr, Outcome>> decided;
  SmallVector<std::string> notes;
};
} // namespace

Solver::Answer RuleChecker::prove(const Claim &claim) {
  const Instance &instance = *claim.instance;
  if (claim.withinUlps || (!instance.real && instance.getSize() > maxSize))
    return {};
  Solver::Answer answer = solver.solve(claim, claim.violated || claim.exceeds);
  if (answer.impossible)
    return answer;
  if (!instance.real) {
    if (!answer.example)
      maxSize = instance.getSize();
    return answer;
  }
  // A power with a known exponent is a product.
  auto cases = solver.listConstants(claim);
  if (!cases)
    return answer;
  for (ArrayRef<z3::expr> constants : *cases) {
    Claim one = cantFail(Claim::build(instance, solver.context, constants));
    answer = solver.solve(one, one.violated || one.exceeds);
    if (!answer.impossible)
      return answer;
  }
  return {.impossible = true};
}

Verdict RuleChecker::checkClaim(const Claim &claim) {
  Tester tester(claim, claim.violated);
  auto refute = [&](const Sample &found) {
    Sample sample = tester.simplify(found);
    return Verdict{
        Outcome::Refuted,
        llvm::formatv(
            "for {0}: with {1}, {2}{3}", describeTypes(*claim.instance),
            describeInputs(claim, sample), describeSides(claim, sample),
            claim.withinUlps ? ", which the op's bound does not allow" : "")};
  };
  if (std::optional<Sample> found = tester.search(numFirstDraws))
    return refute(*found);

  if (tester.getNumTested() == 0) {
    // It can be wrong without applying, if it traps in place of poison.
    Solver::Answer witness =
        solver.solve(claim, claim.applies || claim.violated || claim.exceeds);
    if (witness.impossible)
      return {Outcome::Vacuous};
    if (witness.example && tester.test(*witness.example))
      return refute(*witness.example);
  }

  Solver::Answer answer = prove(claim);
  if (answer.impossible)
    return {Outcome::Proved};
  if (answer.example && tester.test(*answer.example))
    return refute(*answer.example);

  bool exhausts = tester.isSmall() && claim.exceeds.simplify().is_false();
  if (std::optional<Sample> found =
          exhausts ? tester.exhaust() : tester.search(numLaterDraws))
    return refute(*found);
  if (tester.getNumTested() == 0)
    return {exhausts ? Outcome::Vacuous : Outcome::Unchecked};
  return {exhausts ? Outcome::Proved : Outcome::Tested};
}

std::optional<std::string> RuleChecker::findInputs(const Claim &claim,
                                                   const z3::expr &goal) {
  if (goal.simplify().is_false())
    return std::nullopt;
  Tester tester(claim, goal);
  std::optional<Sample> found = tester.search(numFirstDraws);
  if (!found && claim.instance->real)
    found = solver.solve(claim, goal).example;
  if (!found || !tester.test(*found))
    return std::nullopt;
  return describeInputs(claim, tester.simplify(*found));
}

void RuleChecker::addNotes(const Claim &claim) {
  if (!claim.instance->real) {
    // Nothing is computed by a pattern in place of a constant or its operand.
    if (!rule.replacement.op || !notes.empty())
      return;
    if (std::optional<std::string> inputs =
            findInputs(claim, claim.gains && !claim.pattern.undefined))
      notes.push_back("one way: only the pattern is poison at " + *inputs);
    return;
  }
  if (std::optional<std::string> inputs = findInputs(claim, claim.loses))
    notes.push_back("narrows the domain: only the pattern is defined at " +
                    *inputs);
  if (std::optional<std::string> inputs = findInputs(claim, claim.gains))
    notes.push_back("widens the domain: only the replacement is defined at " +
                    *inputs);
}

/// Ops of other dialects, and ops with properties, have no encoding.
static std::optional<std::string> findUnknownOp(const Rule &rule) {
  std::optional<std::string> name;
  for (const Term *side : {&rule.replacement, &rule.pattern})
    side->contains([&](const Term &term) {
      bool unknown =
          term.kind == Term::Kind::Op && (!term.op || !term.properties.empty());
      if (unknown)
        name =
            "'" + term.name + "'" + (term.op ? " with " + term.properties : "");
      return unknown;
    });
  return name;
}

static std::string listTypes(ArrayRef<std::string> types) {
  if (types.size() <= maxListedTypes)
    return "for " + llvm::join(types, ", ");
  return llvm::formatv("for {0} choices of types, from {1} to {2}",
                       types.size(), types.front(), types.back());
}

Verdict RuleChecker::check() {
  if (rule.kind == Rule::Kind::Approx)
    return {Outcome::Unchecked, "as an approx rule is validated at each use"};
  if (std::optional<std::string> op = findUnknownOp(rule))
    return {Outcome::Unchecked, "as the meaning of " + *op + " is unknown"};
  MLIRContext context(MLIRContext::Threading::DISABLED);
  context.allowUnregisteredDialects();
  // A type that does not parse is one that has no encoding.
  ScopedDiagnosticHandler quiet(&context, [](Diagnostic &) {});
  llvm::Expected<std::vector<Instance>> instances = instantiate(rule, context);
  if (!instances)
    return {Outcome::Unchecked, "as " + toString(instances.takeError())};
  if (instances->empty())
    return {Outcome::Vacuous, "as no checked type suits its numbers and ops"};

  std::map<Outcome, SmallVector<std::string>> types;
  std::map<std::string, Outcome> weakest;
  SmallVector<std::string> labels;
  for (const Instance &instance : *instances) {
    llvm::Expected<Claim> claim = Claim::build(instance, solver.context);
    Outcome kind = Outcome::Unchecked;
    if (!claim) {
      std::string reason = toString(claim.takeError());
      if (labels.empty())
        return {Outcome::Unchecked, "as " + reason};
    } else if (auto it = decided.find(claim->violated.id());
               it != decided.end()) {
      kind = it->second.second;
    } else {
      Verdict verdict = checkClaim(*claim);
      kind = verdict.kind;
      if (kind == Outcome::Refuted)
        return verdict;
      decided.try_emplace(claim->violated.id(), claim->violated, kind);
      if (kind != Outcome::Vacuous && (instance.real || labels.size() < 2))
        addNotes(*claim);
    }
    if (kind == Outcome::Vacuous)
      continue;
    std::string label = describeTypes(instance);
    auto [it, isNew] = weakest.try_emplace(label, kind);
    it->second = std::max(it->second, kind);
    if (isNew)
      labels.push_back(label);
  }
  if (labels.empty())
    return {Outcome::Vacuous, "as at no checked type do its guards hold where "
                              "there are values to compare"};

  for (const std::string &label : labels)
    types[weakest[label]].push_back(label);
  SmallVector<std::string> parts;
  for (auto &[kind, list] : llvm::reverse(types))
    parts.push_back((parts.empty() ? "" : getName(kind).str() + " ") +
                    listTypes(list));
  llvm::append_range(parts, notes);
  return {types.rbegin()->first, llvm::join(parts, "; ")};
}

StringRef verify::getName(Outcome kind) {
  static constexpr StringLiteral names[] = {"proved", "tested", "refuted",
                                            "unchecked", "vacuous"};
  return names[int(kind)];
}

Verdict verify::verifyRule(const Rule &rule, unsigned effort) {
  Verdict verdict = RuleChecker(rule, effort).check();
  // The caches belong to this thread, and nothing frees them when it ends.
  mpfr_free_cache2(MPFR_FREE_LOCAL_CACHE);
  return verdict;
}

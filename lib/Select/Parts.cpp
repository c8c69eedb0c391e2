//===- Parts.cpp - Validates the parts of a long computation together -----===//

#include "Parts.h"
#include "Pricing.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::numerics;

/// Each trial takes time in proportion to the whole, so they must be few.
constexpr unsigned maxTrials = 16;

namespace {
/// A result of the function, with all the parts that lead to it.
struct Whole {
  CandidatesOp op;
  llvm::SetVector<Operation *> parts;
  /// Null if it cannot be validated.
  std::unique_ptr<ResultValidator> validator;
  /// Of the accepted forms, unless they are all strict.
  std::optional<Findings> findings;
};

using Proposal = std::pair<Operation *, Value>;

class Confirmer {
public:
  Confirmer(ArrayRef<Proposal> proposals, const Validation &validation,
            Report &report);

  /// Accepts all of `proposals` that it can, by halving those that fail.
  void accept(ArrayRef<Proposal> proposals);

  Choices accepted;
  std::vector<Whole> wholes;

private:
  bool tryAll(ArrayRef<Proposal> proposals);

  unsigned numTrials = 0;
};
} // namespace

Confirmer::Confirmer(ArrayRef<Proposal> proposals, const Validation &validation,
                     Report &report) {
  // A validator looks at the forms that it will meet, to size its data.
  accepted.insert_range(proposals);
  for (Operation *part : llvm::make_first_range(proposals)) {
    auto op = cast<CandidatesOp>(part);
    if (!validation.isFinal(op))
      continue;
    Whole &whole = wholes.emplace_back(op);
    whole.parts.insert(op);
    for (size_t index = 0; index < whole.parts.size(); ++index)
      for (Operation *step :
           getCone(cast<CandidatesOp>(whole.parts[index]).getSource()))
        for (Value operand : getElementOperands(step))
          if (accepted.contains(operand.getDefiningOp()))
            whole.parts.insert(operand.getDefiningOp());
    if (llvm::Error error =
            validation.createWhole(op, accepted).moveInto(whole.validator))
      report.keptStrict(op, llvm::toString(std::move(error)));
  }
  accepted.clear();
}

bool Confirmer::tryAll(ArrayRef<Proposal> proposals) {
  ++numTrials;
  accepted.insert_range(proposals);
  SmallVector<std::pair<Whole *, Findings>, 1> passed;
  for (Whole &whole : wholes) {
    if (llvm::none_of(proposals, [&](Proposal proposal) {
          return whole.parts.contains(proposal.first);
        }))
      continue;
    std::optional<Findings> findings;
    if (whole.validator)
      findings = llvm::expectedToOptional(whole.validator->validate(
          accepted.lookup_or(whole.op, whole.op.getStrict()),
          ResultValidator::Effort::Search));
    if (!findings || !findings->isValid) {
      for (Proposal proposal : proposals)
        accepted.erase(proposal.first);
      return false;
    }
    passed.emplace_back(&whole, *findings);
  }
  for (auto &[whole, findings] : passed)
    whole->findings = findings;
  return true;
}

void Confirmer::accept(ArrayRef<Proposal> proposals) {
  // Breadth first, so that the trials go to the largest groups.
  std::vector<ArrayRef<Proposal>> groups = {proposals};
  for (size_t index = 0; index < groups.size() && numTrials < maxTrials;
       ++index) {
    ArrayRef<Proposal> group = groups[index];
    if (!tryAll(group) && group.size() > 1)
      llvm::append_values(groups, group.take_front(group.size() / 2),
                          group.drop_front(group.size() / 2));
  }
}

void superopt::confirmParts(llvm::MapVector<Operation *, Value> &parts,
                            const Validation &validation, Report &report) {
  auto getStrict = [](Operation *part) {
    return cast<CandidatesOp>(part).getStrict();
  };
  SmallVector<Proposal> relaxed =
      llvm::filter_to_vector(parts, [&](Proposal part) {
        return part.second != getStrict(part.first);
      });
  if (relaxed.empty() &&
      (parts.empty() || !getBudget(cast<CandidatesOp>(parts.front().first))))
    return;
  Confirmer confirmer(parts.getArrayRef(), validation, report);
  confirmer.accept(relaxed);

  for (Operation *part : llvm::make_first_range(relaxed)) {
    if (confirmer.accepted.contains(part))
      continue;
    parts[part] = getStrict(part);
    report.keptStrict(cast<CandidatesOp>(part),
                      "it is a part of a result that fails with its form");
  }
  for (const Whole &whole : confirmer.wholes) {
    std::optional<Observation> shortfall;
    if (whole.findings) {
      report.confirmed(whole.op, *whole.validator, *whole.findings);
      shortfall = whole.findings->shortfall;
    } else if (whole.validator && getBudget(whole.op)) {
      shortfall = whole.validator->findSourceShortfall();
    }
    if (shortfall)
      report.missedBudget(whole.op, *whole.validator, *shortfall);
  }
}

//===- SummedValidator.cpp - Tests the forms of a summed result -----------===//

#include "superopt/Numerics/SummedValidator.h"
#include "Bench.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::numerics;
using llvm::createStringError;
using llvm::Expected;

/// The work of the source on one distribution, in about nanoseconds, up to
/// which the data grow for a screening and for a search.
constexpr double screenWork = 1 << 15, searchWork = 1 << 21;
/// The same for any cone on the smallest data, beyond which it is refused.
constexpr double maxWork = 1 << 26;
/// The same for the sake of a form in which constants are folded.
constexpr double maxFoldingWork = 1 << 23;
/// The work of all screenings of one result.
constexpr double maxTotalWork = 1 << 30;

constexpr int64_t minSummedPeriod = 8, minOtherPeriod = 2;
/// The elements of a result beyond which longer sums matter more.
constexpr double enoughElements = 256;

/// A long sum lands where a function after it has saturated, so a budget is
/// also tested with dynamic sums of these lengths.
constexpr int64_t shortLengths[] = {1, 12};

/// An approximation errs most somewhere, and only data of the right scale lead
/// there. These rungs span what sums of millions of terms need.
constexpr int lowestRung = -44, highestRung = 10;
/// The work of one sweep over them, beyond which rungs are left out.
constexpr double sweepWork = 1 << 24;

namespace {
class SummedValidator final : public ResultValidator {
public:
  SummedValidator(const std::optional<Budget> &budget, const Platform &platform,
                  const Choices *parts)
      : budget(budget), parts(parts),
        tape(platform,
             budget ? LibraryError::Documented : LibraryError::BeyondSource) {}

  llvm::Error addSource(CandidatesOp op);

  bool isSummed() const override { return true; }
  Expected<Findings> validate(Value form, Effort effort) override;
  std::optional<Observation> findSourceShortfall() override;
  std::optional<Observation> findStrictShortfall(Value) override {
    return std::nullopt;
  }
  std::string describe(ArrayRef<Cell> input) const override {
    return Bench::describe(input);
  }

private:
  /// A miniature that has the source, and the work of all its draws.
  struct Fit {
    std::unique_ptr<Miniature> miniature;
    double work, elements;
  };

  Expected<Fit> fit(Periods periods);
  /// The bench with the longest periods that keep to `work`, or else with those
  /// of `start`.
  Bench grow(Fit start, double work);
  Bench &getLargeBench();
  Expected<NodeId> addForm(Value form);
  /// Runs `form` on the distributions up to `last`.
  Expected<Findings> examine(Bench &bench, NodeId form, Distribution last);
  /// Runs `form` on the small bench and on the short ones.
  Expected<Findings> screen(NodeId form);
  void addShortBenches();
  /// Adds what `form` gives on data of all scales to `findings`. Later
  /// screenings include the scale at which it fails most.
  void sweep(NodeId form, Findings &findings);

  std::optional<Budget> budget;
  const Choices *parts;
  TensorTape tape;
  NodeId source = 0;
  Roles roles;
  AxisTable axes;
  std::optional<Bench> small, large;
  std::deque<Bench> shortSums;
  /// The scales at which forms have failed.
  SmallVector<Data> pitfalls;
  std::map<std::pair<NodeId, Effort>, Findings> known;
  double totalWork = 0;
};
} // namespace

Expected<SummedValidator::Fit> SummedValidator::fit(Periods periods) {
  auto miniature = std::make_unique<Miniature>(tape, roles, axes, periods);
  Expected<double> work = miniature->add(source);
  if (!work)
    return work.takeError();
  double elements = countStored(miniature->getAxes(source).axes);
  return Fit{std::move(miniature), *work * Bench::countDraws(elements),
             elements};
}

Bench SummedValidator::grow(Fit best, double work) {
  auto lengthen = [&](int64_t Periods::*period) {
    Periods periods = best.miniature->periods;
    periods.*period *= 2;
    std::optional<Fit> next = llvm::expectedToOptional(fit(periods));
    // Once a period covers its dimensions, nothing changes any more.
    if (!next || next->work > std::max(work, best.work) ||
        (next->work == best.work && next->elements == best.elements))
      return false;
    best = std::move(*next);
    return true;
  };
  for (bool other = true, summed = true; other || summed;) {
    other =
        other && best.elements < enoughElements && lengthen(&Periods::other);
    summed = summed && lengthen(&Periods::summed);
  }
  return Bench(std::move(best.miniature), source, budget);
}

Bench &SummedValidator::getLargeBench() {
  if (!large)
    large.emplace(
        grow(cantFail(fit(small->getMiniature().periods)), searchWork));
  return *large;
}

Expected<NodeId> SummedValidator::addForm(Value form) {
  return tape.addForm(form, [&](Operation *part) {
    return parts ? parts->lookup_or(part, cast<CandidatesOp>(part).getStrict())
                 : Value();
  });
}

llvm::Error SummedValidator::addSource(CandidatesOp op) {
  auto add = [&](Value root, bool isStrict) {
    return tape.addSource(root, [&](Operation *part) -> Value {
      if (!parts)
        return {};
      auto forms = cast<CandidatesOp>(part);
      return isStrict ? forms.getStrict() : forms.getSource();
    });
  };
  if (llvm::Error error =
          add(op.getSource(), /*isStrict=*/false).moveInto(source))
    return error;
  if (!tape[source].type.format)
    return createStringError("it is not a float");
  roles = Roles(tape, source);
  // The decisions of the strict form count as the source's.
  if (llvm::Error error = add(op.getStrict(), /*isStrict=*/true).takeError())
    return error;
  for (Value form : op.getRelaxed())
    llvm::consumeError(addForm(form).takeError());

  bool foldsConstants =
      llvm::any_of(llvm::seq<NodeId>(source + 1, tape.size()),
                   [&](NodeId id) { return tape[id].kind == Node::Dense; });
  std::optional<Fit> start;
  if (foldsConstants)
    start = llvm::expectedToOptional(
        fit({minSummedPeriod, minOtherPeriod, /*wholeConstants=*/true}));
  if (!start || start->work > maxFoldingWork)
    if (llvm::Error error =
            fit({minSummedPeriod, minOtherPeriod, /*wholeConstants=*/false})
                .moveInto(start))
      return error;
  if (start->work > maxWork)
    return createStringError("it is too large to validate");
  small.emplace(grow(std::move(*start), screenWork));
  if (budget)
    addShortBenches();
  return llvm::Error::success();
}

void SummedValidator::addShortBenches() {
  bool sumsDynamic = llvm::any_of(tape.slice(source), [&](NodeId id) {
    return llvm::any_of(llvm::enumerate(tape[id].shape), [&](auto size) {
      return ShapedType::isDynamic(size.value()) &&
             roles.get(id, size.index()).isSummed;
    });
  });
  if (!sumsDynamic)
    return;
  for (int64_t length : shortLengths)
    if (std::optional<Fit> start = llvm::expectedToOptional(
            fit({minSummedPeriod, minOtherPeriod,
                 small->getMiniature().periods.wholeConstants, length})))
      shortSums.push_back(grow(std::move(*start), screenWork));
}

Expected<Findings> SummedValidator::examine(Bench &bench, NodeId form,
                                            Distribution last) {
  Expected<double> work = bench.getMiniature().add(form);
  if (!work)
    return work.takeError();
  if (*work > maxWork)
    return createStringError("it is too large to validate");
  Findings findings;
  bool compared = false;
  for (unsigned index = 0; index <= unsigned(last) && findings.isValid;
       ++index) {
    Expected<bool> hasElements =
        bench.examine(form, Distribution(index), findings);
    if (!hasElements)
      return hasElements.takeError();
    compared |= *hasElements && isTypical(Distribution(index));
    totalWork += *work;
  }
  if (!compared && findings.isValid)
    return createStringError("the source is finite on none of the test data");
  return findings;
}

void SummedValidator::sweep(NodeId form, Findings &findings) {
  bool isCurved = llvm::any_of(tape.slice(source), [&](NodeId id) {
    const Formula *formula = tape[id].formula;
    return formula && (formula->opcode == Opcode::DivF ||
                       formula->opcode == Opcode::Sqrt ||
                       getKind(formula->opcode) == OpcodeKind::Function);
  });
  if (!budget || !isCurved)
    return;
  Miniature &miniature = small->getMiniature();
  double work = cantFail(miniature.add(form)) *
                Bench::countDraws(miniature.getAxes(source).size());
  int stride =
      std::min(8.0, 1 + 2 * (highestRung - lowestRung) * work / sweepWork);
  std::optional<Data> pitfall;
  for (int rung = highestRung; rung >= lowestRung; rung -= stride)
    for (Distribution shape : {Distribution::Bell, Distribution::Positive}) {
      Findings more;
      // The screening has aligned this form with the source before.
      cantFail(small->examine(form, {shape, rung}, more));
      if (more.worst.input.empty())
        continue;
      if (more.isValid == findings.isValid
              ? more.worst.getShare() <= findings.worst.getShare()
              : more.isValid)
        continue;
      findings.isValid = more.isValid;
      findings.worst = more.worst;
      if (!more.isValid)
        pitfall.emplace(shape, rung);
    }
  if (!pitfall)
    return;
  pitfalls.push_back(*pitfall);
  std::erase_if(known, [](const auto &entry) {
    return entry.first.second == Effort::Screen && entry.second.isValid;
  });
}

Expected<Findings> SummedValidator::screen(NodeId form) {
  Expected<Findings> findings = examine(*small, form, Distribution::Special);
  for (Data data : pitfalls)
    if (findings && findings->isValid)
      cantFail(small->examine(form, data, *findings));
  for (Bench &bench : shortSums) {
    if (!findings || !findings->isValid)
      break;
    // The source may have no meaning at such a length.
    std::optional<Findings> more =
        llvm::expectedToOptional(examine(bench, form, Distribution::Shifted));
    if (more && (!more->isValid ||
                 more->worst.getShare() > findings->worst.getShare())) {
      findings->isValid = more->isValid;
      findings->worst = more->worst;
    }
  }
  return findings;
}

Expected<Findings> SummedValidator::validate(Value value, Effort effort) {
  if (effort == Effort::Prove)
    return createStringError("a summed result can only be sampled");
  Expected<NodeId> form = addForm(value);
  if (!form)
    return form.takeError();
  if (auto found = known.find({*form, effort}); found != known.end())
    return found->second;
  if (effort == Effort::Screen) {
    if (totalWork > maxTotalWork)
      return createStringError("too many forms were tried");
    Expected<Findings> findings = screen(*form);
    if (findings)
      known[{*form, effort}] = *findings;
    return findings;
  }

  auto screened = known.find({*form, Effort::Screen});
  Expected<Findings> first =
      screened != known.end() ? screened->second : screen(*form);
  if (!first || !first->isValid)
    return first;
  sweep(*form, *first);
  if (!first->isValid)
    return known[{*form, effort}] = *first;
  Periods before = small->getMiniature().periods;
  Periods after = getLargeBench().getMiniature().periods;
  if (before.summed == after.summed && before.other == after.other)
    return known[{*form, effort}] = *first;
  Expected<Findings> second = examine(*large, *form, Distribution::Wide);
  if (!second)
    return second;
  if (second->isValid && first->worst.getShare() > second->worst.getShare())
    second->worst = first->worst;
  return known[{*form, effort}] = *second;
}

std::optional<Observation> SummedValidator::findSourceShortfall() {
  std::optional<Findings> findings =
      llvm::expectedToOptional(examine(*small, source, Distribution::Shifted));
  return findings ? findings->shortfall : std::nullopt;
}

Expected<std::unique_ptr<ResultValidator>> numerics::createSummedValidator(
    CandidatesOp op, const std::optional<Budget> &budget,
    const Platform &platform, const Choices *parts) {
  auto validator = std::make_unique<SummedValidator>(budget, platform, parts);
  if (llvm::Error error = validator->addSource(op))
    return error;
  return validator;
}

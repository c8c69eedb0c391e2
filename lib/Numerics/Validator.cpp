//===- Validator.cpp - Tests the forms of one result ----------------------===//

#include "superopt/Numerics/Validator.h"
#include "Bound.h"
#include "Trace.h"
#include "superopt/Numerics/Evaluator.h"

#include "llvm/Support/Format.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::numerics;
using llvm::createStringError;
using llvm::Expected;

/// How much larger than the largest that sampling finds an error may be.
constexpr double samplingMargin = 1.25;

/// A large source gets fewer samples, down to the least that is worth trusting.
constexpr unsigned maxSamples = 6144, minSamples = 1024;
/// The evaluations of steps that a source and a form may each take on them.
constexpr uint64_t maxSourceWork = 1 << 22, maxFormWork = 1 << 27;

/// The radii of the rounds of the local search.
constexpr double searchRadii[] = {0x1p-1, 0x1p-3, 0x1p-5, 0x1p-8};
constexpr unsigned numSuspects = 24;
/// The further rounds, each with a sixteenth of the radius, that follow an
/// error as long as its share doubles.
constexpr unsigned maxPursuits = 11;

/// The work of the reference at one input, in units of an arithmetic step.
static uint64_t getReferenceWork(const Program &source) {
  uint64_t work = 0;
  for (const Step &step : source)
    work += getKind(step.opcode) == OpcodeKind::Function ? 32 : 1;
  return work;
}

Expected<std::unique_ptr<Validator>>
Validator::create(Value source, Value strict,
                  const std::optional<Budget> &budget, RangeFn getLeafRange,
                  const Platform &platform) {
  std::unique_ptr<Validator> validator(new Validator(platform, budget));
  Expected<Slot> root = validator->tape.addSource(source, strict);
  if (!root)
    return root.takeError();
  validator->source = validator->tape.slice(*root);
  if (!validator->source.back().type.format)
    return createStringError("it is not a float");
  validator->numSamples = std::min<uint64_t>(
      maxSamples, maxSourceWork / getReferenceWork(validator->source));
  // Each variable adds its special values to the samples.
  if (validator->numSamples < minSamples ||
      validator->tape.getVariables().size() > validator->numSamples / 16)
    return createStringError("it is too large to validate");
  for (const Variable &variable : validator->tape.getVariables())
    validator->domains.emplace_back(variable.type, getLeafRange(variable.leaf));
  return validator;
}

bool Validator::canEnumerate() const {
  return domains.size() == 1 && domains[0].getType().width <= 16 &&
         numSamples == maxSamples;
}

Validator::Suite Validator::makeSuite(Samples samples, Effort effort) const {
  // Only sampling has a margin that covers an error of the reference.
  std::vector<Reference> references = estimateReferences(
      source, samples, budget, effort == Effort::Prove ? 0x1p-20 : 0x1p-10);
  return {std::move(samples), std::move(references)};
}

Samples Validator::getDelicateInputs(const Samples &samples) const {
  Samples kept(domains.size());
  if (!budget || domains.empty())
    return kept;
  // Closer in, the source itself keeps the budget only by luck.
  Samples probes = findCrossings(coarsen(source), domains, samples,
                                 /*withRoots=*/budget->rtol > 0);
  for (auto [index, reference] : llvm::enumerate(
           estimateReferences(source, probes, std::nullopt, /*share=*/1)))
    if (getRelaxedAllowance(reference, *source.back().type.format) <=
        getBudgetAllowance(*budget, reference.ref))
      kept.append(probes[index]);
  return kept;
}

/// Next to an input where the source only just misses the budget, it meets it
/// at scattered ones. A form that rounds otherwise has other luck.
Samples Validator::getNeighboursOfNearMisses(ArrayRef<Suite> suites) const {
  constexpr double maxMiss = 16;
  Samples centers(domains.size());
  for (const Suite &suite : suites)
    for (auto [index, reference] : llvm::enumerate(suite.references))
      if (budget && reference.misses(*budget) &&
          reference.getError(reference.source) <=
              maxMiss * getBudgetAllowance(*budget, reference.ref))
        centers.append(suite.samples[index]);
  if (centers.size() == 0 || domains.empty())
    return Samples(domains.size());
  return Sampler(domains, /*seed=*/3)
      .drawAround(centers, /*radius=*/1,
                  std::min<size_t>(numSamples, 128 * centers.size()));
}

ArrayRef<Validator::Suite> Validator::getSharedSuites() {
  if (!shared.empty())
    return shared;
  mixed = Sampler(domains, /*seed=*/1).drawMixed(source, numSamples);
  size_t numLater = numSamples - std::max(minSamples, numSamples / 4);
  Samples first(domains.size()), later(domains.size());
  for (size_t index = 0; index < mixed.size(); ++index)
    (index == 0 || index + numLater < mixed.size() ? first : later)
        .append(mixed[index]);
  Samples probes = getDelicateInputs(first);
  for (size_t index = 0; index < probes.size(); ++index)
    first.append(probes[index]);
  shared.push_back(makeSuite(std::move(first)));
  shared.push_back(makeSuite(std::move(later)));
  shared.push_back(makeSuite(getNeighboursOfNearMisses(shared)));
  return shared;
}

bool Validator::examine(Judge &judge, ArrayRef<Suite> suites) {
  return llvm::all_of(suites, [&](const Suite &suite) {
    return judge.examine(suite.samples, suite.references);
  });
}

void Validator::search(Judge &judge, const Program &form) {
  for (const Program *program : {&form, &std::as_const(source)})
    if (!examine(judge, makeSuite(findBoundaries(coarsen(*program), domains,
                                                 mixed, numSamples / 24))))
      return;
  Sampler sampler(domains, /*seed=*/2);
  auto closeIn = [&](double radius) {
    Samples suspects = judge.getSuspects(numSuspects);
    return suspects.size() != 0 &&
           examine(judge, makeSuite(sampler.drawAround(suspects, radius,
                                                       numSamples / 12)));
  };
  double share = 0;
  auto getShare = [&] { return judge.getFindings().worst.getShare(); };
  for (double radius : searchRadii) {
    share = getShare();
    if (!closeIn(radius))
      return;
  }
  double radius = std::end(searchRadii)[-1];
  for (unsigned round = 0; round < maxPursuits && getShare() > 2 * share;
       ++round) {
    share = getShare();
    if (!closeIn(radius /= 16))
      return;
  }
}

static LibraryError getLibraryError(const std::optional<Budget> &budget,
                                    Validator::Effort effort) {
  // Every setting grants a library its documented error. The relaxed rule is
  // relative to the source, which has the same library; a budget is not.
  if (!budget)
    return LibraryError::BeyondSource;
  // Pessimism that a loose budget will not notice saves most calls of MPFR.
  bool isLoose = std::max(budget->rtol, budget->atol) >=
                 (effort == Validator::Effort::Screen ? 0x1p-40 : 0x1p-33);
  return isLoose ? LibraryError::Coarse : LibraryError::Documented;
}

Expected<Findings> Validator::validate(Value value, Effort effort) {
  Expected<Slot> root = tape.addForm(value, getLibraryError(budget, effort));
  if (!root)
    return root.takeError();
  bool enumerates = effort != Effort::Screen && canEnumerate();
  if (enumerates)
    effort = Effort::Prove;
  Program form = tape.slice(*root);
  if (effort == Effort::Screen && counterexamples) {
    Judge judge(form, budget, samplingMargin);
    if (!examine(judge, *counterexamples))
      return judge.getFindings();
  }
  if (auto found = known.find({*root, effort}); found != known.end())
    return found->second;
  uint64_t runs = 3 + llvm::count_if(form, std::mem_fn(&Step::isUncertain));
  if (runs * form.size() * numSamples > maxFormWork)
    return createStringError("it is too large to validate");

  Judge judge(form, budget, effort == Effort::Prove ? 1 : samplingMargin);
  if (enumerates) {
    if (!exhaustive)
      exhaustive = makeSuite(Sampler(domains, /*seed=*/0).enumerate(), effort);
    examine(judge, *exhaustive);
  } else if (effort == Effort::Screen) {
    examine(judge, getSharedSuites().front());
  } else if (examine(judge, getSharedSuites()) && effort == Effort::Search &&
             !domains.empty()) {
    search(judge, form);
  }
  if (effort != Effort::Screen && !judge.getFindings().isValid) {
    Samples inputs =
        counterexamples ? counterexamples->samples : Samples(domains.size());
    inputs.append(judge.getFindings().worst.input);
    counterexamples = makeSuite(std::move(inputs));
  }
  Findings findings = judge.getFindings();
  if (enumerates || domains.empty())
    findings.evidence = Evidence::Exhaustive;
  else if (effort == Effort::Prove && findings.isValid)
    if (llvm::Error error =
            boundError(source, form, domains, budget).moveInto(findings))
      return error;
  return known[{*root, effort}] = findings;
}

std::vector<std::vector<Leeway>>
Validator::getLeeway(Value value, ArrayRef<std::pair<Value, Value>> pairs) {
  DenseMap<Tape::Element, Slot> slots;
  std::optional<Program> form =
      llvm::expectedToOptional(tape.list(value, slots));
  if (!form)
    return {};
  // A value has a slot for each of the ways in which it is indexed.
  DenseMap<Value, SmallVector<AffineMap, 1>> maps;
  for (Tape::Element element : llvm::make_first_range(slots))
    maps[element.first].push_back(element.second);
  std::vector<std::tuple<size_t, Slot, Slot>> wanted;
  for (auto [index, pair] : llvm::enumerate(pairs))
    for (AffineMap map : maps.lookup(pair.first))
      if (auto found = slots.find({pair.second, map}); found != slots.end())
        wanted.emplace_back(index, slots.at({pair.first, map}), found->second);
  llvm::sort(wanted);

  const Suite &suite = getSharedSuites().front();
  *form = coarsen(std::move(*form));
  Evaluator machine(*form);
  Trace trace(*form);
  std::vector<std::vector<Leeway>> leeway(pairs.size());
  for (auto [index, reference] : llvm::enumerate(suite.references)) {
    unsigned lane = index % Evaluator::numLanes;
    if (lane == 0)
      machine.run(suite.samples, index);
    if (!std::isfinite(reference.ref) || !std::isfinite(reference.source))
      continue;
    trace.run([&](Slot slot) { return machine.get(slot)[lane]; });
    trace.differentiate();
    // A smaller error is lost when the result is rounded.
    Scalar type = source.back().type;
    double allowance = std::max(getAllowance(reference, *type.format, budget),
                                type.fromBits(1));
    for (auto [pair, slot, variable] : wanted) {
      // Where the first order cancels, the second remains.
      double gross = allowance / trace.getGrossAdjoint(slot);
      double curved = std::sqrt(gross * std::abs(trace.get(slot)));
      Leeway point = {trace.get(variable), trace.get(slot),
                      std::min(allowance / std::abs(trace.getAdjoint(slot)),
                               std::fmax(gross, curved))};
      if (std::isfinite(point.variable) && std::isfinite(point.value) &&
          !std::isnan(point.error))
        leeway[pair].push_back(point);
    }
  }
  return leeway;
}

std::optional<Observation> Validator::findSourceShortfall() {
  std::optional<Observation> worst;
  for (const Suite &suite : getSharedSuites()) {
    for (auto [index, reference] : llvm::enumerate(suite.references)) {
      ArrayRef<Cell> input = suite.samples[index];
      if (!reference.misses(*budget))
        continue;
      Observation miss = {SmallVector<Cell>(input), reference.source,
                          reference.ref, reference.getError(reference.source),
                          getBudgetAllowance(*budget, reference.ref)};
      if (!worst || miss.getShare() > worst->getShare())
        worst = miss;
    }
  }
  return worst;
}

std::optional<Observation> Validator::findStrictShortfall(Value strict) {
  // The screening is pessimistic on purpose, which a warning must not be.
  std::optional<Findings> screened =
      llvm::expectedToOptional(validate(strict, Effort::Screen));
  if (!screened || screened->isValid)
    return std::nullopt;
  Program form =
      tape.slice(cantFail(tape.addForm(strict, LibraryError::Documented)));
  Judge judge(form, budget, /*margin=*/1);
  if (examine(judge, getSharedSuites()) ||
      std::isinf(judge.getFindings().worst.error))
    return std::nullopt;
  return judge.getFindings().worst;
}

std::string Validator::describe(ArrayRef<Cell> input) const {
  std::string text;
  llvm::raw_string_ostream os(text);
  llvm::interleaveComma(llvm::zip(domains, input), os, [&](auto pair) {
    auto [domain, cell] = pair;
    Scalar type = domain.getType();
    if (type.format)
      os << llvm::format("%.*g", type.width == 64 ? 17 : 9, cell.real);
    else
      os << (type.width == 1 ? -cell.integer : cell.integer);
  });
  return input.size() == 1 ? text : "(" + text + ")";
}

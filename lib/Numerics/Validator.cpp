//===- Validator.cpp - Tests the forms of one result ----------------------===//

#include "superopt/Numerics/Validator.h"
#include "Bound.h"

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

Validator::Suite Validator::makeSuite(Samples samples) const {
  std::vector<Reference> references =
      computeReferences(source, samples, budget);
  return {std::move(samples), std::move(references)};
}

const Validator::Suite &Validator::getSharedSuite() {
  if (!shared)
    shared =
        makeSuite(Sampler(domains, /*seed=*/1).drawMixed(source, numSamples));
  return *shared;
}

void Validator::search(Judge &judge, const Program &form) {
  auto examine = [&](Samples samples) {
    Suite suite = makeSuite(std::move(samples));
    return judge.examine(suite.samples, suite.references);
  };
  for (const Program *program : {&form, &std::as_const(source)})
    if (!examine(findBoundaries(*program, domains, getSharedSuite().samples,
                                numSamples / 24)))
      return;
  Sampler sampler(domains, /*seed=*/2);
  for (double radius : searchRadii) {
    Samples suspects = judge.getSuspects(numSuspects);
    if (suspects.size() == 0 ||
        !examine(sampler.drawAround(suspects, radius, numSamples / 12)))
      return;
  }
}

static LibraryError getLibraryError(const std::optional<Budget> &budget) {
  // Every setting grants a library its documented error. The relaxed rule is
  // relative to the source, which has the same library; a budget is not.
  if (!budget)
    return LibraryError::BeyondSource;
  // Pessimism that a loose budget will not notice saves most calls of MPFR.
  bool isLoose = std::max(budget->rtol, budget->atol) >= 0x1p-33;
  return isLoose ? LibraryError::Coarse : LibraryError::Documented;
}

Expected<Findings> Validator::validate(Value value, Effort effort) {
  Expected<Slot> root = tape.addForm(value, getLibraryError(budget));
  if (!root)
    return root.takeError();
  bool enumerates = effort != Effort::Screen && canEnumerate();
  if (enumerates)
    effort = Effort::Prove;
  if (auto found = known.find({*root, effort}); found != known.end())
    return found->second;

  Program form = tape.slice(*root);
  uint64_t runs = 3 + llvm::count_if(form, std::mem_fn(&Step::isUncertain));
  if (runs * form.size() * numSamples > maxFormWork)
    return createStringError("it is too large to validate");

  Judge judge(form, budget, effort == Effort::Prove ? 1 : samplingMargin);
  if (enumerates && !exhaustive)
    exhaustive = makeSuite(Sampler(domains, /*seed=*/0).enumerate());
  const Suite &suite = enumerates ? *exhaustive : getSharedSuite();
  if (judge.examine(suite.samples, suite.references) &&
      effort == Effort::Search && !domains.empty())
    search(judge, form);
  Findings findings = judge.getFindings();
  if (enumerates || domains.empty())
    findings.evidence = Evidence::Exhaustive;
  else if (effort == Effort::Prove && findings.isValid)
    if (llvm::Error error =
            boundError(source, form, domains, budget).moveInto(findings))
      return error;
  return known[{*root, effort}] = findings;
}

std::optional<Observation> Validator::findSourceShortfall() {
  const Suite &suite = getSharedSuite();
  std::optional<Observation> worst;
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
  return worst;
}

std::optional<Observation> Validator::findStrictShortfall(Value strict) {
  std::optional<Findings> screened =
      llvm::expectedToOptional(validate(strict, Effort::Screen));
  if (!screened || screened->isValid)
    return std::nullopt;
  // The screening is pessimistic on purpose, which a warning must not be.
  Program form =
      tape.slice(cantFail(tape.addForm(strict, LibraryError::Documented)));
  Judge judge(form, budget, /*margin=*/1);
  const Suite &suite = getSharedSuite();
  if (judge.examine(suite.samples, suite.references) ||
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

//===- Bound.cpp - Rigorous bounds on a form's error ----------------------===//
//
// The domain is halved until, on each box, the Taylor models of the form and of
// the reference differ by no more than the least allowance there. With one
// variable, what no box covers (NaN, the infinities, the few inputs around an
// overflow or a root) is evaluated input by input.
//
//===----------------------------------------------------------------------===//

#include "Bound.h"
#include "Enclosure.h"

#include "llvm/Support/Format.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::numerics;
using llvm::createStringError;

/// In models of arithmetic steps. A function counts as `functionWork` of them.
constexpr uint64_t maxWork = 1 << 21, functionWork = 64;
/// With one variable, a box of at most this many inputs is evaluated.
constexpr uint64_t maxPoints = 64;
/// With several, a box is halved at most this often for each.
constexpr unsigned maxHalvings = 14;

static uint64_t getWork(const Program &program) {
  uint64_t work = 0;
  for (const Step &step : program)
    work += getKind(step.opcode) == OpcodeKind::Function ? functionWork : 1;
  return work;
}

namespace {
struct Box {
  SmallVector<Interval, Basis::maxVariables> sides;
  unsigned depth = 0;
};

class Prover {
public:
  Prover(const Program &source, const Program &form, ArrayRef<Domain> domains,
         const std::optional<Budget> &budget)
      : source(source), form(form), domains(domains), budget(budget),
        basis(domains.size()), judge(form, budget, /*margin=*/1),
        workOfRun(2 * getWork(source) + getWork(form)) {}

  llvm::Expected<Findings> run();

private:
  std::optional<Observation> boundRun(ArrayRef<Enclosure> inputs, Forks &forks);
  SmallVector<Cell> getMiddle(const Box &box) const;
  bool covers(const Box &box);
  bool evaluate(const Samples &samples);
  void split(Box box);
  llvm::Error giveUp(const Box &box) const;

  const Program &source, &form;
  ArrayRef<Domain> domains;
  std::optional<Budget> budget;
  Basis basis;
  Judge judge;
  uint64_t workOfRun, work = 0;
  std::vector<Box> pending;
  Observation worst;
};
} // namespace

/// The bound on the error and the least allowance, on one path through a box.
std::optional<Observation> Prover::boundRun(ArrayRef<Enclosure> inputs,
                                            Forks &forks) {
  work += workOfRun;
  std::vector<Enclosure> written = encloseMachine(source, basis, inputs, forks);
  Enclosure out = encloseMachine(form, basis, inputs, forks).back();
  const Cell *expected = std::get_if<Cell>(&written.back());
  const Cell *actual = std::get_if<Cell>(&out);
  if (expected && actual && isSameResult(expected->real, actual->real))
    return Observation();

  // Only an overflow on the way excuses a finite result where the source's is
  // not.
  auto overflows = [](const auto &pair) {
    const auto &[step, value] = pair;
    const Cell *cell = std::get_if<Cell>(&value);
    return !step.operands.empty() && step.type.format && cell &&
           std::isinf(cell->real);
  };
  if (!getModel(written.back(), basis).getRange().isFinite() &&
      !(expected && llvm::any_of(llvm::zip(source, written), overflows)))
    return std::nullopt;

  TaylorModel ref = getModel(encloseReal(source, basis, written, forks), basis);
  Observation bound;
  bound.error = (getModel(out, basis) - ref).getRange().getMagnitude();
  if (std::isinf(bound.error))
    return std::nullopt;
  double least = ref.getRange().getMignitude();
  bound.allowance = budget ? (budget->atol + Interval(least) * budget->rtol).lo
                           : 4 * getUlp(least, *form.back().type.format);
  return bound.error <= bound.allowance ? std::optional(bound) : std::nullopt;
}

SmallVector<Cell> Prover::getMiddle(const Box &box) const {
  SmallVector<Cell> input;
  for (auto [domain, side] : llvm::zip(domains, box.sides))
    input.push_back({.real = domain.getType().round(side.getMiddle())});
  return input;
}

bool Prover::covers(const Box &box) {
  SmallVector<Enclosure, Basis::maxVariables> inputs;
  for (auto [index, side] : llvm::enumerate(box.sides))
    inputs.push_back(TaylorModel::getVariable(basis, index, side));
  Observation loosest;
  Forks forks;
  do {
    std::optional<Observation> bound = boundRun(inputs, forks);
    if (!bound)
      return false;
    if (bound->getShare() > loosest.getShare())
      loosest = *bound;
  } while (forks.advance());

  if (worst.input.empty() || loosest.getShare() > worst.getShare()) {
    worst = loosest;
    worst.input = getMiddle(box);
  }
  return true;
}

bool Prover::evaluate(const Samples &samples) {
  work += (samples.size() + 4) * workOfRun / 16;
  return judge.examine(samples, computeReferences(source, samples, budget));
}

void Prover::split(Box box) {
  unsigned index = box.depth++ % domains.size();
  Interval side = box.sides[index];
  Scalar type = domains[index].getType();
  double middle = side.lo < 0 && side.hi > 0 ? 0 : type.round(side.getMiddle());
  // The half that is nearer to zero is the likelier to fail, so it comes first.
  Interval halves[] = {{middle, side.hi}, {side.lo, middle}};
  if (side.hi <= 0)
    std::swap(halves[0], halves[1]);
  for (Interval half : halves) {
    box.sides[index] = half;
    pending.push_back(box);
  }
}

/// The search is depth first, so it ends near where it was held up.
llvm::Error Prover::giveUp(const Box &box) const {
  std::string text;
  llvm::raw_string_ostream os(text);
  llvm::interleaveComma(getMiddle(box), os, [&](Cell cell) {
    os << llvm::format("%.3g", cell.real);
  });
  return createStringError(
      "no bound on its error is tight enough near the input " +
      (domains.size() == 1 ? text : "(" + text + ")"));
}

llvm::Expected<Findings> Prover::run() {
  bool isSingle = domains.size() == 1;
  Box &whole = pending.emplace_back();
  Samples specials(1);
  for (const Domain &domain : domains) {
    double largest = domain.getType().getLargest();
    Interval side(domain.fromOrdinal(domain.getFirst()).real,
                  domain.fromOrdinal(domain.getLast()).real);
    if (!isSingle && !side.isFinite())
      return createStringError(
          "a bound over several inputs needs their ranges");
    for (double special : {side.lo, side.hi, domain.hasNaN() ? NAN : 0.0})
      if (!std::isfinite(special))
        specials.append(Cell{.real = special});
    whole.sides.push_back(side.meet({-largest, largest}));
  }
  if (specials.size() > 0 && !evaluate(specials))
    return judge.getFindings();

  while (!pending.empty()) {
    Box box = std::move(pending.back());
    pending.pop_back();
    if (work > maxWork ||
        (!isSingle && box.depth > maxHalvings * domains.size()))
      return giveUp(box);
    if (covers(box))
      continue;
    // No halving helps where the form is wrong.
    Samples middle(domains.size());
    middle.append(getMiddle(box));
    if (!evaluate(middle))
      return judge.getFindings();
    int64_t first = domains[0].toOrdinal({.real = box.sides[0].lo});
    int64_t last = domains[0].toOrdinal({.real = box.sides[0].hi});
    if (!isSingle || uint64_t(last) - uint64_t(first) >= maxPoints) {
      split(std::move(box));
      continue;
    }
    Samples points(1);
    for (int64_t ordinal = first; ordinal <= last; ++ordinal)
      points.append(domains[0].fromOrdinal(ordinal));
    if (first <= 0 && last >= 0)
      points.append(Cell{.real = -0.0});
    if (!evaluate(points))
      return judge.getFindings();
  }
  Findings findings = judge.getFindings();
  findings.evidence = Evidence::Bounded;
  if (findings.worst.input.empty() ||
      worst.getShare() > findings.worst.getShare())
    findings.worst = worst;
  return findings;
}

llvm::Expected<Findings>
numerics::boundError(const Program &source, const Program &form,
                     ArrayRef<Domain> domains,
                     const std::optional<Budget> &budget) {
  if (domains.empty() || domains.size() > Basis::maxVariables ||
      !llvm::all_of(domains, [](const Domain &domain) {
        return domain.getType().format != nullptr;
      }))
    return createStringError("a bound needs 1 to %u inputs, all floats",
                             Basis::maxVariables);
  return Prover(source, form, domains, budget).run();
}

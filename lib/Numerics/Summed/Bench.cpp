//===- Bench.cpp - Tests the forms of a summed result at one size ---------===//

#include "Bench.h"

#include "superopt/Numerics/Sampler.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::numerics;
using llvm::Expected;

/// A small result is drawn again, up to this many elements or draws.
constexpr unsigned wantedElements = 64, maxDraws = 16;
/// The inputs get a NaN and each infinity in turn, in at most this many draws.
constexpr unsigned maxSpecialDraws = 18;
/// Where a result has few degrees of freedom, as a long product has, the source
/// may be lucky with its roundings. A form that takes less than this multiple
/// of its allowance is therefore judged again, by this many more orders of the
/// sums.
constexpr double doubtfulShare = 64;
constexpr unsigned numOrders = 8;
/// A shorter row says too little about its scale, and joins the next.
constexpr size_t minRowLength = 8;

Bench::Bench(std::unique_ptr<Miniature> miniature, NodeId source,
             const std::optional<Budget> &budget)
    : miniature(std::move(miniature)),
      source(this->miniature->tape.slice(source)), budget(budget) {}

unsigned Bench::countDraws(double size) {
  return std::min<double>(maxDraws, std::ceil(wantedElements / size));
}

std::string Bench::describe(ArrayRef<Cell> input) {
  return numerics::describe(
             Data(Distribution(input[0].integer), input[2].integer)) +
         (input[1].integer ? ", by norm" : "");
}

/// Whether `result` is near `reference`, as after an overflow that does no
/// harm, such as that of the exponential in a sigmoid.
static bool isUnharmed(ArrayRef<Cell> result, ArrayRef<long double> reference) {
  long double norm = 0, error = 0;
  for (auto [cell, ref] : llvm::zip_equal(result, reference)) {
    norm += ref * ref;
    error += (cell.real - ref) * (cell.real - ref);
  }
  return std::isfinite(error) && error <= 1e-3 * norm;
}

MutableArrayRef<Bench::Trial> Bench::getTrials(Data data) {
  auto [entry, isNew] = trials.try_emplace(data);
  if (!isNew)
    return entry->second;
  SmallVector<Draw> draws;
  for (unsigned seed :
       llvm::seq(countDraws(miniature->getAxes(source.back()).size())))
    draws.push_back({data, seed});
  size_t limit = draws.size() +
                 (data.distribution == Distribution::Special) * maxSpecialDraws;
  for (NodeId id : source)
    if (const Node &node = miniature->tape[id];
        node.kind == Node::Input && node.type.format)
      for (double special : {-INFINITY, INFINITY, NAN})
        if (draws.size() < limit && Domain(node.type, node.range).find(special))
          draws.push_back({data, unsigned(draws.size()), {{id, special}}});
  for (const Draw &draw : draws) {
    Run run(*miniature, source, draw);
    ArrayRef<Cell> result = run.lookup(source.back())->cells;
    std::vector<long double> reference =
        computeReference(*miniature, source, run);
    if (!run.overflowed || isUnharmed(result, reference))
      entry->second.push_back({draw, std::move(run), std::move(reference)});
  }
  return entry->second;
}

namespace {
/// What a form may do where it or the source is not finite.
struct Liberties {
  /// A reordered product may exchange NaN and infinity.
  bool mayExchange;
  /// If one did so on the way, whatever follows from the infinity is right too.
  bool mayHaveExchanged;

  bool admit(double value, double source) const {
    if (isSameResult(value, source))
      return true;
    if (!mayExchange || !(std::isnan(value) || std::isnan(source)))
      return false;
    return mayHaveExchanged || std::isinf(value) || std::isinf(source);
  }
};
} // namespace

Outcome Bench::getOutcome(const Trial &trial, uint32_t element, double value,
                          bool reorderSource) const {
  double written = trial.run.lookup(source.back())->cells[element].real;
  long double ref = trial.reference[element];
  if (!std::isfinite(double(ref)))
    ref = written;
  long double worst = std::abs(written - ref), squares = worst * worst,
              count = 1;
  for (const std::vector<Cell> &cells :
       ArrayRef(trial.reordered).take_front(reorderSource ? numOrders : 0)) {
    long double error = std::abs(cells[element].real - ref);
    if (!std::isfinite(error))
      continue;
    worst = std::max(worst, error);
    squares += error * error;
    ++count;
  }
  return {ref, value, double(std::sqrt(squares / count)), double(worst)};
}

Bench::Comparison Bench::compare(ArrayRef<NodeId> cone, const Layout &common,
                                 Data data, Errors errors, bool reorderSource) {
  int64_t rowLength = 1;
  for (const Axis *axis : common.axes)
    rowLength = axis->size > 1 ? axis->getNumGroups() : rowLength;
  bool reorders = llvm::any_of(cone, [&](NodeId id) {
    return miniature->tape[id].isContraction() &&
           !llvm::binary_search(source, id);
  });

  Comparison comparison;
  std::vector<std::vector<Outcome>> &rows = comparison.rows;
  for (Trial &trial : getTrials(data)) {
    while (reorderSource && trial.reordered.size() < numOrders) {
      Run run(*miniature, source, trial.draw,
              {.order = unsigned(trial.reordered.size() + 1)});
      trial.reordered.push_back(run.lookup(source.back())->cells);
    }
    Run run(*miniature, cone, trial.draw, {errors}, &trial.run);
    // Only an infinite input can excuse a NaN for a number.
    bool hasInfinity =
        trial.draw.special && std::isinf(trial.draw.special->second);
    Liberties liberties{reorders,
                        hasInfinity && (run.cancelledInfinities ||
                                        trial.run.cancelledInfinities)};
    ArrayRef<Cell> sources = trial.run.lookup(source.back())->cells;
    ArrayRef<Cell> values = run.lookup(cone.back())->cells;
    for (auto [element, at] : llvm::enumerate(common.offsets[0])) {
      if (element % rowLength == 0 && rows.back().size() >= minRowLength)
        rows.emplace_back();
      double written = sources[at].real,
             value = values[common.offsets[1][element]].real;
      if (std::isfinite(written) && std::isfinite(value)) {
        rows.back().push_back(getOutcome(trial, at, value, reorderSource));
      } else if (!liberties.admit(value, written)) {
        comparison.failure = {{}, value, written, INFINITY};
        return comparison;
      }
    }
  }
  return comparison;
}

Expected<bool> Bench::examine(NodeId form, Data data, Findings &findings) {
  const TensorTape &tape = miniature->tape;
  Expected<Layout> common = miniature->align(source.back(), form);
  if (!common)
    return common.takeError();
  SmallVector<NodeId> cone = tape.slice(form);
  bool isUncertain = llvm::any_of(cone, [&](NodeId id) {
    return tape[id].formula && tape[id].formula->isUncertain;
  });
  auto note = [&](Observation observation, bool isByNorm) {
    observation.input = {{.integer = int64_t(data.distribution)},
                         {.integer = isByNorm},
                         {.integer = data.rung}};
    return observation;
  };

  for (Errors errors : {Errors::Systematic, Errors::Scattered}) {
    Comparison comparison =
        compare(cone, *common, data, errors, /*reorderSource=*/false);
    if (comparison.failure) {
      findings.isValid = false;
      findings.worst = note(*comparison.failure, /*isByNorm=*/false);
      break;
    }
    if (comparison.rows.front().empty())
      return false;
    Ruling ruling = applyNormRule(comparison.rows, tape[form].type, budget);
    if (!ruling.isValid && ruling.worst.getShare() < doubtfulShare) {
      comparison = compare(cone, *common, data, errors, /*reorderSource=*/true);
      ruling = applyNormRule(comparison.rows, tape[form].type, budget);
    }
    if (!ruling.isValid || findings.worst.input.empty() ||
        ruling.worst.getShare() > findings.worst.getShare())
      findings.worst = note(ruling.worst, ruling.isByNorm);
    if (ruling.shortfall && isTypical(data.distribution) &&
        (!findings.shortfall ||
         ruling.shortfall->getShare() > findings.shortfall->getShare()))
      findings.shortfall = note(*ruling.shortfall, /*isByNorm=*/true);
    findings.isValid = ruling.isValid;
    if (!ruling.isValid || !isUncertain)
      break;
  }
  return true;
}

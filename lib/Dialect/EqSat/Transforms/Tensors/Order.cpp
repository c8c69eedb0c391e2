//===- Order.cpp - The cheapest order of a product ------------------------===//
//
// A few factors are split in every way. More are first put in a row, along the
// indices that they share, and then split as a chain of matrices is. That finds
// the optimum of a chain however it was written.
//
//===----------------------------------------------------------------------===//

#include "Plans.h"

#include "llvm/ADT/bit.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::eqsat;
using rvsdg::Work;

/// The most factors for which all subsets are tried, in 3^n steps.
constexpr size_t maxExhaustive = 8;

/// Starts at an end, and goes on to a neighbor of the latest factor that has
/// one.
static void putInRow(MutableArrayRef<const Plan *> factors,
                     ArrayRef<Index> kept) {
  DenseMap<Index, int> lastPlaced;
  // Among neighbors, a vector comes before the matrix that leads on.
  auto getRank = [&](const Plan *factor) {
    Subscripts summed = subtract(factor->indices, kept);
    int latest = -1;
    for (Index index : summed)
      latest = std::max(latest, lastPlaced.lookup_or(index, -1));
    return std::tuple(-latest, summed.empty(), summed.size(),
                      summed.size() == factor->indices.size());
  };
  for (auto [position, next] : llvm::enumerate(factors)) {
    const Plan **best = llvm::min_element(
        factors.drop_front(position),
        [&](const Plan *a, const Plan *b) { return getRank(a) < getRank(b); });
    std::rotate(&next, best, best + 1);
    for (Index index : next->indices)
      lastPlaced[index] = static_cast<int>(position);
  }
}

namespace {
/// A set of factors, with a bit for each.
using Mask = uint64_t;

class Orderer {
public:
  Orderer(Plans &plans, ArrayRef<const Plan *> factors, ArrayRef<Index> kept);
  const Plan *run();

private:
  /// The product of some factors.
  struct Part {
    /// The indices that the other factors or the result need.
    Subscripts indices;
    Price price;
    /// The elements of its intermediates, which break ties.
    double volume = 0;
    /// Its left half; empty for one factor.
    Mask split = 0;
  };

  void addFactors();
  void consider(Mask left, Mask right);
  const Plan *build(Mask mask);

  Plans &plans;
  SmallVector<const Plan *> factors;
  ArrayRef<Index> kept;
  /// The factors that have each index. The result counts as all others.
  DenseMap<Index, Mask> holders;
  DenseMap<Mask, Part> parts;
};
} // namespace

Orderer::Orderer(Plans &plans, ArrayRef<const Plan *> given,
                 ArrayRef<Index> kept)
    : plans(plans), factors(given), kept(kept) {
  // An index that only one factor has is summed at once.
  DenseMap<Index, unsigned> counts;
  for (const Plan *factor : factors)
    for (Index index : factor->indices)
      ++counts[index];
  for (const Plan *&factor : factors)
    factor = plans.reduce(
        factor, llvm::filter_to_vector(factor->indices, [&](Index index) {
          return counts[index] > 1 || llvm::is_contained(kept, index);
        }));
}

void Orderer::addFactors() {
  for (Index index : kept)
    holders[index] = ~Mask(0);
  for (auto [position, factor] : llvm::enumerate(factors)) {
    parts[Mask(1) << position] = {factor->indices, factor->price};
    for (Index index : factor->indices)
      holders[index] |= Mask(1) << position;
  }
}

void Orderer::consider(Mask left, Mask right) {
  auto [entry, isNew] = parts.try_emplace(left | right);
  Part &part = entry->second;
  const Part &lhs = parts.at(left), &rhs = parts.at(right);
  Subscripts loops = unite(lhs.indices, rhs.indices);
  if (isNew)
    part.indices = llvm::filter_to_vector<4>(
        loops, [&](Index index) { return holders[index] & ~(left | right); });
  Work work{loops.size() == part.indices.size() ? Work::Map : Work::Sum,
            plans.indices.count(loops), plans.indices.count(part.indices)};
  Price price = Price::after(work, lhs.price, rhs.price);
  double volume = lhs.volume + rhs.volume + work.elements;
  if (isNew ||
      std::pair(price.cost, volume) < std::pair(part.price.cost, part.volume)) {
    part.price = price;
    part.volume = volume;
    part.split = left;
  }
}

const Plan *Orderer::build(Mask mask) {
  const Part &part = parts.at(mask);
  if (!part.split)
    return factors[llvm::countr_zero(mask)];
  const Plan *lhs = build(part.split), *rhs = build(mask ^ part.split);
  return plans.multiply(lhs, rhs, part.indices);
}

const Plan *Orderer::run() {
  size_t count = factors.size();
  if (count > maxExhaustive)
    putInRow(factors, kept);
  addFactors();
  auto getRun = [](size_t begin, size_t end) {
    return (Mask(1) << end) - (Mask(1) << begin);
  };
  if (count > maxExhaustive) {
    for (size_t length : llvm::seq_inclusive<size_t>(2, count))
      for (size_t begin : llvm::seq_inclusive<size_t>(0, count - length))
        for (size_t middle : llvm::seq(begin + 1, begin + length))
          consider(getRun(begin, middle), getRun(middle, begin + length));
  } else {
    for (Mask mask : llvm::seq_inclusive<Mask>(1, getRun(0, count))) {
      // The first factor stays on the left.
      Mask rest = mask & (mask - 1);
      for (Mask right = rest; right; right = (right - 1) & rest)
        consider(mask ^ right, right);
    }
  }
  return build(getRun(0, count));
}

const Plan *eqsat::orderProduct(Plans &plans, ArrayRef<const Plan *> factors,
                                ArrayRef<Index> kept) {
  if (factors.empty())
    return plans.getNumber(1);
  return Orderer(plans, factors, kept).run();
}

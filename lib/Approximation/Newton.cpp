//===- Newton.cpp - Quotients and roots from hardware estimates -----------===//

#include "Newton.h"

#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::numerics;

/// An f32 estimate of such a magnitude neither overflows nor is flushed.
constexpr double leastInF32 = 0x1p-125, greatestInF32 = 0x1p125;

static const Instruction *findSeed(StringRef function, const Demand &demand,
                                   unsigned width) {
  for (StringRef name :
       {"rcp.approx.ftz.f32", "rcp.approx.ftz.f64", "rsqrt.approx.ftz.f32",
        "rsqrt.approx.ftz.f64", "vrcpps", "vrcp14ps", "vrcp14pd", "vrsqrtps",
        "vrsqrt14ps", "vrsqrt14pd"}) {
    const Instruction *instruction = lookupInstruction(name);
    if (instruction->function == function && instruction->width == width &&
        demand.allowsEstimates && demand.target->hasInstruction(name))
      return instruction;
  }
  return nullptr;
}

std::vector<Iteration> Iteration::getAll(StringRef function,
                                         const Demand &demand, bool fitsF32) {
  const Target &target = *demand.target;
  const Instruction *seed = findSeed(function, demand, getWidth(demand));
  double seedCost = 0;
  if (!seed && fitsF32 && (seed = findSeed(function, demand, 32)))
    seedCost = 2 * target.getCost("arith.truncf", demand.type);
  if (!seed)
    return {};
  seedCost += target.getCost(seed->name, demand.type);

  bool isRoot = function != "rcp";
  double roundoff = getRoundoff(demand);
  std::vector<Iteration> ladder;
  for (const SmallVector<unsigned, 2> &orders :
       SmallVector<SmallVector<unsigned, 2>>{{}, {2}, {3}, {2, 2}, {3, 2}}) {
    double error = seed->relative, cost = seedCost;
    for (unsigned order : orders) {
      error *= order == 2 ? error : error * error;
      error *= isRoot ? order - 0.5 : 1;
      cost += (order + 2 * isRoot) * target.getCost("math.fma", demand.type);
    }
    ladder.push_back(
        {seed, orders, orders.empty() ? error : error + roundoff, cost});
    if (error < roundoff / 2)
      break;
  }
  return ladder;
}

std::string Iteration::getName() const {
  std::string name = instruction->name.str();
  for (unsigned order : orders)
    name += order == 2 ? "+newton" : "+cubic";
  return name;
}

Expr Iteration::estimate(Expr x) const {
  if (x.getWidth() == instruction->width)
    return x.estimate(instruction->name);
  return x.cast<arith::TruncFOp>(x.getBuilder().getF32Type())
      .estimate(instruction->name)
      .cast<arith::ExtFOp>(x.getElementType());
}

Expr Iteration::refineReciprocal(Expr x, Expr seed) const {
  if (orders.empty())
    return seed;
  Expr negated = -x;
  for (unsigned order : orders) {
    Expr error = negated.fma(seed, 1);
    seed = seed.fma(order == 2 ? error : error.fma(error, error), seed);
  }
  return seed;
}

Expr Iteration::refineRoot(Expr x, Expr seed, bool isReciprocal) const {
  if (orders.empty())
    return isReciprocal ? seed : x * seed;
  for (auto [index, order] : llvm::enumerate(orders)) {
    // 1 / sqrt(1 + e) = 1 - e / 2 + 3 e^2 / 8 - ...
    Expr root = x * seed;
    Expr error = root.fma(seed, -1);
    if (!isReciprocal && index + 1 == orders.size())
      seed = root;
    Expr scaled = seed * error;
    seed = order == 2 ? scaled.fma(-0.5, seed)
                      : scaled.fma(error.fma(0.375, -0.5), seed);
  }
  return seed;
}

/// The first of `ladder` that keeps `relativeError`, or is as good as any.
static std::optional<Iteration> findIteration(ArrayRef<Iteration> ladder,
                                              double relativeError,
                                              const Demand &demand) {
  for (const Iteration &iteration : ladder)
    if (iteration.relativeError <=
        std::max(relativeError, 2 * getRoundoff(demand)))
      return iteration;
  return std::nullopt;
}

/// What an exact division or root adds to the code around it. An x86 core runs
/// it beside that code.
static double getExactCost(StringRef name, const Demand &demand) {
  double cost = demand.target->getCost(name, demand.type);
  return demand.target->getKind() == Target::Kind::X86 ? cost / 3 : cost;
}

Divider Divider::get(const Demand &demand, double relativeError) {
  Divider exact{std::nullopt, getExactCost("arith.divf", demand)};
  std::optional<Iteration> iteration =
      findIteration(Iteration::getAll("rcp", demand, /*fitsF32=*/true),
                    relativeError, demand);
  if (!iteration)
    return exact;
  double cost =
      iteration->cost + demand.target->getCost("arith.mulf", demand.type);
  return cost < exact.cost ? Divider{iteration, cost} : exact;
}

Expr Divider::divide(Expr dividend, Expr divisor) const {
  if (!iteration)
    return dividend / divisor;
  Expr reciprocal =
      iteration->refineReciprocal(divisor, iteration->estimate(divisor));
  return getConstantNumber(dividend) == 1.0 ? reciprocal
                                            : dividend * reciprocal;
}

/// A root is x times the estimate, so that has to be finite at 0.
static Expr estimateAboveZero(const Iteration &iteration, Expr x) {
  return iteration.estimate(
      x + (iteration.instruction->width == 32 ? 0x1p-126 : 0x1p-1022));
}

Formula superopt::getSquareRoot(const Demand &demand, double relativeError) {
  if (hasEstimate(demand, "sqrt.approx.ftz.f32"))
    return [](Expr x) { return x.estimate("sqrt.approx.ftz.f32"); };
  std::optional<Iteration> iteration =
      findIteration(Iteration::getAll("math.rsqrt", demand, /*fitsF32=*/true),
                    relativeError, demand);
  const Target &target = *demand.target;
  if (!iteration ||
      iteration->cost + target.getCost("arith.addf", demand.type) >=
          getExactCost("math.sqrt", demand))
    return [](Expr x) { return x.apply<math::SqrtOp>(); };
  return [=](Expr x) {
    return iteration->refineRoot(x, estimateAboveZero(*iteration, x),
                                 /*isReciprocal=*/false);
  };
}

/// Whether an estimate at some number of the range may be 0 or infinite.
static bool hasPoles(const Demand &demand) {
  int limit = FloatLayout::get(demand.type).bias - 2;
  return demand.range.getLeastMagnitude() < std::ldexp(1.0, -limit) ||
         demand.range.getGreatestMagnitude() > std::ldexp(1.0, limit);
}

Recipes superopt::getReciprocals(const Demand &demand, bool ofRoot) {
  const FloatRange &range = demand.range;
  Slack slack = Slack::get(demand);
  bool fitsF32 = range.getLeastMagnitude() >= leastInF32 &&
                 range.getGreatestMagnitude() <= greatestInF32;
  Recipes recipes;
  for (const Iteration &iteration :
       Iteration::getAll(ofRoot ? "math.rsqrt" : "rcp", demand, fitsF32)) {
    bool guards = hasPoles(demand) && !iteration.orders.empty();
    recipes.push_back(
        {iteration.getName(), slack.getShare(iteration.relativeError),
         [=](Expr x) {
           Expr seed = iteration.estimate(x);
           Expr result =
               ofRoot ? iteration.refineRoot(x, seed, /*isReciprocal=*/true)
                      : iteration.refineReciprocal(x, seed);
           return guards ? result.unless(result.isNaN(), seed) : result;
         }});
  }
  return recipes;
}

Recipes superopt::getSquareRoots(const Demand &demand) {
  const FloatRange &range = demand.range;
  Recipes recipes;
  addEstimates(recipes, demand, {"sqrt.approx.ftz.f32", "sqrt.approx.f32"});
  Slack slack = Slack::get(demand);
  bool mayBeTiny = range.lo < leastInF32, mayBeInfinite = range.hi == INFINITY;
  for (const Iteration &iteration :
       Iteration::getAll("math.rsqrt", demand, range.hi <= greatestInF32))
    recipes.push_back(
        {iteration.getName(), slack.getShare(iteration.relativeError),
         [=](Expr x) {
           Expr seed = mayBeTiny ? estimateAboveZero(iteration, x)
                                 : iteration.estimate(x);
           Expr root = iteration.refineRoot(x, seed, /*isReciprocal=*/false);
           return mayBeInfinite ? root.unless(x.equals(INFINITY), x) : root;
         }});
  return recipes;
}

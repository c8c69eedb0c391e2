//===- Catalog.cpp - The substitutions that a form is offered -------------===//

#include "Catalog.h"
#include "Pricing.h"
#include "Sites.h"
#include "superopt/Dialect/RVSDG/IR/Values.h"
#include "superopt/Numerics/TightRange.h"
#include "superopt/Target/Elements.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::numerics;

/// The ops, and the sites, of one form that get approximations.
constexpr unsigned maxOrders = 128;
/// An op whose result serves this many elements takes no time to speak of.
constexpr double sharedEnough = 64;
/// A share that no type's digits reach.
constexpr double noShare = 0x1p-60;

/// The leeway of a value whose effect on the result is not known: that of the
/// result, and relative to typical values unless the function keeps its sign.
static std::vector<Leeway>
guessLeeway(const Curve &curve, const FloatRange &range, const Budget &budget) {
  constexpr int numSteps = 128;
  std::vector<Leeway> leeway;
  double lo = std::max(range.lo, std::min(range.hi, 0.0) - 16);
  double hi = std::min(range.hi, std::max(range.lo, 0.0) + 16);
  double sum = 0, magnitude = 0;
  for (int step = 0; step <= numSteps; ++step) {
    double x = lo + (hi - lo) * step / numSteps, y = curve(x);
    if (!std::isfinite(y))
      continue;
    leeway.push_back({x, y});
    sum += y;
    magnitude += std::abs(y);
  }
  double floor = std::abs(sum) < magnitude ? magnitude / numSteps : 0;
  for (Leeway &point : leeway)
    point.error =
        (budget.rtol + budget.atol) * std::max(std::abs(point.value), floor);
  return leeway;
}

/// The order for the approximations of one site or one op.
class Catalog::Order {
public:
  Site site;
  /// Whether it is for the op's own family, or for a fit of the whole site.
  bool isForOp;

  Operation *getOp() const { return site.ops.back(); }

  bool isForFunction() const {
    return isForOp && getKind(*getOpcode(getOp())) == OpcodeKind::Function;
  }

  /// `covered` gathers the ops that need no fit of their own, since one of
  /// their surroundings does as much.
  std::vector<Approximation> fill(const Curve &curve, const Demand &demand,
                                  DenseSet<Operation *> &covered) const {
    std::vector<Approximation> found;
    if (isForOp)
      found = approximateOp(getOp(), demand);
    if (!isForOp ||
        (getOp()->getNumOperands() == 1 && !covered.contains(getOp())))
      llvm::append_range(found, approximateCurve(curve, demand));
    if (!isForOp &&
        (site.ops.size() == 1 ||
         (!found.empty() && llvm::count_if(site.ops, isHeavy) == 1)))
      covered.insert_range(site.ops);
    return found;
  }

  /// The site as a function, or for a division the reciprocal.
  std::optional<Curve> getCurve() const {
    if (isForOp && isa<arith::DivFOp>(getOp()))
      return Curve().then(Opcode::Reciprocal);
    std::optional<Program> program = llvm::expectedToOptional(
        Tape::listFrom(site.variable, getOp()->getResult(0)));
    return program ? std::optional(Curve(*program)) : std::nullopt;
  }

  SmallVector<Value, 2> getInputs() const {
    if (isForOp)
      return getOp()->getOperands();
    if (auto root = site.variable.getDefiningOp<math::SqrtOp>())
      return {site.variable, root.getOperand()};
    return {site.variable};
  }
};

/// Whether `op` computes in f32 or f64 for a target that has fused
/// multiply-adds.
static bool canApproximate(Operation *op, const Platform &platform) {
  std::optional<Scalar> type = Scalar::get(op->getResult(0).getType());
  return type && type->format && platform.getTarget(op).hasFma();
}

static size_t countInputs(Value form) {
  DenseSet<Value> inputs;
  for (Operation *op : getCone(form))
    for (Value operand : getElementOperands(op))
      if (!isConeOp(operand.getDefiningOp()))
        inputs.insert(operand);
  return inputs.size();
}

/// The most elements that any op of `form` is known to read.
static double countLargestOperand(Value form) {
  double count = 0;
  for (Operation *op : getCone(form))
    for (Value operand : getElementOperands(op))
      if (auto type = dyn_cast<ShapedType>(operand.getType());
          type && type.hasStaticShape())
        count = std::max<double>(count, type.getNumElements());
  return count;
}

/// Whether `op` is a function, other than the root that each thread of a GPU
/// takes to normalize a row.
static bool isTranscendental(Operation *op) {
  std::optional<Opcode> opcode = getOpcode(op);
  return opcode && getKind(*opcode) == OpcodeKind::Function &&
         !isa<math::RsqrtOp>(op);
}

FloatRange Catalog::getRange(Value value) {
  auto found = tightRanges.find(value);
  if (found != tightRanges.end())
    return found->second;
  return tightRanges[value] = getTightRange(value, ranges);
}

/// The part of a demand that depends only on the ops of `site` and their
/// target.
static Demand getDemand(const Site &site, const Target &target,
                        bool hostEstimates) {
  Operation *op = site.ops.back();
  Type type = op->getResult(0).getType();
  Demand demand{&target, Float32Type::get(op->getContext())};
  if (Type element = getElementTypeOrSelf(type); element.isF64())
    demand.type = cast<FloatType>(element);
  // Estimates are lowered on vectors of one fixed length.
  auto vector = dyn_cast<VectorType>(type);
  demand.allowsEstimates =
      (target.isGpu() || hostEstimates) &&
      (!vector || (vector.getRank() == 1 && !vector.isScalable()));
  // A CPU's fma takes eight slots. A loop over tensors has four vectors to fill
  // them with, and scalar code at best the next call or trip.
  if (!target.isGpu())
    demand.pipeline = isa<TensorType>(type) ? Pipeline{2, 6} : Pipeline{4, 0};
  demand.costLimit = 0;
  for (Operation *part : site.ops)
    demand.costLimit += target.getCost(part);
  return demand;
}

std::vector<Catalog::Order>
Catalog::getOrders(Value form, ArrayRef<Operation *> ops) const {
  std::vector<Order> orders;
  if (!options.builtin)
    return orders;
  for (Site &site : findSites(form, ops))
    if (orders.size() < maxOrders && canApproximate(site.ops.back(), platform))
      orders.push_back({std::move(site), /*isForOp=*/false});
  size_t limit = orders.size() + maxOrders;
  for (Operation *op : llvm::make_filter_range(ops, isHeavy)) {
    bool isDivision = isa<arith::DivFOp>(op);
    if (orders.size() < limit && canApproximate(op, platform) &&
        (op->getNumOperands() == 1 || isDivision))
      orders.push_back({{{op}, op->getOperand(isDivision)}, /*isForOp=*/true});
  }
  return orders;
}

std::vector<Offer> Catalog::getOffers(Value form, ResultValidator &validator,
                                      const Budget &budget, bool inFull) {
  SmallVector<Operation *> ops = getRelaxableOps(form);
  llvm::MapVector<Operation *, std::vector<Offer>> offers;
  auto add = [&](Operation *op, Substitution substitution, double share) {
    offers[op].push_back(
        {op, &owned.emplace_back(std::move(substitution)), share});
  };
  for (Operation *op : ops) {
    for (const Substitution *substitution : recommended.lookup(op))
      offers[op].push_back({op, substitution, INFINITY, /*isInUse=*/true});
    std::vector<Substitution> found;
    for (const SubstitutionSource &source : options.sources)
      source(op, found);
    for (Substitution &substitution : found)
      add(op, std::move(substitution), INFINITY);
  }

  std::vector<Order> orders = getOrders(form, ops);
  std::vector<std::vector<Leeway>> leeway;
  if (!orders.empty())
    leeway = validator.getLeeway(
        form, llvm::map_to_vector(orders, [](const Order &order) {
          return std::pair<Value, Value>(order.getOp()->getResult(0),
                                         order.site.variable);
        }));
  // With more inputs than one, the least leeway near a place is seldom sampled.
  unsigned resolution = countInputs(form) == 1 ? 96 : 12;

  double leastShare = 0.25 / std::max<double>(llvm::count_if(ops, isHeavy), 2);
  double bulk = validator.isSummed() ? countLargestOperand(form)
                                     : countElements(form.getType());
  DenseSet<Operation *> covered;
  for (auto [index, order] : llvm::enumerate(orders)) {
    Operation *op = order.getOp();
    std::optional<Curve> curve = order.getCurve();
    // Work before a broadcast should rather leave more of the budget to others.
    // So should a function of a long sum, whose result may go on to cancel, as
    // in a cross-entropy.
    bool isShared =
        countElements(op->getResult(0).getType()) * sharedEnough <= bulk &&
        (!validator.isSummed() ||
         llvm::any_of(order.site.ops, isTranscendental));
    if (!curve || (isShared && !order.isForFunction()))
      continue;
    Demand demand =
        getDemand(order.site, platform.getTarget(op), options.hostEstimates);
    demand.range = getRange(order.site.variable);
    demand.resolution = resolution;
    demand.leastShare = inFull || isShared ? noShare : leastShare;
    if (!leeway.empty()) {
      demand.leeway = std::move(leeway[index]);
    } else {
      demand.leeway = guessLeeway(*curve, demand.range, budget);
      demand.leastShare /= 16;
      demand.greatestShare *= 8;
    }
    std::vector<Approximation> found = order.fill(*curve, demand, covered);
    if (isShared && !found.empty())
      found = {*llvm::min_element(found, [](const auto &a, const auto &b) {
        return a.share < b.share;
      })};
    for (Approximation &approximation : found)
      add(op, {order.getInputs(), std::move(approximation.implementation)},
          approximation.share);
  }

  std::vector<Offer> all;
  for (const std::vector<Offer> &some : llvm::make_second_range(offers))
    llvm::append_range(all, some);
  return all;
}

Substitutions Catalog::getDecompositions(Value form) {
  Substitutions substitutions;
  for (Operation *op : getRelaxableOps(form))
    if (options.builtin && isHeavy(op) && canApproximate(op, platform))
      if (std::optional<Implementation> implementation =
              decomposeOp(op, ranges))
        substitutions[op] = &owned.emplace_back(
            Substitution{op->getOperands(), std::move(*implementation)});
  return substitutions;
}

void Catalog::recommend(const Substitutions &substitutions) {
  for (auto [op, substitution] : substitutions)
    if (!llvm::is_contained(recommended[op], substitution))
      recommended[op].push_back(substitution);
}

//===- Islands.cpp - Which float values may be relaxed --------------------===//

#include "Islands.h"
#include "BufferUses.h"
#include "GraphBuilder.h"
#include "Guards.h"

#include "superopt/Dialect/RVSDG/IR/Memory.h"
#include "superopt/Dialect/RVSDG/IR/Skeleton.h"
#include "superopt/Dialect/RVSDG/IR/Values.h"
#include "superopt/Support/ExternalCalls.h"
#include "superopt/Support/Remarks.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::rvsdg;

static bool isFloat(Type type) {
  return isa<FloatType>(getElementTypeOrSelf(type));
}

/// Whether validation knows the format of `type`.
static bool isCommonFloat(Type type) {
  return isa<Float16Type, BFloat16Type, Float32Type, Float64Type>(
      getElementTypeOrSelf(type));
}

/// Whether `value` is only multiplied by contractions, perhaps rearranged
/// first.
static bool onlyFeedsContractions(Value value) {
  SetVector<Value> values;
  values.insert(value);
  for (size_t next = 0; next != values.size(); ++next) {
    for (OpOperand &use : values[next].getUses()) {
      if (isRearrangement(use.getOwner()))
        values.insert(use.getOwner()->getResult(0));
      else if (!isa<ContractOp>(use.getOwner()) || use.getOperandNumber() > 1)
        return false;
    }
  }
  return true;
}

bool superopt::hasRealMeaning(Operation *op) {
  if (auto reduce = dyn_cast<ReduceOp>(op))
    return reduce.getCombiner() == arith::AddFOp::getOperationName();
  if (auto truncation = dyn_cast<arith::TruncFOp>(op))
    return !truncation.getRoundingmode() && onlyFeedsContractions(truncation);
  if (isa<ContractOp>(op) || isRearrangement(op) ||
      (isa<arith::ExtFOp>(op) && isElementwiseOnTensors(op)))
    return true;
  if (auto power = dyn_cast<math::FPowIOp>(op)) {
    // It enters as a powf, so its exponent must be exact in any format.
    auto exponent =
        dyn_cast_if_present<IntegerAttr>(getSplatConstant(power.getRhs()));
    return exponent && exponent.getValue().isSignedIntN(8);
  }
  return isa<
      arith::AddFOp, arith::SubFOp, arith::MulFOp, arith::DivFOp, arith::NegFOp,
      arith::MaximumFOp, arith::MinimumFOp, arith::MaxNumFOp, arith::MinNumFOp,
      math::AbsFOp, math::Atan2Op, math::AcosOp, math::AcoshOp, math::AsinOp,
      math::AsinhOp, math::AtanOp, math::AtanhOp, math::CbrtOp, math::CosOp,
      math::CoshOp, math::ErfOp, math::ErfcOp, math::ExpOp, math::Exp2Op,
      math::ExpM1Op, math::FmaOp, math::LogOp, math::Log10Op, math::Log1pOp,
      math::Log2Op, math::PowFOp, math::RsqrtOp, math::SinOp, math::SinhOp,
      math::SqrtOp, math::TanOp, math::TanhOp>(op);
}

bool superopt::isEvaluable(Operation *op) {
  return isa<ViewOp, ReduceOp, ContractOp>(op) ||
         isa_and_present<arith::ArithDialect, math::MathDialect>(
             op->getDialect());
}

/// Whether `op` stays as it is, but may take relaxed operands.
static bool passesErrorOn(Operation *op) {
  if (auto truncation = dyn_cast<arith::TruncFOp>(op))
    return !truncation.getRoundingmode();
  return isa<ReduceOp, arith::ExtFOp, arith::SelectOp>(op);
}

/// Whether the operands of `op`, which has effects, leave the program, and its
/// results come from outside.
static bool isExternal(Operation *op) {
  if (auto call = dyn_cast<func::CallOp>(op)) {
    auto names = op->getParentOfType<FunctionOpInterface>()
                     ->getAttrOfType<DictionaryAttr>(externalsAttrName);
    return names && names.contains(call.getCallee());
  }
  // An op that only takes numbers away, as `vector.print` does.
  return !op->isRegistered() || (!op->getNumResults() && !op->getNumRegions() &&
                                 !isa<CallOpInterface>(op) &&
                                 llvm::all_of(op->getOperandTypes(), isData));
}

/// The body of `op`, if that is an elementwise `linalg` op that is a unit.
static LambdaOp getElementwiseBody(Operation *op) {
  auto structured = dyn_cast<linalg::LinalgOp>(op);
  if (!structured || op->hasAttr(keepAttrName) ||
      !structured.isAllParallelLoops() ||
      !llvm::all_of(structured.getDpsInitsMutable(), [&](OpOperand &init) {
        return structured.getMatchingIndexingMap(&init).isPermutation();
      }))
    return nullptr;
  auto lambdas = structured.getBlock()->getOps<LambdaOp>();
  return lambdas.empty() ? nullptr : *lambdas.begin();
}

/// Whether what `op` holds may run again, after what it held has run.
static bool isSequentialLoop(Operation *op) { return isa<ForOp, ThetaOp>(op); }

namespace {
/// What validation can know of a value, from most to least.
enum class Origin {
  /// It depends on no input.
  Constant,
  /// It is a free input or a decision, so it has no error.
  Exact,
  /// Validation can compute it from exact values.
  Computed,
  /// Only the validation of a sum can, since a reshape or a slice is on the
  /// way.
  Rearranged,
  /// It carries an error of unknown size, from a loop for instance.
  Unknown,
  /// It comes from code that relies on rounding.
  Guarded,
};

class IslandFinder {
public:
  IslandFinder(const Policy &policy, Islands &found,
               const IslandFinder *outer = nullptr)
      : policy(policy), found(found), outer(outer) {}

  void run(LambdaOp lambda) {
    SmallVector<Operation *> ops;
    walkSkeleton(lambda.getBody(), [&](Operation *op) {
      ops.push_back(op);
      Origin origin = findOrigin(getPayloadOrSelf(op));
      for (Value result : op->getResults())
        origins[result] = origin;
      if (isValueOp(op) && dependsOnSum(op))
        summed.insert(op);
      if (getElementwiseBody(getPayloadOrSelf(op)))
        findArgumentOrigins(cast<linalg::LinalgOp>(getPayloadOrSelf(op)));
      if (getSkeletonRegions(op).empty() || isSequentialLoop(op))
        written.collect(op, Touch::Write);
    });
    for (Operation *op : llvm::reverse(ops))
      visitBackward(op);
    found[lambda] = std::move(islands);
  }

private:
  Origin getOrigin(Value value) const {
    // What the unit around this one computes is a leaf here.
    if (outer && !origins.contains(value)) {
      Origin origin = outer->getOrigin(value);
      return origin > Origin::Exact ? std::max(origin, Origin::Unknown)
                                    : origin;
    }
    Origin origin = isArgument(value)
                        ? Origin::Exact
                        : origins.lookup_or(value, Origin::Unknown);
    return isFloat(value.getType()) ? origin : std::min(origin, Origin::Exact);
  }

  Origin getContentsOrigin(Value buffer) const {
    if (outer)
      return outer->getContentsOrigin(buffer);
    Value base = getBase(buffer);
    bool isVisible =
        isArgument(base) || base.getDefiningOp<memref::GetGlobalOp>();
    return isVisible && !written.contains(base) ? Origin::Exact
                                                : Origin::Unknown;
  }

  void findArgumentOrigins(linalg::LinalgOp op) {
    for (OpOperand *operand : op.getOpOperandsMatchingBBargs()) {
      Value value = operand->get();
      Origin origin = isa<MemRefType>(value.getType())
                          ? getContentsOrigin(value)
                          : getOrigin(value);
      origins[op.getMatchingBlockArgument(operand)] =
          origin > Origin::Exact ? std::max(origin, Origin::Unknown)
                                 : Origin::Exact;
    }
  }

  /// Finds the islands in the body of `op`, whose `results` are in the
  /// skeleton.
  void visitBody(linalg::LinalgOp op, ValueRange results) {
    IslandFinder inner(policy, found, this);
    for (auto [use, init] :
         llvm::zip(op.getBlock()->back().getOpOperands(), op.getDpsInits()))
      if (op.hasPureTensorSemantics()
              ? onlyResults(results[use.getOperandNumber()])
              : op.hasPureBufferSemantics() && isFinalStore(init))
        inner.finalUses.insert(&use);
    inner.run(getElementwiseBody(op));
  }

  bool isFinalStore(Value buffer) const {
    return !outer && isOwnBuffer(buffer) && !readLater.contains(buffer);
  }

  Origin findOrigin(Operation *op) const {
    if (Value buffer = getLoadedBuffer(op))
      return getContentsOrigin(buffer);
    if (isa<func::CallOp>(op) && isExternal(op))
      return Origin::Exact;
    if (op->getNumRegions() || (op->isRegistered() && !isMemoryEffectFree(op)))
      return Origin::Unknown;
    if (!op->isRegistered())
      return Origin::Exact;
    if (reliesOnRounding(op, ranges))
      return Origin::Guarded;

    Origin origin = Origin::Constant;
    for (Value operand : op->getOperands())
      origin = std::max(origin, getOrigin(operand));
    if (isa<ViewOp>(op))
      return getOrigin(op->getOperand(0));
    if (isValueOp(op) && isEvaluable(op))
      return origin == Origin::Exact ? Origin::Computed : origin;
    if (origin != Origin::Computed && origin != Origin::Rearranged)
      return std::max(origin, Origin::Exact);
    // Validation cannot look through any other op.
    return isRearrangement(op) ? Origin::Rearranged : Origin::Unknown;
  }

  bool dependsOnSum(Operation *op) const {
    return isa<ReduceOp, ContractOp>(op) ||
           ((isEvaluable(op) || isRearrangement(op)) &&
            llvm::any_of(op->getOperands(), [&](Value operand) {
              return isFloat(operand.getType()) &&
                     summed.contains(operand.getDefiningOp());
            }));
  }

  /// Whether `use` is a result, or becomes one with no further arithmetic.
  bool isResult(OpOperand &use) const {
    Operation *user = use.getOwner();
    if (user->hasAttr(keepAttrName))
      return false;
    if (isa<YieldOp>(user)) {
      auto gamma = dyn_cast<GammaOp>(user->getParentOp());
      auto lambda = dyn_cast<LambdaOp>(user->getParentOp());
      if (gamma)
        return onlyResults(gamma->getResult(use.getOperandNumber()));
      return lambda &&
             (isa<FunctionOpInterface>(lambda->getParentOp()) ||
              (outer &&
               onlyResults(lambda->getResult(use.getOperandNumber() - 1))));
    }
    if (isa<ViewOp>(user))
      return islands.contains(user) && onlyResults(user->getResult(0));
    return finalUses.contains(&use) ||
           (isa<EffectOp>(user->getParentOp()) && isExternal(user));
  }

  bool onlyResults(Value value) const {
    return llvm::all_of(value.getUses(),
                        [&](OpOperand &use) { return isResult(use); });
  }

  bool mayTakeError(OpOperand &use) const {
    Operation *user = use.getOwner();
    if (!islands.contains(user))
      return isResult(use);
    // Whether an exponent is an integer decides a negative base's power.
    if (isa<math::PowFOp>(user) && use.getOperandNumber() == 1)
      return false;
    // The angle jumps on the negative axis.
    if (isa<math::Atan2Op>(user) && ranges.get(user->getOperand(1)).lo < 0)
      return false;
    // A truncation inside a computation is deliberate rounding. It stays, and
    // only the norm of a sum forgives an operand that then rounds another way.
    if (isa<arith::TruncFOp>(user) && !onlyResults(user->getResult(0)) &&
        !summed.contains(user))
      return false;
    return !entersRegion(use);
  }

  void visitBackward(Operation *op) {
    // What the function reads back is an intermediate, wherever it is kept.
    for (OpOperand &use : getPayloadOrSelf(op)->getOpOperands()) {
      if (!isFloat(use.get().getType()) || isa<MemRefType>(use.get().getType()))
        continue;
      Value buffer = getStoredBuffer(use);
      if (buffer && isFinalStore(buffer))
        finalUses.insert(&use);
    }
    if (isa<tensor::CastOp, tensor::CollapseShapeOp, tensor::ExpandShapeOp>(
            op) &&
        onlyResults(op->getResult(0)))
      finalUses.insert(&op->getOpOperand(0));
    if (Operation *payload = getPayloadOrSelf(op); getElementwiseBody(payload))
      visitBody(cast<linalg::LinalgOp>(payload),
                op->getResults().take_back(payload->getNumResults()));
    // A copy of a buffer into results does not make it an intermediate.
    if (auto read = dyn_cast<ReadOp>(op);
        read && !isArgument(getBase(read.getBuffer())) &&
        onlyResults(read.getValue()))
      return;
    if (isa<YieldOp>(op) && isSequentialLoop(op->getParentOp()))
      readLater.collect(op->getParentOp(), Touch::Read);
    else if (getSkeletonRegions(op).empty())
      readLater.collect(op, Touch::Read);

    if (!isValueOp(op) || !(hasRealMeaning(op) || passesErrorOn(op)) ||
        !op->getDiscardableAttrDictionary().empty())
      return;
    Value value = op->getResult(0);
    Origin origin = getOrigin(value);
    if (!isCommonFloat(value.getType()) || origin == Origin::Constant ||
        !llvm::all_of(value.getUses(),
                      [&](OpOperand &use) { return mayTakeError(use); }))
      return;

    if (llvm::all_of(op->getUsers(),
                     [&](Operation *user) { return summed.contains(user); }))
      summed.insert(op);
    if (!summed.contains(op) && isRearrangement(op) && !isa<ViewOp>(op))
      return;
    if (!summed.contains(op) && origin == Origin::Rearranged)
      origin = Origin::Unknown;

    if (origin == Origin::Guarded)
      reportStrict(op, "it depends on code that relies on rounding");
    else if (origin == Origin::Unknown && policy.budget)
      reportStrict(op, "the error of its inputs is not known");
    else
      islands.insert(op);
  }

  static void reportStrict(Operation *op, StringRef reason) {
    Remark::missed(op, "StaysStrict") << remark::reason("{0}", reason);
  }

  const Policy &policy;
  Islands &found;
  /// The finder of the unit around this one, if this is a body.
  const IslandFinder *outer;
  mutable numerics::FloatRanges ranges;
  DenseMap<Value, Origin> origins;
  BufferSet written, readLater;
  /// The operands of stores that are not read back, and of reshaped results.
  DenseSet<OpOperand *> finalUses;
  /// The ops that lead only to summed results.
  DenseSet<Operation *> summed;
  DenseSet<Operation *> islands;
};
} // namespace

Islands superopt::findIslands(LambdaOp lambda, const Policy &policy) {
  Islands found;
  if (policy.relaxed)
    IslandFinder(policy, found).run(lambda);
  return found;
}

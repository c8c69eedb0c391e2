//===- Validation.cpp - The validators of a function's results ------------===//

#include "Validation.h"
#include "superopt/Dialect/RVSDG/IR/Skeleton.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::numerics;

std::optional<Budget> superopt::getBudget(CandidatesOp op) {
  if (!op.getRtol() && !op.getAtol())
    return std::nullopt;
  auto get = [](FloatAttr attr) { return attr ? attr.getValueAsDouble() : 0; };
  return Budget{get(op.getRtolAttr()), get(op.getAtolAttr())};
}

SmallVector<CandidatesOp>
superopt::getCandidates(FunctionOpInterface function) {
  SmallVector<CandidatesOp> ops;
  function.walk([&](CandidatesOp op) { ops.push_back(op); });
  return ops;
}

/// Whether `op`, which is on a state chain, may write to any memory.
static bool mayWrite(Operation *op) {
  auto writes = [](const MemoryEffects::EffectInstance &effect) {
    return isa<MemoryEffects::Write>(effect.getEffect());
  };
  return op
      ->walk<WalkOrder::PreOrder>([&](Operation *nested) {
        auto effect = dyn_cast<rvsdg::EffectOp>(nested);
        if (!effect)
          return isa<rvsdg::WriteOp>(nested) ? WalkResult::interrupt()
                                             : WalkResult::advance();
        if (!rvsdg::getSkeletonRegions(effect).empty())
          return WalkResult::advance();
        auto effects = getEffectsRecursively(effect.getPayload());
        return !effects || llvm::any_of(*effects, writes)
                   ? WalkResult::interrupt()
                   : WalkResult::skip();
      })
      .wasInterrupted();
}

/// Whether nothing can have been written before `op` reads. Any write counts,
/// since arguments may alias.
static bool readsInitialMemory(Operation *op) {
  while (true) {
    if (Operation *previous = op->getOperand(0).getDefiningOp()) {
      op = previous;
      if (mayWrite(op))
        return false;
    } else if (Operation *parent = rvsdg::getSkeletonParent(op)) {
      op = parent;
      if (!isa<rvsdg::GammaOp>(op) && mayWrite(op))
        return false;
    } else {
      return op->getParentOp()->getBlock()->isEntryBlock() &&
             isa<FunctionOpInterface>(op->getParentOp()->getParentOp());
    }
  }
}

/// The value whose initial elements `leaf` holds, or else `leaf` or null.
static Value getOrigin(Value leaf) {
  Operation *op = leaf.getDefiningOp();
  if (!op)
    return leaf;
  if (auto read = dyn_cast<rvsdg::ReadOp>(op))
    return readsInitialMemory(op) ? read.getBuffer() : Value();
  Operation *payload = op;
  if (auto effect = dyn_cast<rvsdg::EffectOp>(op))
    payload = effect.getPayload();
  if (isa<tensor::ExtractOp>(payload))
    return payload->getOperand(0);
  if (payload != op &&
      isa<memref::LoadOp, affine::AffineLoadOp, vector::LoadOp>(payload) &&
      readsInitialMemory(op))
    return payload->getOperand(0);
  return {};
}

/// The least and greatest of `elements`, unless one is NaN.
static std::optional<InputRange> getExtremes(DenseFPElementsAttr elements) {
  InputRange range{INFINITY, -INFINITY};
  for (const APFloat &element : elements) {
    if (element.isNaN())
      return std::nullopt;
    double number = FloatAttr::getValueAsDouble(element);
    range = {std::min(range.lo, number), std::max(range.hi, number)};
  }
  return elements.empty() ? std::nullopt : std::optional(range);
}

std::optional<InputRange> Validation::getLeafRange(Value leaf) const {
  if (auto constant = leaf.getDefiningOp<arith::ConstantOp>()) {
    auto elements = dyn_cast<DenseFPElementsAttr>(constant.getValue());
    return elements ? getExtremes(elements) : std::nullopt;
  }
  auto argument = dyn_cast_if_present<BlockArgument>(getOrigin(leaf));
  if (!argument || argument.getOwner()->getParentOp() != function ||
      !argument.getOwner()->isEntryBlock() ||
      argument.getArgNumber() >= ranges.size())
    return std::nullopt;
  return ranges[argument.getArgNumber()];
}

LogicalResult Validation::prepare(const Platform &wanted) {
  if (wanted.hostScalars != platform.hostScalars ||
      wanted.target.getChip() != platform.target.getChip() ||
      wanted.target.getFeatures() != platform.target.getFeatures())
    validators.clear();
  platform = wanted;
  ranges.clear();
  for (unsigned index = 0; index < function.getNumArguments(); ++index) {
    FailureOr<std::optional<InputRange>> range = getRange(function, index);
    if (failed(range))
      return failure();
    ranges.push_back(*range);
  }
  return success();
}

llvm::Expected<ResultValidator &> Validation::get(CandidatesOp op) {
  if (auto found = validators.find(op); found != validators.end())
    return *found->second;
  if (validators.size() == maxResults)
    return llvm::createStringError("only " + Twine(maxResults) +
                                   " results of a function are validated");
  auto validator = Validator::create(
      op.getSource(), op.getStrict(), getBudget(op),
      [&](Value leaf) { return getLeafRange(leaf); }, platform);
  if (!validator)
    return validator.takeError();
  return *(validators[op] = std::move(*validator));
}

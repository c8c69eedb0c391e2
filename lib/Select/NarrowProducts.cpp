//===- NarrowProducts.cpp - Offer f32 products to tensor cores ------------===//

#include "Substitution.h"
#include "Validation.h"
#include "superopt/Dialect/RVSDG/IR/RVSDG.h"
#include "superopt/Dialect/RVSDG/IR/Skeleton.h"
#include "superopt/Select/Passes.h"
#include "superopt/Support/Decisions.h"
#include "superopt/Support/PricingPass.h"
#include "superopt/Target/Precision.h"

#include "mlir/IR/IRMapping.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::superopt {
#define GEN_PASS_DEF_NARROWPRODUCTSPASS
#include "superopt/Select/Passes.h.inc"
} // namespace mlir::superopt

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::numerics;

/// Whether `op` is an f32 product that uses each element often enough for its
/// arithmetic to matter.
static bool isHeavyProduct(Operation *op) {
  auto contract = dyn_cast<rvsdg::ContractOp>(op);
  if (!contract || !getElementTypeOrSelf(op->getResult(0)).isF32())
    return false;
  constexpr double leastReuse = 32, unknownSize = 1024;
  std::pair<Value, AffineMap> arrays[] = {
      {contract.getLhs(), contract.getLhsMap()},
      {contract.getRhs(), contract.getRhsMap()},
      {op->getResult(0), contract.getResultMap()}};
  SmallVector<double> sizes(contract.getLhsMap().getNumDims(), unknownSize);
  for (auto [array, map] : arrays)
    for (auto [subscript, size] : llvm::zip(
             map.getResults(), cast<ShapedType>(array.getType()).getShape()))
      if (auto loop = dyn_cast<AffineDimExpr>(subscript);
          loop && ShapedType::isStatic(size))
        sizes[loop.getPosition()] = double(size);
  for (auto [array, map] : arrays) {
    double reuse = 1;
    for (auto [loop, size] : llvm::enumerate(sizes))
      reuse *= map.isFunctionOfDim(loop) ? 1 : size;
    if (reuse < leastReuse)
      return false;
  }
  return getElementTypeOrSelf(contract.getLhs()).isF32() ||
         getElementTypeOrSelf(contract.getRhs()).isF32();
}

/// A copy of `form` whose heavy products have `precision`, or `form` itself if
/// it has none.
static Value narrow(Value form, Precision precision) {
  IRMapping copies;
  for (Operation *op : getRelaxableOps(form)) {
    bool isHeavy = isHeavyProduct(op);
    if (!isHeavy && llvm::none_of(op->getOperands(), [&](Value operand) {
          return copies.contains(operand);
        }))
      continue;
    Operation *copy = OpBuilder(op).clone(*op, copies);
    if (isHeavy)
      setPrecision(copy, precision);
    // The sign that is copied is a decision, and so is an exponent's parity.
    if (getOpcode(op) == Opcode::CopySign || getOpcode(op) == Opcode::PowF)
      copy->setOperand(1, op->getOperand(1));
  }
  return copies.lookupOrDefault(form);
}

/// Adds to `op`, for each of its forms, the least precise copy that passes.
static void propose(CandidatesOp op, ResultValidator &validator) {
  llvm::SetVector<Value> forms(llvm::from_range, op.getRelaxed());
  forms.insert(op.getStrict());
  for (Value form : forms)
    for (Precision precision :
         {Precision::TF32, Precision::BF16x3, Precision::BF16x6}) {
      Value copy = narrow(form, precision);
      if (copy == form)
        break;
      auto passes = [&](ResultValidator::Effort effort) {
        std::optional<Findings> findings =
            llvm::expectedToOptional(validator.validate(copy, effort));
        return findings && findings->isValid;
      };
      if (passes(ResultValidator::Effort::Screen) &&
          passes(ResultValidator::Effort::Search)) {
        op.getRelaxedMutable().append(copy);
        DerivationAction(op, form).announce();
        break;
      }
    }
}

namespace {
struct NarrowProductsPass
    : PricingPass<superopt::impl::NarrowProductsPassBase<NarrowProductsPass>> {
  using PricingPass::PricingPass;

  LogicalResult runOnFunction(FunctionOpInterface function) override {
    markAnalysesPreserved<ValidationCache>();
    SmallVector<CandidatesOp> ops = getCandidates(function);
    llvm::erase_if(ops, [](CandidatesOp op) {
      return !getBudget(op) ||
             llvm::none_of(getRelaxableOps(op.getSource()), isHeavyProduct);
    });
    if (ops.empty() || target.getComputeCapability() < 80)
      return unchanged();
    Validation &validation = getAnalysis<ValidationCache>().get(function);
    if (failed(validation.prepare({target, /*hostScalars=*/true})))
      return failure();
    for (CandidatesOp op : ops) {
      llvm::Expected<ResultValidator &> validator = validation.get(op);
      if (validator)
        propose(op, *validator);
      else
        llvm::consumeError(validator.takeError()); // Selection reports it.
    }
    rvsdg::eraseDeadValues(function.getFunctionBody());
    return success();
  }
};
} // namespace

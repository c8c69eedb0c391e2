//===- RVSDG.cpp - The rvsdg dialect --------------------------------------===//

#include "superopt/Dialect/RVSDG/IR/RVSDG.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::superopt::rvsdg;

static ParseResult parseBareMap(OpAsmParser &parser, AffineMapAttr &attr) {
  AffineMap map;
  if (parser.parseAffineMap(map))
    return failure();
  attr = AffineMapAttr::get(map);
  return success();
}

static void printBareMap(OpAsmPrinter &printer, Operation *,
                         AffineMapAttr attr) {
  printer << attr.getValue();
}

#include "superopt/Dialect/RVSDG/IR/RVSDGDialect.cpp.inc"

#define GET_TYPEDEF_CLASSES
#include "superopt/Dialect/RVSDG/IR/RVSDGTypes.cpp.inc"

#define GET_OP_CLASSES
#include "superopt/Dialect/RVSDG/IR/RVSDGOps.cpp.inc"

void RVSDGDialect::initialize() {
  addTypes<StateType>();
  addOperations<
#define GET_OP_LIST
#include "superopt/Dialect/RVSDG/IR/RVSDGOps.cpp.inc"
      >();
}

//===----------------------------------------------------------------------===//
// Regions
//===----------------------------------------------------------------------===//

static SmallVector<Type> prepend(Type first, TypeRange rest) {
  SmallVector<Type> types{first};
  llvm::append_range(types, rest);
  return types;
}

static LogicalResult verifyYield(Operation *op, Block &block, TypeRange types) {
  auto yield = block.empty() ? nullptr : dyn_cast<YieldOp>(block.back());
  if (!yield)
    return op->emitOpError("regions must end in 'rvsdg.yield'");
  if (yield.getValues().getTypes() != types)
    return yield.emitOpError("must yield (") << types << ")";
  return success();
}

/// Checks that one chain leads from the block's state to its terminator.
static LogicalResult verifyStateChain(Operation *op, Block &block) {
  Value state = block.getArgument(0);
  while (true) {
    if (!state.hasOneUse() || state.user_begin()->getBlock() != &block)
      return emitError(state.getLoc())
             << "a state must be used exactly once, in its own block";
    Operation *user = *state.user_begin();
    if (isa<YieldOp>(user))
      return success();
    if (!isa<GammaOp, ThetaOp, ForOp, EffectOp, ReadOp, WriteOp>(user))
      return user->emitOpError("cannot take a state");
    state = user->getResult(0);
  }
}

/// Checks a region that takes and yields a state, and then the given types.
static LogicalResult verifyRegion(Operation *op, Region &region,
                                  TypeRange taken, TypeRange yielded) {
  Type state = StateType::get(op->getContext());
  SmallVector<Type> arguments = prepend(state, taken);
  if (region.getArgumentTypes() != TypeRange(arguments))
    return op->emitOpError("region #")
           << region.getRegionNumber() << " must take (" << arguments << ")";
  if (failed(verifyYield(op, region.front(), prepend(state, yielded))))
    return failure();
  return verifyStateChain(op, region.front());
}

LogicalResult LambdaOp::verifyRegions() {
  if (!getOriginal().empty() && getOriginal().getNumArguments() != 0)
    return emitOpError("original region takes no arguments");
  for (Block &block : getOriginal())
    if (isa<YieldOp>(block.back()) &&
        failed(verifyYield(*this, block, getResultTypes())))
      return failure();
  return verifyRegion(*this, getBody(), {}, getResultTypes());
}

void LambdaOp::markImproved() {
  for (LambdaOp lambda = *this; lambda;
       lambda = lambda->getParentOfType<LambdaOp>()) {
    lambda.setSettled(false);
    lambda.getOriginal().dropAllReferences();
    lambda.getOriginal().getBlocks().clear();
  }
}

LogicalResult GammaOp::verifyRegions() {
  if (getCases().has_value() != getPredicate().getType().isIndex())
    return emitOpError("needs cases exactly when its predicate is an index");
  size_t numArms = getCases() ? getCases()->size() + 1 : 2;
  if (getArms().size() != numArms)
    return emitOpError("must have ") << numArms << " arms";
  for (Region &arm : getArms())
    if (failed(verifyRegion(*this, arm, {}, getOutputs().getTypes())))
      return failure();
  return success();
}

LogicalResult ThetaOp::verifyRegions() {
  TypeRange carried(getInits()), passed(getOutputs());
  Type condition = IntegerType::get(getContext(), 1);
  if (failed(
          verifyRegion(*this, getTest(), carried, prepend(condition, passed))))
    return failure();
  return verifyRegion(*this, getBody(), passed, carried);
}

LogicalResult ForOp::verifyRegions() {
  TypeRange carried(getInits());
  if (carried != TypeRange(getOutputs()))
    return emitOpError("results must have the types of the carried values");
  if (getAffine() && (!getStep().getType().isIndex() || getUnsignedCmp()))
    return emitOpError("must count in signed indices to be affine");
  return verifyRegion(*this, getBody(), prepend(getStep().getType(), carried),
                      carried);
}

std::optional<uint64_t> ForOp::getTripCount() {
  APInt lower, upper, step;
  if (!matchPattern(getLowerBound(), m_ConstantInt(&lower)) ||
      !matchPattern(getUpperBound(), m_ConstantInt(&upper)) ||
      !matchPattern(getStep(), m_ConstantInt(&step)) ||
      !step.isStrictlyPositive())
    return std::nullopt;
  bool isUnsigned = getUnsignedCmp();
  if (isUnsigned ? upper.ule(lower) : upper.sle(lower))
    return 0;
  // A counter that wraps around before it reaches the bound goes on.
  APInt trips = (upper - lower - 1).udiv(step), last = lower + trips * step;
  bool wraps;
  (void)(isUnsigned ? last.uadd_ov(step, wraps) : last.sadd_ov(step, wraps));
  return wraps ? std::nullopt : (trips + 1).tryZExtValue();
}

LogicalResult EffectOp::verifyRegions() {
  Block &block = getBody().front();
  if (block.getNumArguments() != 0 || !llvm::hasNItems(block, 2))
    return emitOpError("must hold one op and take no arguments");
  if (failed(verifyYield(*this, block, getOutputs().getTypes())))
    return failure();
  if (!llvm::equal(block.back().getOperands(), getPayload()->getResults()))
    return emitOpError("must yield the results of the op it holds");
  return success();
}

//===----------------------------------------------------------------------===//
// Tensors
//===----------------------------------------------------------------------===//

bool ViewOp::isValidMap(AffineMap map) {
  if (map.getNumSymbols() != 0)
    return false;
  llvm::SmallDenseSet<AffineExpr> seen;
  return llvm::all_of(map.getResults(), [&](AffineExpr expr) {
    return isa<AffineDimExpr>(expr) ? seen.insert(expr).second : expr == 0;
  });
}

LogicalResult ViewOp::verify() {
  RankedTensorType type = getType();
  auto source = dyn_cast<RankedTensorType>(getSource().getType());
  if ((source ? source.getElementType() : getSource().getType()) !=
      type.getElementType())
    return emitOpError("cannot change the element type");
  if (getMap().getNumDims() != type.getRank() ||
      getMap().getNumResults() != (source ? source.getRank() : 0))
    return emitOpError("map must lead from the result's rank to the source's");
  if (!isValidMap(getMap()))
    return emitOpError("map must hold only distinct dimensions and zeros");
  if (getSizes().size() != type.getNumDynamicDims())
    return emitOpError("needs one size for each dynamic dimension");
  return success();
}

static LogicalResult verifyContents(Operation *op, Value tensor, Value buffer) {
  if (tensor.getType() != memref::getTensorTypeFromMemRefType(buffer.getType()))
    return op->emitOpError("tensor must have its buffer's shape and elements");
  return success();
}

LogicalResult ReadOp::verify() {
  return verifyContents(*this, getValue(), getBuffer());
}

LogicalResult WriteOp::verify() {
  if (getNumOperands() % 2 == 0 || getValues().empty())
    return emitOpError("needs one buffer for each of one or more tensors");
  for (auto [value, buffer] : llvm::zip_equal(getValues(), getBuffers()))
    if (failed(verifyContents(*this, value, buffer)))
      return failure();
  if (failed(verifyCompatibleShapes(getValues().getTypes())))
    return emitOpError("tensors must have one shape");
  return success();
}

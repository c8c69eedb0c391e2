//===- RVSDG.cpp - The rvsdg dialect --------------------------------------===//

#include "superopt/Dialect/RVSDG/IR/RVSDG.h"
#include "superopt/Support/BytecodeVersion.h"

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
  addInterfaces<BytecodeVersion<1>>();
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
static LogicalResult verifyStateChain(Block &block) {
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
  return verifyStateChain(region.front());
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

static LogicalResult verifyInit(Operation *op, Value init) {
  Type type = op->getResult(0).getType();
  if (init.getType() != type && init.getType() != getElementTypeOrSelf(type))
    return op->emitOpError("must start from its result's type or element type");
  return success();
}

/// Checks that the tensors, indexed by the maps, agree on each loop's size.
static LogicalResult verifyLoopSizes(Operation *op, TypeRange tensors,
                                     ArrayRef<AffineMap> maps) {
  SmallVector<int64_t> sizes(maps[0].getNumDims(), ShapedType::kDynamic);
  for (auto [type, map] : llvm::zip_equal(tensors, maps)) {
    ArrayRef<int64_t> shape = cast<ShapedType>(type).getShape();
    if (shape.size() != map.getNumResults())
      return op->emitOpError("needs a tensor of rank ")
             << map.getNumResults() << ", not " << type;
    for (auto [dim, size] : llvm::enumerate(shape)) {
      int64_t &known = sizes[map.getDimPosition(dim)];
      if (ShapedType::isDynamic(known))
        known = size;
      else if (ShapedType::isStatic(size) && size != known)
        return op->emitOpError("has a loop of size both ")
               << known << " and " << size;
    }
  }
  return success();
}

bool ReduceOp::isCombiner(StringRef name, Type type) {
  if (!name.consume_front("arith."))
    return false;
  if (isa<FloatType>(type))
    return llvm::is_contained<StringRef>(
        {"addf", "mulf", "maximumf", "minimumf", "maxnumf", "minnumf"}, name);
  return type.isSignlessIntOrIndex() &&
         llvm::is_contained<StringRef>({"addi", "muli", "maxsi", "minsi",
                                        "maxui", "minui", "andi", "ori",
                                        "xori"},
                                       name);
}

AffineMap ReduceOp::getResultMap() {
  return AffineMap::getMultiDimIdentityMap(getSource().getType().getRank(),
                                           getContext())
      .dropResults(getDimensions());
}

LogicalResult ReduceOp::verify() {
  RankedTensorType source = getSource().getType();
  if (source.getElementType() != getType().getElementType())
    return emitOpError("cannot change the element type");
  if (!isCombiner(getCombiner(), source.getElementType()))
    return emitOpError("cannot combine elements of type ")
           << source.getElementType() << " by " << getCombinerAttr();
  ArrayRef<int64_t> dims = getDimensions();
  if (dims.empty() || dims.front() < 0 || dims.back() >= source.getRank() ||
      llvm::adjacent_find(dims, std::greater_equal<>()) != dims.end())
    return emitOpError("needs one or more dimensions of its source, in order");
  AffineMap identity =
      AffineMap::getMultiDimIdentityMap(source.getRank(), getContext());
  if (failed(verifyLoopSizes(*this, ArrayRef<Type>{source, getType()},
                             {identity, getResultMap()})))
    return failure();
  return verifyInit(*this, getInit());
}

bool ContractOp::areValidMaps(AffineMap lhs, AffineMap rhs, unsigned rank) {
  unsigned numLoops = lhs.getNumDims();
  if (numLoops <= rank || rhs.getNumDims() != numLoops ||
      !lhs.isProjectedPermutation() || !rhs.isProjectedPermutation())
    return false;
  unsigned next = rank;
  for (unsigned dim : llvm::seq(lhs.getNumResults()))
    if (unsigned loop = lhs.getDimPosition(dim); loop >= rank && loop != next++)
      return false;
  return next == numLoops &&
         llvm::all_of(llvm::seq(numLoops), [&](unsigned loop) {
           return rhs.isFunctionOfDim(loop) ||
                  (loop < rank && lhs.isFunctionOfDim(loop));
         });
}

bool ContractOp::canExtend(Type from, Type to) {
  bool areAlike = isa<FloatType>(to)
                      ? isa<FloatType>(from)
                      : from.isSignlessInteger() && to.isSignlessInteger();
  return areAlike && (from == to || from.getIntOrFloatBitWidth() <
                                        to.getIntOrFloatBitWidth());
}

AffineMap ContractOp::getResultMap() {
  AffineMap loops =
      AffineMap::getMultiDimIdentityMap(getLhsMap().getNumDims(), getContext());
  return loops.getSliceMap(0, getType().getRank());
}

LogicalResult ContractOp::verify() {
  if (!areValidMaps(getLhsMap(), getRhsMap(), getType().getRank()))
    return emitOpError("maps must cover the result's dimensions, and then "
                       "share the summed loops, which the first has in order");
  for (Value operand : {getLhs(), getRhs()})
    if (!canExtend(getElementTypeOrSelf(operand), getType().getElementType()))
      return emitOpError("cannot extend ") << getElementTypeOrSelf(operand)
                                           << " to its result's element type";
  if (failed(verifyLoopSizes(
          *this,
          ArrayRef<Type>{getLhs().getType(), getRhs().getType(), getType()},
          {getLhsMap(), getRhsMap(), getResultMap()})))
    return failure();
  return verifyInit(*this, getInit());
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

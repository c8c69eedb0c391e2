//===- Buffers.cpp - Questions about memrefs ------------------------------===//

#include "Buffers.h"
#include "Maps.h"
#include "superopt/Dialect/Superopt/IR/DeviceOps.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace mlir::superopt;

Value superopt::getRoot(Value memref) {
  while (auto view = memref.getDefiningOp<ViewLikeOpInterface>())
    memref = view.getViewSource();
  return memref;
}

static bool isAllocation(Value root) {
  return isa_and_nonnull<memref::AllocOp, memref::AllocaOp, DeviceConstantOp>(
      root.getDefiningOp());
}

/// Whether `root` cannot be another name for a local allocation.
static bool hasKnownOrigin(Value root) {
  if (auto argument = dyn_cast<BlockArgument>(root))
    return argument.getOwner()->isEntryBlock() &&
           isa<FunctionOpInterface>(argument.getOwner()->getParentOp());
  return isAllocation(root) || root.getDefiningOp<memref::GetGlobalOp>();
}

bool superopt::isDistinct(Value root) {
  auto argument = dyn_cast<BlockArgument>(root);
  if (!argument)
    return isAllocation(root);
  return hasKnownOrigin(root) &&
         cast<FunctionOpInterface>(argument.getOwner()->getParentOp())
             .getArgAttr(argument.getArgNumber(), resultAttrName);
}

bool superopt::mayAlias(Value lhs, Value rhs) {
  lhs = getRoot(lhs);
  rhs = getRoot(rhs);
  return lhs == rhs || !hasKnownOrigin(lhs) || !hasKnownOrigin(rhs) ||
         (!isDistinct(lhs) && !isDistinct(rhs));
}

SmallVector<Value> superopt::getViews(Value memref) {
  SmallVector<Value> views = {memref};
  for (size_t next = 0; next < views.size(); ++next)
    for (Operation *user : views[next].getUsers())
      if (auto view = dyn_cast<ViewLikeOpInterface>(user);
          view && view.getViewSource() == views[next])
        views.push_back(view.getViewDest());
  return views;
}

static bool hasUser(Value memref, function_ref<bool(Operation *)> predicate) {
  return llvm::any_of(getViews(memref), [&](Value view) {
    return llvm::any_of(view.getUsers(), predicate);
  });
}

bool superopt::passesOperandsOn(Operation *op) {
  return op->hasTrait<OpTrait::IsTerminator>() ||
         isa<RegionBranchOpInterface, arith::SelectOp>(op);
}

bool superopt::isPassedOn(Value memref) {
  return hasUser(memref, passesOperandsOn);
}

bool superopt::storesMemRef(Operation *op) {
  return isa<memref::StoreOp, affine::AffineStoreOp>(op) &&
         isa<BaseMemRefType>(op->getOperand(0).getType());
}

bool superopt::escapes(Value memref) {
  return hasUser(memref, [](Operation *user) {
    bool mayRename =
        !isa<ViewLikeOpInterface>(user) &&
        llvm::any_of(user->getResultTypes(), llvm::IsaPred<BaseMemRefType>);
    return passesOperandsOn(user) || storesMemRef(user) || mayRename ||
           isa<CallOpInterface>(user);
  });
}

bool superopt::isInLinalg(Operation *op) {
  return isa<linalg::LinalgOp>(op) || op->getParentOfType<linalg::LinalgOp>();
}

bool superopt::isOnHost(Value memref) {
  Value root = getRoot(memref);
  if (!root.getDefiningOp<memref::AllocOp>())
    return isa_and_nonnull<memref::AllocaOp, memref::GetGlobalOp,
                           CallOpInterface>(root.getDefiningOp());
  return !isPassedOn(root) && !hasUser(root, isInLinalg);
}

Placement::Placement(ImplicitLocOpBuilder &builder, Value memref)
    : address(builder,
              memref::ExtractAlignedPointerAsIndexOp::create(builder, memref)),
      elementBytes(getStorageBytes(
          cast<MemRefType>(memref.getType()).getElementType())) {
  auto metadata = memref::ExtractStridedMetadataOp::create(builder, memref);
  auto get = [&](OpFoldResult value) {
    return Int(builder, getValueOrCreateConstantIndexOp(
                            builder, builder.getLoc(), value));
  };
  address = address + get(metadata.getConstifiedMixedOffset()) * elementBytes;
  sizes = llvm::map_to_vector(metadata.getConstifiedMixedSizes(), get);
  strides = llvm::map_to_vector(metadata.getConstifiedMixedStrides(), get);
}

/// The first address of a buffer and the one after its last.
static std::pair<Int, Int> getSpan(const Placement &buffer) {
  Int begin = buffer.address, end = begin + buffer.elementBytes;
  for (auto [size, stride] : llvm::zip(buffer.sizes, buffer.strides)) {
    Int reach = (size - 1) * stride * buffer.elementBytes;
    begin = begin + reach.min(0);
    end = end + reach.max(0);
  }
  return {begin, end};
}

Int superopt::createOverlapTest(const Placement &lhs, const Placement &rhs) {
  auto [lhsBegin, lhsEnd] = getSpan(lhs);
  auto [rhsBegin, rhsEnd] = getSpan(rhs);
  return lhsBegin.lt(rhsEnd) & rhsBegin.lt(lhsEnd);
}

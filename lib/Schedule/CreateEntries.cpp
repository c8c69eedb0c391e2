//===- CreateEntries.cpp - Entries and shapes functions -------------------===//

#include "Buffers.h"
#include "Maps.h"
#include "Sizes.h"
#include "superopt/Schedule/Passes.h"
#include "superopt/Schedule/Plan.h"

#include "mlir/IR/TypeUtilities.h"

namespace mlir::superopt {
#define GEN_PASS_DEF_SUPEROPTCREATEENTRIES
#include "superopt/Schedule/Passes.h.inc"
} // namespace mlir::superopt

using namespace mlir;
using namespace mlir::superopt;

static bool canCrossEntry(Type type) {
  if (auto memref = dyn_cast<MemRefType>(type))
    return memref.isStrided() && !memref.getMemorySpace() &&
           isElementType(memref.getElementType());
  if (auto tensor = dyn_cast<RankedTensorType>(type))
    return isElementType(tensor.getElementType());
  return isElementType(type);
}

static LogicalResult checkSignature(func::FuncOp function) {
  for (Type type : llvm::concat<const Type>(function.getArgumentTypes(),
                                            function.getResultTypes()))
    if (!canCrossEntry(type))
      return emitError(function.getLoc())
             << "an entry cannot take or return " << type
             << ": only signless integers, f16 to f64, and ranked tensors and "
                "strided memrefs of them in the default memory space";
  for (StringRef role : {"entry", "shapes", "workspace"}) {
    std::string name = getCompiledName(role, function.getName());
    if (Operation *other =
            SymbolTable::lookupSymbolIn(function->getParentOp(), name))
      return emitError(other->getLoc())
             << "the name '" << name << "' is needed for a compiled function";
  }
  for (Value argument : function.getArguments())
    for (Value view : getViews(argument))
      for (Operation *user : view.getUsers())
        if (isa<memref::DeallocOp>(user))
          return emitError(
              user->getLoc(),
              "an entry cannot free an argument, which its caller owns");
  return success();
}

/// A wrapper returns row-major buffers.
static bool canWrap(func::FuncOp function) {
  return llvm::all_of(function.getResultTypes(), [](Type type) {
    auto memref = dyn_cast<MemRefType>(type);
    return !memref || memref.getLayout().isIdentity();
  });
}

static bool hasDynamicOffset(Type type) {
  auto memref = dyn_cast<MemRefType>(type);
  return memref && ShapedType::isDynamic(memref.getStridesAndOffset().second);
}

/// Whether some code may use a memref's base or offset apart from their sum.
static bool mayObserveOffsets(ModuleOp module) {
  auto visit = [](Operation *op) {
    auto function = dyn_cast<func::FuncOp>(op);
    bool observes =
        function
            ? function.isExternal()
            : isa<memref::ExtractAlignedPointerAsIndexOp,
                  memref::ExtractStridedMetadataOp, memref::ReinterpretCastOp,
                  UnrealizedConversionCastOp>(op);
    // The ranked type may have a static offset.
    if (auto cast = dyn_cast<memref::CastOp>(op))
      observes = isa<UnrankedMemRefType>(cast.getSource().getType());
    return observes ? WalkResult::interrupt() : WalkResult::advance();
  };
  return module.walk(visit).wasInterrupted();
}

namespace {
class EntryBuilder {
public:
  explicit EntryBuilder(func::FuncOp entry)
      : entry(entry), builder(entry.getLoc(), entry.getContext()),
        resultTypes(entry.getResultTypes()) {
    for (Block &block : entry.getBody())
      if (auto op = dyn_cast<func::ReturnOp>(block.getTerminator()))
        returns.push_back(op);
  }

  LogicalResult run() {
    FailureOr<SmallVector<Value>> sizes = getResultSizes();
    if (failed(sizes))
      return failure();
    auto checks = llvm::filter_to_vector(
        entry.front().getOps<RequireOp>(), [&](RequireOp op) {
          return succeeded(getSizeSlice(op.getCondition(), entry));
        });

    IRMapping mapping;
    func::FuncOp shapes =
        createCompanion(entry, "shapes", sizes->size(), mapping);
    shapes->setAttr(shapesAttrName, builder.getUnitAttr());
    builder.setInsertionPointToStart(&shapes.front());
    func::ReturnOp::create(builder,
                           cloneChecksAndSizes(checks, *sizes, mapping));

    mapping.clear();
    builder.setInsertionPointToStart(&entry.front());
    SmallVector<Value> early = cloneChecksAndSizes(checks, *sizes, mapping);
    for (RequireOp op : checks)
      op.erase();
    passResultsAsArguments(early);
    foldSizes(entry);
    return success();
  }

private:
  /// The sizes of all results, one after another.
  FailureOr<SmallVector<Value>> getResultSizes() {
    if (returns.empty())
      return emitError(entry.getLoc(), "an entry must be able to return");
    // A use keeps the sizes alive, and follows them through folding.
    builder.setInsertionPoint(returns.front());
    SmallVector<Value> sizes;
    for (Value result : returns.front().getOperands())
      if (auto type = dyn_cast<ShapedType>(result.getType()))
        for (int64_t dim : llvm::seq(type.getRank()))
          sizes.push_back(createSize(builder, result, dim));
    returns.front()->insertOperands(resultTypes.size(), sizes);
    foldSizes(entry);
    sizes = returns.front().getOperands().drop_front(resultTypes.size());
    returns.front()->eraseOperands(resultTypes.size(), sizes.size());
    for (Value size : sizes)
      if (failed(getSizeSlice(size, entry)))
        return emitError(returns.front().getLoc(),
                         "the size of a result must follow from the scalar "
                         "arguments and the sizes of the others");
    return sizes;
  }

  SmallVector<Value> cloneChecksAndSizes(ArrayRef<RequireOp> checks,
                                         ArrayRef<Value> sizes,
                                         IRMapping &mapping) {
    for (RequireOp op : checks) {
      cloneSizeSlice(builder, op.getCondition(), entry, mapping);
      builder.clone(*op, mapping);
    }
    return llvm::map_to_vector(sizes, [&](Value size) -> Value {
      return cloneSizeSlice(builder, size, entry, mapping);
    });
  }

  /// The allocation that the caller's buffer for a result can replace.
  memref::AllocOp getReturnedAllocation(unsigned position) {
    Value result = returns.front().getOperand(position);
    auto alloc = result.getDefiningOp<memref::AllocOp>();
    if (returns.size() != 1 || !alloc || alloc->getBlock() != &entry.front())
      return {};
    return alloc;
  }

  void passResultsAsArguments(ArrayRef<Value> sizes) {
    llvm::BitVector isShaped(resultTypes.size());
    for (auto [position, resultType] : llvm::enumerate(resultTypes)) {
      auto type = dyn_cast<ShapedType>(resultType);
      if (!type)
        continue;
      isShaped.set(position);
      memref::AllocOp alloc = getReturnedAllocation(position);
      auto anyLayout = StridedLayoutAttr::get(
          type.getContext(), ShapedType::kDynamic,
          SmallVector<int64_t>(type.getRank(), ShapedType::kDynamic));
      (void)entry.insertArgument(
          entry.getNumArguments(),
          alloc ? alloc.getType()
                : MemRefType::get(type.getShape(), type.getElementType(),
                                  anyLayout),
          builder.getDictionaryAttr(builder.getNamedAttr(
              resultAttrName, builder.getI64IntegerAttr(position))),
          entry.getLoc());
      Value buffer = entry.getArguments().back();
      for (int64_t dim : llvm::seq(type.getRank()))
        require(builder,
                Int(builder, sizes[dim]).eq(createSize(builder, buffer, dim)));
      sizes = sizes.drop_front(type.getRank());
      if (alloc) {
        alloc.replaceAllUsesWith(buffer);
        continue;
      }
      for (func::ReturnOp op : returns)
        copyResult(op, op.getOperand(position), buffer);
    }
    for (func::ReturnOp op : returns)
      op->eraseOperands(isShaped);
    (void)entry.eraseResults(isShaped);
  }

  static void copyResult(func::ReturnOp op, Value result, Value buffer) {
    ImplicitLocOpBuilder builder(op.getLoc(), op);
    requireSameSizes(builder, result, buffer);
    if (isa<MemRefType>(result.getType()))
      memref::CopyOp::create(builder, result, buffer);
    else
      bufferization::MaterializeInDestinationOp::create(
          builder, Type(), result, buffer, /*restrict=*/true,
          /*writable=*/true);
  }

  func::FuncOp entry;
  ImplicitLocOpBuilder builder;
  SmallVector<Type> resultTypes;
  SmallVector<func::ReturnOp> returns;
};

struct CreateEntries
    : superopt::impl::SuperoptCreateEntriesBase<CreateEntries> {
  using Base::Base;

  void runOnOperation() override {
    bool observesOffsets = mayObserveOffsets(getOperation());
    for (auto function :
         llvm::to_vector(getOperation().getOps<func::FuncOp>())) {
      if (!function.isPublic() || function.isExternal())
        continue;
      if (failed(checkSignature(function)))
        return signalPassFailure();
      // The original stays for the calls that were not inlined.
      OpBuilder builder(function);
      auto entry = cast<func::FuncOp>(builder.clone(*function));
      function.setPrivate();
      entry.setName(getCompiledName("entry", function.getName()));
      entry->setDiscardableAttrs(
          builder.getNamedAttr(entryAttrName, builder.getUnitAttr()));
      for (StringRef name : {planAttrName, relaxedAttrName})
        if (Attribute kept = function->getAttr(name))
          entry->setAttr(name, kept);
      if (wrappers && canWrap(function)) {
        entry->setAttr(wrapperAttrName, function.getNameAttr());
        if (observesOffsets &&
            llvm::any_of(function.getArgumentTypes(), hasDynamicOffset))
          entry->setAttr(offsetsAttrName, builder.getUnitAttr());
      }
      entry.removeArgAttrsAttr();
      entry.removeResAttrsAttr();
      if (failed(EntryBuilder(entry).run()))
        return signalPassFailure();
    }
  }
};
} // namespace

//===- Twins.cpp - An elementwise function, at another length or width ----===//

#include "Twins.h"
#include "superopt/Support/Payload.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/AttrTypeSubElements.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::superopt;

static bool isArray(Type type) { return isa<TensorType, BaseMemRefType>(type); }

/// Whether `op`, leaving its regions aside, treats all elements alike.
static bool treatsAlike(Operation *op) {
  if (isa<linalg::IndexOp>(op))
    return false;
  if (llvm::none_of(op->getOperandTypes(), isArray) &&
      llvm::none_of(op->getResultTypes(), isArray))
    return true;
  if (auto map = dyn_cast<linalg::LinalgOp>(op))
    return map.getNumReductionLoops() == 0 &&
           llvm::all_of(map.getIndexingMapsArray(), [](AffineMap each) {
             return each.isIdentity() || each.getNumResults() == 0;
           });
  if (isa<tensor::DimOp, memref::DimOp>(op))
    return llvm::all_of(
        op->getUsers(),
        llvm::IsaPred<tensor::EmptyOp, memref::AllocOp, tensor::SplatOp>);
  SplatElementsAttr splat;
  return op->hasTrait<OpTrait::Elementwise>() ||
         matchPattern(op, m_Constant(&splat)) ||
         isa<func::CallOp, func::ReturnOp, memref::AllocOp, memref::CopyOp,
             memref::DeallocOp, tensor::EmptyOp, tensor::SplatOp>(op);
}

/// Calls `visit` on `entry` and the functions that it may call.
static void forEachReached(ModuleOp module, StringRef entry,
                           function_ref<void(Operation *)> visit) {
  SetVector<Operation *> reached;
  reached.insert(module.lookupSymbol(entry));
  for (size_t next = 0; next < reached.size(); ++next) {
    reached[next]->walk([&](func::CallOp call) {
      reached.insert(module.lookupSymbol(call.getCallee()));
    });
    visit(reached[next]);
  }
}

bool superopt::isElementwise(ModuleOp module, StringRef entry) {
  bool result = true;
  forEachReached(module, entry, [&](Operation *function) {
    function->walk([&](Operation *op) { result &= treatsAlike(op); });
  });
  return result;
}

namespace {
enum class Access { None, Read, Overwrite };
} // namespace

/// What the elementwise `function` first does with the elements of an argument.
static Access getFirstAccess(func::FuncOp function, unsigned position,
                             unsigned depth = 0) {
  constexpr unsigned maxDepth = 64;
  if (!function.getBody().hasOneBlock() || depth > maxDepth)
    return Access::Read;
  auto getAccess = [&](OpOperand &use) {
    Operation *op = use.getOwner();
    if (isa<memref::DimOp>(op))
      return Access::None;
    if (auto call = dyn_cast<func::CallOp>(op))
      return getFirstAccess(cast<func::FuncOp>(call.resolveCallable()),
                            use.getOperandNumber(), depth + 1);
    if (auto copy = dyn_cast<memref::CopyOp>(op))
      return use == copy.getTargetMutable() ? Access::Overwrite : Access::Read;
    auto map = dyn_cast<linalg::LinalgOp>(op);
    if (!map || isReadByBody(map, use))
      return Access::Read;
    return map.isDpsInit(&use) ? Access::Overwrite : Access::None;
  };
  Access first = Access::None;
  function.walk([&](Operation *op) {
    bool overwrites = false;
    for (OpOperand &use : op->getOpOperands()) {
      if (first != Access::None || use.get() != function.getArgument(position))
        continue;
      Access access = getAccess(use);
      if (access == Access::Read)
        first = access;
      overwrites |= access == Access::Overwrite;
    }
    // In a branch or a loop, it might not run.
    if (first == Access::None && overwrites && op->getParentOp() == function)
      first = Access::Overwrite;
  });
  return first;
}

bool superopt::readsInitialElements(ModuleOp module, StringRef entry,
                                    unsigned position) {
  return getFirstAccess(module.lookupSymbol<func::FuncOp>(entry), position) ==
         Access::Read;
}

/// Makes the scalar `function` the body of a map that takes its name.
static void wrapInMap(func::FuncOp function, int64_t length) {
  ImplicitLocOpBuilder builder(function.getLoc(), function);
  auto getArray = [&](TypeRange scalar) {
    return RankedTensorType::get(length, scalar.front());
  };
  RankedTensorType from = getArray(function.getArgumentTypes());
  RankedTensorType to = getArray(function.getResultTypes());
  func::FuncOp scalar = function.clone();
  scalar.setPrivate();
  SymbolTable(function->getParentOp()).insert(scalar);
  function.eraseBody();
  function.setType(builder.getFunctionType(from, to));
  builder.setInsertionPointToStart(function.addEntryBlock());
  Value empty = tensor::EmptyOp::create(builder, to, ValueRange());
  auto map = linalg::MapOp::create(
      builder, function.getArguments(), empty,
      [&](OpBuilder &inner, Location loc, ValueRange elements) {
        auto call = func::CallOp::create(inner, loc, scalar, elements.front());
        linalg::YieldOp::create(inner, loc, call.getResults());
      });
  func::ReturnOp::create(builder, map.getResults());
}

llvm::Expected<std::string> superopt::printTwin(ModuleOp module,
                                                StringRef entry, int64_t length,
                                                bool widen) {
  OwningOpRef<ModuleOp> twin = module.clone();
  auto function = twin->lookupSymbol<func::FuncOp>(entry);
  if (!isArray(function.getArgumentTypes().front()))
    wrapInMap(function, length);

  Type wide = Float64Type::get(module.getContext());
  auto convert = [&](Type type) {
    return widen && isa<FloatType>(type) ? wide : type;
  };
  auto resize = [&](ShapedType type) {
    SmallVector<int64_t> shape(type.getShape());
    if (isArray(type))
      for (int64_t &size : shape)
        if (ShapedType::isStatic(size))
          size = &size == &shape.back() ? length : 1;
    return type.cloneWith(shape, convert(type.getElementType()));
  };
  AttrTypeReplacer replacer;
  replacer.addReplacement([&](FloatType type) { return convert(type); });
  replacer.addReplacement([&](ShapedType type) { return resize(type); });
  replacer.addReplacement([&](FloatAttr number) {
    Type type = convert(number.getType());
    return type == number.getType()
               ? number
               : FloatAttr::get(type, number.getValueAsDouble());
  });
  replacer.addReplacement([&](SplatElementsAttr splat) {
    return DenseElementsAttr::get(
        resize(splat.getType()),
        replacer.replace(splat.getSplatValue<Attribute>()));
  });
  SetVector<Operation *> reached;
  forEachReached(*twin, entry, [&](Operation *each) { reached.insert(each); });
  for (auto other : llvm::make_early_inc_range(twin->getOps<func::FuncOp>()))
    if (!reached.contains(other))
      other.erase();
  replacer.recursivelyReplaceElementsIn(*twin, /*replaceAttrs=*/true,
                                        /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);

  bool seesBits = false;
  if (widen)
    twin->walk([&](Operation *op) {
      seesBits |= isa<arith::BitcastOp>(op);
      if (!isa<arith::ExtFOp, arith::TruncFOp>(op))
        return;
      op->replaceAllUsesWith(op->getOperands());
      op->erase();
    });
  if (seesBits)
    return llvm::createStringError("a function with a bitcast has no f64 twin");
  std::string text;
  llvm::raw_string_ostream os(text);
  twin->print(os);
  return text;
}

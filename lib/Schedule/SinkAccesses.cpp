//===- SinkAccesses.cpp - Single elements of GPU memory -------------------===//

#include "Buffers.h"
#include "Maps.h"
#include "Sizes.h"
#include "superopt/Schedule/Passes.h"

#include "mlir/Transforms/RegionUtils.h"

namespace mlir::superopt {
#define GEN_PASS_DEF_SUPEROPTSINKACCESSES
#include "superopt/Schedule/Passes.h.inc"
} // namespace mlir::superopt

using namespace mlir;
using namespace mlir::superopt;

/// The map of no loops to the one element of `memref`.
static AffineMap getOnlyElement(Value memref) {
  return AffineMap::get(
      0, 0,
      SmallVector<AffineExpr>(cast<MemRefType>(memref.getType()).getRank(),
                              getAffineConstantExpr(0, memref.getContext())),
      memref.getContext());
}

static Value viewElement(ImplicitLocOpBuilder &builder, Value memref,
                         ValueRange indices) {
  auto type = cast<MemRefType>(memref.getType());
  if (type.hasStaticShape() && type.getNumElements() == 1)
    return memref;
  SmallVector<OpFoldResult> ones(indices.size(), builder.getIndexAttr(1));
  return memref::SubViewOp::create(builder, memref, getAsOpFoldResult(indices),
                                   ones, ones);
}

/// Sets the element of `output` to that of `source`, or to a scalar.
static void createMove(ImplicitLocOpBuilder &builder, Value source,
                       Value output) {
  SmallVector<Value> inputs;
  if (isa<MemRefType>(source.getType()))
    inputs.push_back(source);
  auto maps = llvm::map_to_vector(inputs, getOnlyElement);
  maps.push_back(getOnlyElement(output));
  linalg::GenericOp::create(
      builder, inputs, output, maps, ArrayRef<utils::IteratorType>(),
      [&](OpBuilder &nested, Location loc, ValueRange arguments) {
        linalg::YieldOp::create(nested, loc,
                                inputs.empty() ? source : arguments[0]);
      });
}

/// Adds to `scalars` what the host computes from `loaded`, and to `readers` the
/// ops that need it. Fails if the host itself does.
static bool findReaders(Value loaded, SetVector<Value> &scalars,
                        SetVector<linalg::GenericOp> &readers) {
  SetVector<Value> found;
  SmallVector<linalg::GenericOp> generics;
  found.insert(loaded);
  for (size_t next = 0; next < found.size(); ++next) {
    for (Operation *user : Value(found[next]).getUsers()) {
      auto generic = dyn_cast<linalg::GenericOp>(user);
      if (generic || (generic = user->getParentOfType<linalg::GenericOp>())) {
        generics.push_back(generic);
        continue;
      }
      if (!isMemoryEffectFree(user) || user->getNumRegions() > 0 ||
          user->getNumResults() == 0 ||
          !llvm::all_of(user->getResultTypes(), isElementType) ||
          !llvm::all_of(user->getOperandTypes(), isElementType))
        return false;
      found.insert_range(user->getResults());
    }
  }
  scalars.insert_range(found);
  readers.insert_range(generics);
  return true;
}

namespace {
class Sinker {
public:
  explicit Sinker(func::FuncOp entry) : entry(entry) {
    entry.walk([&](linalg::LinalgOp op) {
      launching.insert(op->getParentOfType<LoopLikeOpInterface>());
    });
  }

  void run() {
    entry.walk([&](memref::StoreOp store) {
      if (!canSink(store))
        return;
      ImplicitLocOpBuilder builder(store.getLoc(), store);
      createMove(builder, store.getValue(),
                 viewElement(builder, store.getMemRef(), store.getIndices()));
      store.erase();
    });
    SetVector<linalg::GenericOp> readers;
    entry.walk([&](memref::LoadOp load) {
      if (!canSink(load) || !findReaders(load, scalars, readers))
        return;
      // The element may be overwritten before a reader runs.
      ImplicitLocOpBuilder builder(load.getLoc(), load);
      Value copy =
          memref::AllocOp::create(builder, MemRefType::get({}, load.getType()));
      createMove(builder,
                 viewElement(builder, load.getMemRef(), load.getIndices()),
                 copy);
      copies[load] = copy;
    });
    for (linalg::GenericOp op : readers)
      sinkInto(op);
    eraseDeadOps(entry);
  }

private:
  /// A loop of scalar code would take a launch for each access.
  bool canSink(auto access) {
    auto loop = access->template getParentOfType<LoopLikeOpInterface>();
    MemRefType type = access.getMemRefType();
    return !isInLinalg(access) && !isOnHost(access.getMemRef()) &&
           isElementType(type.getElementType()) && type.isStrided() &&
           (!loop || launching.contains(loop));
  }

  void sinkInto(linalg::GenericOp op) {
    Block *body = op.getBody();
    SmallVector<AffineMap> maps = op.getIndexingMapsArray();
    for (unsigned position : llvm::reverse(llvm::seq(op.getInputs().size()))) {
      if (!scalars.contains(op.getInputs()[position]))
        continue;
      body->getArgument(position).replaceAllUsesWith(op.getInputs()[position]);
      body->eraseArgument(position);
      op.getInputsMutable().erase(position);
      maps.erase(maps.begin() + position);
    }
    SetVector<Value> captured;
    getUsedValuesDefinedAbove(op.getRegion(), captured);
    auto builder = OpBuilder::atBlockBegin(body);
    IRMapping mapping;
    auto sink = [&](auto &self, Value value) -> void {
      if (!scalars.contains(value) || mapping.contains(value))
        return;
      if (Value copy = copies.lookup(value)) {
        unsigned position = op.getInputs().size();
        op.getInputsMutable().append(copy);
        maps.insert(maps.begin() + position,
                    AffineMap::get(op.getNumLoops(), 0, op.getContext()));
        return mapping.map(
            value,
            body->insertArgument(position, value.getType(), value.getLoc()));
      }
      for (Value operand : value.getDefiningOp()->getOperands())
        self(self, operand);
      builder.clone(*value.getDefiningOp(), mapping);
    };
    for (Value value : captured) {
      sink(sink, value);
      if (Value local = mapping.lookupOrNull(value))
        replaceAllUsesInRegionWith(value, local, op.getRegion());
    }
    op.setIndexingMapsAttr(builder.getAffineMapArrayAttr(maps));
  }

  func::FuncOp entry;
  /// The loops whose trips launch kernels anyway.
  DenseSet<Operation *> launching;
  /// The values that only the GPU can know, and where the loaded ones are.
  SetVector<Value> scalars;
  DenseMap<Value, Value> copies;
};

struct SinkAccesses : superopt::impl::SuperoptSinkAccessesBase<SinkAccesses> {
  void runOnOperation() override {
    if (!getOperation()->hasAttr(entryAttrName))
      return markAllAnalysesPreserved();
    Sinker(getOperation()).run();
  }
};
} // namespace

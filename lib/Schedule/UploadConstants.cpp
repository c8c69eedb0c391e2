//===- UploadConstants.cpp - Dense constants in GPU memory ----------------===//

#include "Buffers.h"
#include "Maps.h"
#include "Sizes.h"
#include "superopt/Dialect/Superopt/IR/DeviceOps.h"
#include "superopt/Schedule/Passes.h"

namespace mlir::superopt {
#define GEN_PASS_DEF_SUPEROPTUPLOADCONSTANTS
#include "superopt/Schedule/Passes.h.inc"
} // namespace mlir::superopt

using namespace mlir;
using namespace mlir::superopt;

/// Gives `onDevice` to the users of `onHost` that need it, through twins of the
/// views between them. Whatever control flow hands on is in GPU memory.
static void redirect(Value onHost, Value onDevice) {
  for (OpOperand &use : llvm::make_early_inc_range(onHost.getUses())) {
    Operation *user = use.getOwner();
    auto view = dyn_cast<ViewLikeOpInterface>(user);
    if (isInLinalg(user) || passesOperandsOn(user)) {
      use.set(onDevice);
    } else if (view && view.getViewSource() == onHost) {
      IRMapping mapping;
      mapping.map(onHost, onDevice);
      OpBuilder(user).clone(*user, mapping);
      redirect(view.getViewDest(), mapping.lookup(view.getViewDest()));
    }
  }
}

namespace {
struct UploadConstants
    : superopt::impl::SuperoptUploadConstantsBase<UploadConstants> {
  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    for (auto entry : getOperation().getOps<func::FuncOp>()) {
      if (!entry->hasAttr(entryAttrName))
        continue;
      auto builder = OpBuilder::atBlockBegin(&entry.front());
      DenseMap<Operation *, Value> twins;
      entry.walk([&](memref::GetGlobalOp fetch) {
        auto global = symbols.lookup<memref::GlobalOp>(fetch.getName());
        if (!global.getConstantInitValue() ||
            !isElementType(global.getType().getElementType()) ||
            !global.getType().getLayout().isIdentity())
          return;
        Value &twin = twins[global];
        if (!twin)
          twin = DeviceConstantOp::create(builder, fetch.getLoc(),
                                          fetch.getType(), fetch.getName());
        redirect(fetch, twin);
      });
      eraseDeadOps(entry);
    }
  }
};
} // namespace

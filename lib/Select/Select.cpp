//===- Select.cpp ---------------------------------------------------===//

#include "superopt/Dialect/RVSDG/IR/RVSDG.h"
#include "superopt/Dialect/RVSDG/IR/Values.h"
#include "superopt/Dialect/Superopt/IR/Superopt.h"
#include "superopt/Select/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

namespace mlir::superopt {
#define GEN_PASS_DEF_SELECTPASS
#include "superopt/Select/Passes.h.inc"
} // namespace mlir::superopt

using namespace mlir;
using namespace mlir::superopt;

namespace {
struct SelectPass : superopt::impl::SelectPassBase<SelectPass> {
  using Base::Base;
  void runOnOperation() override {
    getOperation().walk([](CandidatesOp op) {
      op.replaceAllUsesWith(op.getStrict());
      op.erase();
    });
    rvsdg::eraseDeadValues(getOperation().getFunctionBody());
  }
};
} // namespace

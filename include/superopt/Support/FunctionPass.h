//===- FunctionPass.h - Passes that work on one function at a time --------===//

#ifndef SUPEROPT_SUPPORT_FUNCTIONPASS_H
#define SUPEROPT_SUPPORT_FUNCTIONPASS_H

#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Pass/Pass.h"

namespace mlir::superopt {

/// Runs on a function-like op, or on each one inside any other op. Unlike an
/// interface pass, it can be named on its own on a command line.
class FunctionPass : public OperationPass<> {
protected:
  using OperationPass::OperationPass;

  virtual LogicalResult runOnFunction(FunctionOpInterface function) = 0;

  /// For `runOnFunction` to return if it did nothing. The pass manager then
  /// skips the verifier, which takes longer than most passes.
  LogicalResult unchanged() {
    ++numUnchanged;
    return success();
  }

private:
  void runOnOperation() final {
    unsigned numFunctions = numUnchanged = 0;
    getOperation()->walk<WalkOrder::PreOrder>([&](FunctionOpInterface op) {
      ++numFunctions;
      if (failed(runOnFunction(op)))
        signalPassFailure();
      return WalkResult::skip();
    });
    if (numUnchanged == numFunctions)
      markAllAnalysesPreserved();
  }

  unsigned numUnchanged = 0;
};

} // namespace mlir::superopt

#endif // SUPEROPT_SUPPORT_FUNCTIONPASS_H

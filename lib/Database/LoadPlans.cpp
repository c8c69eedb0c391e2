//===- LoadPlans.cpp - From a tuning database to attributes ---------------===//

#include "superopt/Database/Database.h"
#include "superopt/Database/Passes.h"
#include "superopt/Support/TargetPass.h"

namespace mlir::superopt {
#define GEN_PASS_DEF_SUPEROPTLOADPLANS
#include "superopt/Database/Passes.h.inc"
} // namespace mlir::superopt

using namespace mlir;
using namespace mlir::superopt;

namespace {
struct LoadPlans
    : TargetPass<superopt::impl::SuperoptLoadPlansBase<LoadPlans>> {
  using TargetPass::TargetPass;

  LogicalResult initialize(MLIRContext *context) override {
    auto emitError = [&] { return mlir::emitError(UnknownLoc::get(context)); };
    FailureOr<Policy> parsed = Policy::parse(fp, rtol, atol, emitError);
    if (failed(parsed) || failed(TargetPass::initialize(context)))
      return failure();
    policy = *parsed;
    llvm::Expected<Database> database = Database::open(path, /*create=*/false);
    if (llvm::Error error = database ? database->getWinners().moveInto(winners)
                                     : database.takeError())
      return emitError() << toString(std::move(error));
    llvm::erase_if(winners, [&](const Winner &winner) {
      return winner.problem.target != target.getChip();
    });
    // A processor's name is followed by the number of its threads.
    auto isOwn = [&](const Winner &winner) {
      return StringRef(winner.problem.device).split(',').first == device;
    };
    llvm::append_range(winners, llvm::filter_to_vector<0>(winners, isOwn));
    return success();
  }

  void runOnOperation() override {
    Operation *root = getOperation();
    Operation *symbols =
        root->hasTrait<OpTrait::SymbolTable>() ? root : nullptr;
    root->walk<WalkOrder::PreOrder>([&](FunctionOpInterface function) {
      if (function.isPublic() && !function.isExternal() &&
          !function->hasAttr(planAttrName))
        load(function, getStructureKey(function, symbols));
      return WalkResult::skip();
    });
  }

  void load(FunctionOpInterface function, StringRef key) {
    FailureOr<Policy> own = policy.forFunction(function);
    if (failed(own))
      return signalPassFailure();
    std::string numerics = describeNumerics(*own, evidence);
    Plan plan;
    std::map<std::string, std::string> others;
    for (const Winner &winner : winners) {
      if (winner.problem.numerics != numerics)
        continue;
      if (winner.problem.function == key)
        plan = winner.plan;
      for (const auto &[kernel, schedule] : winner.plan.schedules)
        others[kernel] = schedule;
    }
    plan.schedules.merge(others);
    (formOnly ? Plan{plan.form} : plan).setOn(function);
  }

  Policy policy;
  /// A later one goes before an earlier one.
  std::vector<Winner> winners;
};
} // namespace

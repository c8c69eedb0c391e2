//===- ChooseSchedules.cpp - Completing the kernels' schedules ------------===//

#include "Sketches.h"
#include "superopt/Schedule/Passes.h"

namespace mlir::superopt {
#define GEN_PASS_DEF_SUPEROPTCHOOSESCHEDULES
#include "superopt/Schedule/Passes.h.inc"
} // namespace mlir::superopt

using namespace mlir;
using namespace mlir::superopt;

/// Parses `name` or `name{decision=value,...}`; null if `text` is neither.
static ScheduleAttr parseSketch(StringRef text, MLIRContext *context) {
  Builder builder(context);
  auto [name, list] = text.split('{');
  if (name.empty() || (name != text && !list.consume_back("}")))
    return {};
  SmallVector<StringRef> items;
  list.split(items, ',', /*MaxSplit=*/-1, /*KeepEmpty=*/false);
  NamedAttrList decisions;
  for (StringRef item : items) {
    auto [key, digits] = item.split('=');
    int64_t value = 0;
    if (key.trim().empty() || digits.trim().getAsInteger(10, value) ||
        value <= 0 ||
        decisions.set(key.trim(), builder.getI64IntegerAttr(value)))
      return {};
  }
  return ScheduleAttr::get(context, builder.getStringAttr(name.trim()),
                           decisions.getDictionary(context));
}

namespace {
struct ChooseSchedules
    : superopt::impl::SuperoptChooseSchedulesBase<ChooseSchedules> {
  using Base::Base;

  LogicalResult initialize(MLIRContext *context) override {
    if (sketch.empty() || (forced = parseSketch(sketch, context)))
      return success();
    return emitError(UnknownLoc::get(context))
           << "sketch must be NAME or NAME{DECISION=N,...} with positive N, "
              "not '"
           << StringRef(sketch) << "'";
  }

  void runOnOperation() override {
    func::FuncOp function = getOperation();
    FailureOr<Target> target =
        Target::get(targetName, [&] { return emitError(function.getLoc()); });
    if (failed(target) || function
                              .walk([&](KernelOp kernel) -> WalkResult {
                                return complete(kernel, *target);
                              })
                              .wasInterrupted())
      signalPassFailure();
  }

  /// Adds the decisions of `more` that the kernel has not made.
  static void fillIn(KernelOp kernel, ScheduleAttr more) {
    ScheduleAttr given = kernel.getScheduleAttr();
    if (!given)
      return kernel.setScheduleAttr(more);
    if (given.getSketch() != more.getSketch())
      return;
    NamedAttrList decisions(more.getDecisions());
    for (NamedAttribute decision : given.getDecisions())
      decisions.set(decision.getName(), decision.getValue());
    MLIRContext *context = kernel.getContext();
    kernel.setScheduleAttr(ScheduleAttr::get(context, given.getSketch(),
                                             decisions.getDictionary(context)));
  }

  LogicalResult complete(KernelOp kernel, const Target &target) {
    if (forced)
      fillIn(kernel, forced);
    const Sketch *found = findSketch(kernel, target);
    if (!found)
      return failure();
    Builder builder(kernel.getContext());
    NamedAttrList chosen;
    for (auto [decision, value] :
         llvm::zip_equal(found->getDecisions(), found->choose(kernel, target)))
      chosen.set(decision.name, builder.getI64IntegerAttr(value));
    fillIn(kernel, ScheduleAttr::get(builder.getContext(),
                                     builder.getStringAttr(found->getName()),
                                     builder.getDictionaryAttr(chosen)));
    return success();
  }

  ScheduleAttr forced;
};
} // namespace

//===- ExportForms.cpp - Pure values as a function of their own -----------===//

#include "superopt/Conversion/ExportForms.h"
#include "ExportTensors.h"

#include "superopt/Dialect/RVSDG/IR/Skeleton.h"
#include "superopt/Dialect/RVSDG/IR/Values.h"
#include "superopt/Dialect/RVSDG/IR/Work.h"
#include "superopt/Dialect/Superopt/IR/Superopt.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::rvsdg;

/// Copies the ops behind `form` that `isInside` admits. What they read becomes
/// an argument of `entry`.
static Value copyCone(OpBuilder &builder, Value form, Block *entry,
                      IRMapping &mapping,
                      function_ref<bool(Operation *)> isInside) {
  SmallVector<Value> stack{form};
  while (!stack.empty()) {
    Value value = stack.back();
    Operation *op = value.getDefiningOp();
    if (!mapping.contains(value) && (!op || !isInside(op)))
      mapping.map(value, entry->addArgument(value.getType(), value.getLoc()));
    if (mapping.contains(value)) {
      stack.pop_back();
      continue;
    }
    size_t depth = stack.size();
    for (Value operand : llvm::reverse(op->getOperands()))
      if (!mapping.contains(operand))
        stack.push_back(operand);
    if (stack.size() == depth)
      builder.clone(*op, mapping);
  }
  return mapping.lookup(form);
}

/// Makes arguments of the constant tensors, and of those that will be folded.
static void passInConstants(LambdaOp lambda, Block *entry) {
  FoldedSizes sizes;
  SmallVector<Value> constants;
  for (Operation &op : lambda.getBody().front())
    if (isa<arith::ConstantOp>(op)
            ? !isValueOp(&op)
            : sizes.add(&op) && Work::get(&op).kind != Work::Broadcast)
      constants.push_back(op.getResult(0));
  for (Value constant : constants)
    constant.replaceAllUsesWith(
        entry->addArgument(constant.getType(), constant.getLoc()));
  eraseDeadValues(lambda.getBody());
  entry->eraseArguments([](BlockArgument value) { return value.use_empty(); });
}

OwningOpRef<func::FuncOp>
superopt::exportForms(ValueRange forms,
                      function_ref<bool(Operation *)> follow) {
  Location loc = forms.front().getLoc();
  OpBuilder builder(loc.getContext());
  auto function =
      func::FuncOp::create(loc, "forms", builder.getFunctionType({}, {}));
  Block *entry = function.addEntryBlock();
  builder.setInsertionPointToEnd(entry);
  auto lambda = LambdaOp::create(builder, loc, TypeRange());
  lambda.setLinalg(true);
  Block *body = builder.createBlock(&lambda.getBody());

  IRMapping mapping;
  auto isInside = [&](Operation *op) {
    return isa<arith::ConstantOp>(op) ||
           (isValueOp(op) && !isa<CandidatesOp>(op) && follow(op));
  };
  auto yield = YieldOp::create(
      builder, loc, llvm::map_to_vector(forms, [&](Value form) {
        return copyCone(builder, form, entry, mapping, isInside);
      }));
  passInConstants(lambda, entry);
  exportValues(lambda);

  builder.setInsertionPointToEnd(entry);
  func::ReturnOp::create(builder, loc, yield.getValues());
  yield.erase();
  entry->getOperations().splice(entry->begin(), body->getOperations());
  lambda.erase();
  function.setType(
      builder.getFunctionType(entry->getArgumentTypes(), forms.getTypes()));
  return function;
}

//===- RuleHarnesses.cpp - Rule files -------------------------------------===//

#include "Harness.h"

#include "superopt/Pipelines/Pipelines.h"
#include "superopt/Rules/Rule.h"

#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace mlir::superopt;

/// Computes the guards and constants of `rule`, with `value` for each variable.
static void evaluate(const Rule &rule, TypedAttr value) {
  Constant constant(value);
  SmallVector<Binding> variables(rule.variables.size(), Binding{&constant});
  SmallVector<Type> types(rule.types.size(), value.getType());
  for (const Guard &guard : rule.guards)
    guard.holds(variables, types);
  rule.replacement.contains([&](const Term &term) {
    term.literal.getAs(value.getType());
    if (auto number = term.computed.evaluate(variables, types))
      Literal{*number}.getWrappedAs(value.getType());
    return false;
  });
}

bool fuzz::readRules(StringRef input) {
  unsigned numMistakes = 0;
  FailureOr<std::vector<Rule>> rules =
      parseRules({input, "fuzz.rules"}, [&](const llvm::SMDiagnostic &mistake) {
        require(mistake.getLineNo() > 0, "a mistake has a place");
        ++numMistakes;
      });
  require(numMistakes == failed(rules), "a failure has one message");
  if (failed(rules))
    return false;
  Builder builder(getContext());
  for (const Rule &rule : *rules) {
    evaluate(rule, builder.getI8IntegerAttr(0));
    evaluate(rule, builder.getI64IntegerAttr(INT64_MIN));
    evaluate(rule, builder.getF32FloatAttr(0.75));
  }
  return true;
}

/// The functions of the sample that have an op at the root of some pattern.
static OwningOpRef<ModuleOp> getSample(ArrayRef<Rule> rules) {
  static ModuleOp all = fuzz::loadModule("Inputs/rewrites.mlir").release();
  OwningOpRef<ModuleOp> sample = ModuleOp::create(all.getLoc());
  auto stopAtRoot = [&](Operation *op) {
    return WalkResult(success(llvm::none_of(rules, [&](const Rule &rule) {
      return rule.pattern.name == op->getName().getStringRef();
    })));
  };
  for (Operation &function : all)
    if (function.walk(stopAtRoot).wasInterrupted())
      sample->push_back(function.clone());
  return sample;
}

bool fuzz::applyRules(StringRef input) {
  FailureOr<std::vector<Rule>> rules =
      parseRules({input, "fuzz.rules"}, [](const llvm::SMDiagnostic &) {});
  if (failed(rules))
    return false;
  OptimizerOptions options;
  options.rules = writeToFile(input);
  options.builtinRules = false;
  if (llvm::any_of(*rules, [](const Rule &rule) {
        return rule.kind != Rule::Kind::Exact;
      }))
    options.rtol = "1e-2";
  auto pm = PassManager::on<ModuleOp>(getContext());
  buildOptimizerPipeline(pm, options);
  OwningOpRef<ModuleOp> sample = getSample(*rules);
  std::optional<std::string> error = getError([&] { return pm.run(*sample); });
  // The verifier, which runs after each pass, would point into the sample.
  if (error)
    require(StringRef(*error).contains(options.rules),
            "the rule is blamed in: " + *error);
  return !error;
}

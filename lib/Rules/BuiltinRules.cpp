//===- BuiltinRules.cpp - The rule files that the build embeds ------------===//

#include "superopt/Rules/Rule.h"

using namespace mlir;
using namespace mlir::superopt;

static std::vector<Rule> parseBuiltinRules() {
  static constexpr struct {
    StringLiteral name, text;
  } files[] = {
#include "BuiltinRules.inc"
  };
  auto fail = [](const llvm::SMDiagnostic &mistake) {
    mistake.print(/*ProgName=*/nullptr, llvm::errs());
    llvm::report_fatal_error("a built-in rule is malformed");
  };
  std::vector<Rule> rules;
  for (auto [name, text] : files) {
    FailureOr<std::vector<Rule>> topic = parseRules({text, name}, fail);
    llvm::append_range(rules, *topic);
  }
  return rules;
}

ArrayRef<Rule> superopt::getBuiltinRules() {
  static const std::vector<Rule> rules = parseBuiltinRules();
  return rules;
}

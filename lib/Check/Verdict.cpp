//===- Verdict.cpp - The outcome of a check, as text and as JSON ----------===//

#include "superopt/Check/Check.h"

#include "llvm/Support/Format.h"
#include "llvm/Support/InterleavedRange.h"

#include <cmath>

using namespace mlir;
using namespace mlir::superopt;
namespace json = llvm::json;

void Verdict::print(raw_ostream &os) const {
  os << (passed ? "passed" : "FAILED") << " on " << checked
     << (checked == 1 ? " element" : " elements");
  if (skipped)
    os << ", a sample of " << checked + undetermined + skipped;
  if (undetermined)
    os << " (the source does not determine " << undetermined << " more)";
  if (!worst)
    return;
  os << "; worst: " << worst->output;
  if (worst->index && !worst->index->empty())
    os << " at " << llvm::interleaved_array(*worst->index);
  if (worst->value.empty())
    os << " by norm";
  else
    os << " is " << worst->value << ", reference " << worst->reference;
  os << llvm::format(", error %.3g, allowance %.3g", worst->error,
                     worst->allowance);
  for (auto &[number, value] : worst->inputs)
    os << ", input " << number << " = " << value;
}

/// JSON has no infinity.
static json::Value toNumberOrNull(double value) {
  return std::isfinite(value) ? json::Value(value) : json::Value(nullptr);
}

json::Value mlir::superopt::toJSON(const Verdict &verdict) {
  json::Object object{{"passed", verdict.passed},
                      {"checked", verdict.checked},
                      {"undetermined", verdict.undetermined},
                      {"skipped", verdict.skipped}};
  if (!verdict.worst)
    return object;
  const Finding &finding = *verdict.worst;
  json::Object worst{{"output", finding.output},
                     {"error", toNumberOrNull(finding.error)},
                     {"allowance", toNumberOrNull(finding.allowance)}};
  if (!finding.value.empty()) {
    worst["value"] = finding.value;
    worst["reference"] = finding.reference;
  }
  if (finding.index) {
    json::Array inputs;
    for (auto &[number, value] : finding.inputs)
      inputs.push_back(json::Object{{"argument", number}, {"value", value}});
    worst["index"] = json::Array(*finding.index);
    worst["inputs"] = std::move(inputs);
  }
  object["worst"] = std::move(worst);
  return object;
}

//===- Accuracy.cpp - How far a function is from its source ---------------===//

#include "superopt/Execution/Accuracy.h"
#include "superopt/Numerics/Policy.h"

#include "mlir/IR/Operation.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"

using namespace mlir;
using namespace mlir::superopt;

Accuracy Accuracy::getFrom(Operation *function) {
  Accuracy accuracy;
  auto entries = function->getAttrOfType<DictionaryAttr>(accuracyAttrName);
  if (!entries)
    return accuracy;
  auto getNumber = [&](StringRef key) -> std::optional<double> {
    auto number = entries.getAs<FloatAttr>(key);
    if (!number || !number.getValue().isFinite())
      return std::nullopt;
    return number.getValueAsDouble();
  };
  if (auto evidence = entries.getAs<StringAttr>("evidence"))
    accuracy.evidence = evidence.str();
  if (auto rules = entries.getAs<ArrayAttr>("assumed"))
    for (Attribute rule : rules)
      if (auto name = dyn_cast<StringAttr>(rule))
        accuracy.assumed.push_back(name.str());
  accuracy.error = getNumber("error");
  accuracy.spent = getNumber("spent");
  return accuracy;
}

void Accuracy::print(raw_ostream &os) const {
  os << "evidence " << evidence;
  if (!assumed.empty())
    os << " from " << llvm::join(assumed, " and ");
  if (error)
    os << llvm::format(", error %.3g", *error);
  if (spent)
    os << llvm::format(" (%.0f%% of the allowance)", 100 * *spent);
}

llvm::json::Object Accuracy::toJSON() const {
  llvm::json::Object object{{"evidence", evidence}};
  if (!assumed.empty())
    object["assumed"] = llvm::json::Array(assumed);
  if (error)
    object["error"] = *error;
  if (spent)
    object["spent"] = *spent;
  return object;
}

Accuracy Accuracy::fromJSON(const llvm::json::Object &object) {
  Accuracy accuracy{object.getString("evidence").value_or("").str(),
                    {},
                    object.getNumber("error"),
                    object.getNumber("spent")};
  if (const llvm::json::Array *rules = object.getArray("assumed"))
    for (const llvm::json::Value &rule : *rules)
      accuracy.assumed.push_back(rule.getAsString().value_or("").str());
  return accuracy;
}

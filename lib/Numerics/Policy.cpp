//===- Policy.cpp - What the optimizer may do to floats -------------------===//

#include "superopt/Numerics/Policy.h"

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Diagnostics.h"

#include <cmath>

using namespace mlir;
using namespace mlir::superopt;

static FailureOr<Policy>
makePolicy(StringRef fp, std::optional<double> rtol, std::optional<double> atol,
           function_ref<InFlightDiagnostic()> emitError) {
  if (!fp.empty() && fp != "strict" && fp != "relaxed")
    return emitError() << "fp must be 'strict' or 'relaxed', not '" << fp
                       << "'";
  if (!rtol && !atol)
    return Policy{fp == "relaxed", std::nullopt};
  if (fp == "strict")
    return emitError() << "fp=strict allows no error, so it cannot go with "
                          "rtol or atol";
  Budget budget{rtol.value_or(0), atol.value_or(0)};
  for (auto [name, value] :
       {std::pair("rtol", budget.rtol), std::pair("atol", budget.atol)})
    if (!std::isfinite(value) || value < 0)
      return emitError() << name << " must be finite and not negative";
  return Policy{true, budget};
}

FailureOr<Policy> Policy::parse(StringRef fp, StringRef rtol, StringRef atol,
                                function_ref<InFlightDiagnostic()> emitError) {
  std::optional<double> relative, absolute;
  if (!rtol.empty() && rtol.getAsDouble(relative.emplace()))
    return emitError() << "rtol must be a number, not '" << rtol << "'";
  if (!atol.empty() && atol.getAsDouble(absolute.emplace()))
    return emitError() << "atol must be a number, not '" << atol << "'";
  return makePolicy(fp, relative, absolute, emitError);
}

static std::optional<double> getNumber(Attribute attr) {
  if (auto real = dyn_cast<FloatAttr>(attr))
    return real.getValueAsDouble();
  if (auto integer = dyn_cast<IntegerAttr>(attr))
    return integer.getValue().roundToDouble(
        /*isSigned=*/!integer.getType().isUnsignedInteger());
  return std::nullopt;
}

FailureOr<Policy> Policy::forFunction(FunctionOpInterface function) const {
  Attribute attr = function->getAttr(numericsAttrName);
  if (!attr)
    return *this;
  auto emitError = [&] {
    return mlir::emitError(function.getLoc()) << numericsAttrName << ": ";
  };
  auto entries = dyn_cast<DictionaryAttr>(attr);
  if (!entries)
    return emitError() << "expected a dictionary of fp, rtol and atol";

  StringRef fp;
  std::optional<double> rtol, atol;
  for (NamedAttribute entry : entries) {
    StringRef key = entry.getName();
    if (key == "fp") {
      auto text = dyn_cast<StringAttr>(entry.getValue());
      if (!text)
        return emitError() << "fp must be \"strict\" or \"relaxed\"";
      fp = text;
    } else if (key == "rtol" || key == "atol") {
      std::optional<double> &tolerance = key == "rtol" ? rtol : atol;
      if (!(tolerance = getNumber(entry.getValue())))
        return emitError() << key << " must be a number";
    } else {
      return emitError() << "unknown key '" << key << "'";
    }
  }
  return makePolicy(fp, rtol, atol, emitError);
}

FailureOr<std::optional<InputRange>>
mlir::superopt::getRange(FunctionOpInterface function, unsigned index) {
  Attribute attr = function.getArgAttr(index, rangeAttrName);
  if (!attr)
    return std::optional<InputRange>();
  auto emitError = [&] {
    return mlir::emitError(function.getLoc())
           << rangeAttrName << " of argument " << index << " ";
  };
  auto isEnd = [](Attribute end) {
    return isa<UnitAttr>(end) || !std::isnan(getNumber(end).value_or(NAN));
  };
  auto ends = dyn_cast<ArrayAttr>(attr);
  if (!ends || ends.size() != 2 || !llvm::all_of(ends, isEnd))
    return emitError() << "must be [lo, hi], each a number or 'unit'";
  InputRange range;
  range.lo = getNumber(ends[0]).value_or(range.lo);
  range.hi = getNumber(ends[1]).value_or(range.hi);
  if (range.lo > range.hi)
    return emitError() << "is empty";
  return std::optional(range);
}

void superopt::recordAssumed(FunctionOpInterface function, ArrayAttr rules) {
  MLIRContext *context = function.getContext();
  NamedAttrList entries(
      function->getAttrOfType<DictionaryAttr>(accuracyAttrName));
  SetVector<Attribute> all;
  if (auto earlier = dyn_cast_if_present<ArrayAttr>(entries.get("assumed")))
    all.insert_range(earlier);
  all.insert_range(rules);
  entries.set("evidence", StringAttr::get(context, "assumed"));
  entries.set("assumed", ArrayAttr::get(context, all.getArrayRef()));
  function->setAttr(accuracyAttrName, entries.getDictionary(context));
}

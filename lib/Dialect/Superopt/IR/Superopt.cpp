//===- Superopt.cpp - The superopt dialect --------------------------------===//

#include "superopt/Dialect/Superopt/IR/Superopt.h"
#include "superopt/Dialect/Superopt/IR/DeviceOps.h"
#include "superopt/Support/BytecodeVersion.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/Interfaces/DestinationStyleOpInterface.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::superopt;

#include "superopt/Dialect/Superopt/IR/SuperoptDialect.cpp.inc"
#include "superopt/Dialect/Superopt/IR/SuperoptEnums.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "superopt/Dialect/Superopt/IR/SuperoptAttrs.cpp.inc"

#define GET_OP_CLASSES
#include "superopt/Dialect/Superopt/IR/SuperoptOps.cpp.inc"

void SuperoptDialect::initialize() {
  addInterfaces<BytecodeVersion<1>>();
  addAttributes<
#define GET_ATTRDEF_LIST
#include "superopt/Dialect/Superopt/IR/SuperoptAttrs.cpp.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "superopt/Dialect/Superopt/IR/SuperoptOps.cpp.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "superopt/Dialect/Superopt/IR/DeviceOps.cpp.inc"
      >();
}

int64_t ScheduleAttr::getDecision(StringRef name) const {
  auto value = getDecisions().getAs<IntegerAttr>(name);
  return value ? value.getInt() : 0;
}

LogicalResult ScheduleAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                                   StringAttr sketch,
                                   DictionaryAttr decisions) {
  for (NamedAttribute decision : decisions) {
    auto value = dyn_cast<IntegerAttr>(decision.getValue());
    if (!value || !value.getType().isSignlessInteger(64) || value.getInt() <= 0)
      return emitError() << "decision '" << decision.getName().getValue()
                         << "' must be a positive integer";
  }
  return success();
}

Attribute ScheduleAttr::parse(AsmParser &parser, Type) {
  SMLoc start = parser.getCurrentLocation();
  Builder &builder = parser.getBuilder();
  std::string sketch;
  if (parser.parseLess() || parser.parseKeywordOrString(&sketch))
    return {};
  NamedAttrList decisions;
  while (succeeded(parser.parseOptionalComma())) {
    SMLoc location = parser.getCurrentLocation();
    StringRef name;
    int64_t value = 0;
    if (parser.parseKeyword(&name) || parser.parseEqual() ||
        parser.parseInteger(value))
      return {};
    if (decisions.set(name, builder.getI64IntegerAttr(value))) {
      parser.emitError(location) << "decision '" << name << "' is made twice";
      return {};
    }
  }
  if (parser.parseGreater())
    return {};
  return parser.getChecked<ScheduleAttr>(
      start, parser.getContext(), builder.getStringAttr(sketch),
      decisions.getDictionary(parser.getContext()));
}

void ScheduleAttr::print(AsmPrinter &printer) const {
  printer << '<';
  printer.printKeywordOrString(getSketch());
  for (NamedAttribute decision : getDecisions())
    printer << ", " << decision.getName().getValue() << " = "
            << cast<IntegerAttr>(decision.getValue()).getInt();
  printer << '>';
}

LogicalResult KernelOp::verify() {
  if (getBody()->empty())
    return emitOpError("must not be empty");
  for (Operation &op : *getBody()) {
    if (op.getName().getStringRef() == "memref.alloca")
      continue;
    auto structured = dyn_cast<DestinationStyleOpInterface>(op);
    if (!structured || !structured.hasPureBufferSemantics())
      return emitOpError("must hold only linalg ops on memrefs, not '")
             << op.getName() << "'";
  }
  return success();
}

LogicalResult ParallelForOp::verify() {
  Type type = getCount().getType();
  if (TypeRange(getBody()->getArguments()) != TypeRange{type, type})
    return emitOpError("must have a region with two i64 arguments");
  return success();
}

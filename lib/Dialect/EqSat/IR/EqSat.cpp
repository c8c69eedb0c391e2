//===- EqSat.cpp - The eqsat dialect --------------------------------------===//

#include "superopt/Dialect/EqSat/IR/EqSat.h"
#include "superopt/Support/BytecodeVersion.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::superopt::eqsat;

#include "superopt/Dialect/EqSat/IR/EqSatDialect.cpp.inc"

#define GET_TYPEDEF_CLASSES
#include "superopt/Dialect/EqSat/IR/EqSatTypes.cpp.inc"

#define GET_OP_CLASSES
#include "superopt/Dialect/EqSat/IR/EqSatOps.cpp.inc"

void EqSatDialect::initialize() {
  addInterfaces<BytecodeVersion<1>>();
  addTypes<ClassType>();
  addOperations<
#define GET_OP_LIST
#include "superopt/Dialect/EqSat/IR/EqSatOps.cpp.inc"
      >();
}

static ClassOp getOwner(Operation *node) {
  return cast<ClassOp>(node->getParentOp());
}

/// The graph is isolated and holds only classes and roots, so a class defines
/// every value in it.
static ClassOp getClass(Value value) { return value.getDefiningOp<ClassOp>(); }

static StringRef getKindName(bool real) { return real ? "real" : "machine"; }

static LogicalResult verifyOwnerKind(Operation *node, bool real) {
  if (getOwner(node).getReal() != real)
    return node->emitOpError("must be in a ") << getKindName(real) << " class";
  return success();
}

static LogicalResult verifyOperandKinds(Operation *op, bool real) {
  auto isSize = [&](ClassOp child) {
    return real && isa<NodeOp>(op) && child.getValueType().isIndex();
  };
  for (Value operand : op->getOperands())
    if (ClassOp child = getClass(operand);
        !child || (child.getReal() != real && !isSize(child)))
      return op->emitOpError("operands must be ")
             << getKindName(real) << " classes";
  return success();
}

/// Checks a node that crosses between the machine and the real classes.
static LogicalResult verifyCrossing(Operation *node, bool toReal) {
  if (failed(verifyOwnerKind(node, toReal)) ||
      failed(verifyOperandKinds(node, !toReal)))
    return failure();
  if (getClass(node->getOperand(0)).getValueType() !=
      getOwner(node).getValueType())
    return node->emitOpError("cannot change the type");
  return success();
}

LogicalResult GraphOp::verifyRegions() {
  if (getBody()->getNumArguments() != 0)
    return emitOpError("takes no arguments");
  DenseSet<uint32_t> roots;
  for (Operation &op : *getBody()) {
    if (!isa<ClassOp, RootOp>(op))
      return op.emitOpError("is neither a class nor a root");
    if (auto root = dyn_cast<RootOp>(op);
        root && !roots.insert(root.getId()).second)
      return root.emitOpError("repeats the number ") << root.getId();
  }
  return success();
}

LogicalResult ClassOp::verifyRegions() {
  if (getBody()->empty() || getBody()->getNumArguments() != 0)
    return emitOpError("must hold at least one node and take no arguments");
  if (getReal() && !isa<FloatType>(getElementTypeOrSelf(getValueType())))
    return emitOpError("must have a floating-point type to be real");
  if (std::optional<ArrayRef<double>> range = getRange();
      range && (!getReal() || range->size() < 2 || range->size() > 3 ||
                !((*range)[0] <= (*range)[1])))
    return emitOpError("range must be two ordered numbers of a real class");
  for (Operation &op : *getBody())
    if (!isa<NodeOp, LeafOp, ConstantOp, RationalOp, ProjectOp, LiftOp,
             RoundOp>(op))
      return op.emitOpError("is not a node");
  return success();
}

LogicalResult RootOp::verify() {
  if (failed(verifyOperandKinds(*this, /*real=*/false)))
    return failure();
  if (getRelaxed() && getClass(getRelaxed()).getValueType() !=
                          getClass(getStrict()).getValueType())
    return emitOpError("classes must have one type");
  return success();
}

LogicalResult NodeOp::verify() {
  if (!getOpName().contains('.'))
    return emitOpError("must name an op as 'dialect.op'");
  return verifyOperandKinds(*this, getOwner(*this).getReal());
}

LogicalResult LeafOp::verify() {
  if (std::optional<ArrayRef<int64_t>> range = getRange()) {
    Type element = getElementTypeOrSelf(getOwner(*this).getValueType());
    auto fits = [&](int64_t end) {
      return element.isIndex() ||
             llvm::isIntN(element.getIntOrFloatBitWidth(), end);
    };
    if (!element.isSignlessIntOrIndex() || range->size() != 2 ||
        range->front() > range->back() || !llvm::all_of(*range, fits))
      return emitOpError("range must be two ordered integers of its type");
  }
  return verifyOwnerKind(*this, /*real=*/false);
}

LogicalResult ConstantOp::verify() {
  if (!isa<IntegerAttr, FloatAttr>(getValue()) ||
      getValue().getType() !=
          getElementTypeOrSelf(getOwner(*this).getValueType()))
    return emitOpError("must be a number of its class's element type");
  return verifyOwnerKind(*this, /*real=*/false);
}

LogicalResult RationalOp::verify() {
  auto isNumber = [](StringRef text) {
    return !text.empty() && llvm::all_of(text, llvm::isDigit);
  };
  StringRef text = getValue();
  text.consume_front("-");
  auto [numerator, denominator] = text.split('/');
  if (!isNumber(numerator) ||
      (text.contains('/') && !isNumber(denominator.ltrim('0'))))
    return emitOpError("must be an integer or a fraction such as \"-1/3\"");
  return verifyOwnerKind(*this, /*real=*/true);
}

LogicalResult ProjectOp::verify() {
  if (failed(verifyOwnerKind(*this, /*real=*/false)) ||
      failed(verifyOperandKinds(*this, /*real=*/false)))
    return failure();
  auto tuple = dyn_cast<TupleType>(getClass(getTuple()).getValueType());
  if (!tuple || getIndex() >= tuple.size() ||
      tuple.getType(getIndex()) != getOwner(*this).getValueType())
    return emitOpError("must pick a tuple element of its class's type");
  return success();
}

LogicalResult LiftOp::verify() {
  return verifyCrossing(*this, /*toReal=*/true);
}

LogicalResult RoundOp::verify() {
  return verifyCrossing(*this, /*toReal=*/false);
}

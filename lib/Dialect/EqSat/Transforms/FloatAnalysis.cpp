//===- FloatAnalysis.cpp - The ranges of float and real classes -----------===//
//
// A machine class's range holds for all inputs, so strict code keeps its bits,
// and its addresses, even where a caller breaks a declared range. Those enter
// only at the leaves of the real classes.
//
//===----------------------------------------------------------------------===//

#include "DialectHooks.h"
#include "ValueGraph.h"

#include "superopt/Dialect/RVSDG/IR/RVSDG.h"
#include "superopt/Numerics/Tape.h"
#include "superopt/Target/Elements.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::eqsat;
using namespace mlir::superopt::numerics;
using Form = ValueGraph::Form;

/// Holds the integers from `lo` to `hi`.
static FloatRange getHull(const APInt &lo, const APInt &hi, bool isSigned) {
  auto convert = [&](const APInt &end, llvm::RoundingMode direction) {
    APFloat number(0.0);
    number.convertFromAPInt(end, isSigned, direction);
    return number.convertToDouble();
  };
  return FloatRange::get(convert(lo, APFloat::rmTowardNegative),
                         convert(hi, APFloat::rmTowardPositive));
}

/// The outcome of a comparison, if the ranges leave only one.
static std::optional<bool> compare(arith::CmpFPredicate predicate,
                                   const FloatRange &x, const FloatRange &y) {
  // Each way in which the two can compare, and a number that does so with 0.
  const std::pair<bool, double> ways[] = {{x.lo < y.hi, -1},
                                          {x.lo <= y.hi && y.lo <= x.hi, 0},
                                          {x.hi > y.lo, 1},
                                          {x.mayBeNaN || y.mayBeNaN, NAN}};
  bool mayBe[2] = {};
  for (auto [isPossible, number] : ways)
    mayBe[arith::applyCmpPredicate(predicate, APFloat(number), APFloat(0.0))] |=
        isPossible;
  return mayBe[0] == mayBe[1] ? std::nullopt : std::optional(mayBe[1]);
}

namespace {
class FloatAnalysis {
public:
  explicit FloatAnalysis(ValueGraph &graph) : graph(graph) {}

  void visit(Node node);

private:
  std::optional<Opcode> getOpcode(Node node);
  FloatRange getOperand(ClassId id, bool isSigned = true);
  FloatRange infer(Node node, Scalar type);
  std::optional<bool> decide(Node node);

  ValueGraph &graph;
  DenseMap<OperatorId, std::optional<Opcode>> opcodes;
};
} // namespace

std::optional<Opcode> FloatAnalysis::getOpcode(Node node) {
  auto [entry, isNew] = opcodes.try_emplace(node.op);
  if (const ScalarOp *op = graph.getOperator(node).scalarOp; op && isNew)
    entry->second = lookupOpcode(op->name);
  return entry->second;
}

FloatRange FloatAnalysis::getOperand(ClassId id, bool isSigned) {
  const ValueGraph::Class &known = graph[id];
  if (!known.facts || known.facts->range.isEmptySet())
    return known.range.value_or(FloatRange());
  const llvm::ConstantRange &range = known.facts->range;
  return isSigned
             ? getHull(range.getSignedMin(), range.getSignedMax(), isSigned)
             : getHull(range.getUnsignedMin(), range.getUnsignedMax(),
                       isSigned);
}

FloatRange FloatAnalysis::infer(Node node, Scalar type) {
  const ValueGraph::Operator &op = graph.getOperator(node);
  ArrayRef<ClassId> children = graph.tables.getChildren(node);
  if (op.form == Form::Lift)
    return getOperand(children[0]);
  if (op.form == Form::Project) {
    FloatRange range;
    for (Node tuple : graph.tables.getNodes(children[0]))
      range = range.meet(inferRangeByDialect(graph, tuple, op.variant));
    return range;
  }
  if (op.name && op.name == rvsdg::ViewOp::getOperationName() &&
      !children.empty()) {
    Type from = graph.getType(children[0]), to = graph.getPayload(node).type;
    graph[graph.tables.getClass(node)].isBroadcast |=
        countElements(from) < countElements(to);
    return getOperand(children[0]);
  }
  if (!op.scalarOp)
    return inferRangeByDialect(graph, node, /*index=*/0);
  // Flags and rounding modes allow other results.
  std::optional<Opcode> opcode = getOpcode(node);
  if (!opcode || graph.getPayload(node).data)
    return {};
  SmallVector<FloatRange, 3> operands;
  for (ClassId child : children)
    operands.push_back(getOperand(child, opcode != Opcode::UIToFP));
  bool isSquare = children.size() > 1 && children[0] == children[1];
  return op.real ? applyExactly(*opcode, operands, isSquare)
                 : applyRounded(*opcode, type, operands, isSquare);
}

std::optional<bool> FloatAnalysis::decide(Node node) {
  std::optional<Opcode> opcode = getOpcode(node);
  ArrayRef<ClassId> children = graph.tables.getChildren(node);
  if (!opcode || !graph[children.front()].range ||
      !graph[children.back()].range)
    return std::nullopt;
  FloatRange x = getOperand(children[0]);
  if (opcode == Opcode::CmpF) {
    auto predicate =
        arith::symbolizeCmpFPredicate(graph.getOperator(node).variant);
    return predicate ? compare(*predicate, x, getOperand(children[1]))
                     : std::nullopt;
  }
  if (opcode == Opcode::IsFinite && x.isFinite())
    return true;
  if ((opcode == Opcode::IsNaN && !x.mayBeNaN) ||
      (opcode == Opcode::IsInf && !x.mayBeInfinite()))
    return false;
  return std::nullopt;
}

void FloatAnalysis::visit(Node node) {
  ClassId id = graph.tables.getClass(node);
  if (graph.getConstant(id) || !graph.getOperator(node).plain ||
      graph.isOneWay(node) || !graph.hasChanged(id, node))
    return;
  Type type = graph.getType(id), element = getElementTypeOrSelf(type);
  if (std::optional<FloatRange> &range = graph[id].range) {
    FloatRange refined = range->meet(infer(node, *Scalar::get(element)));
    if (!(refined == std::exchange(*range, refined)))
      graph.noteRefinement(id, node);
  } else if (std::optional<bool> outcome =
                 element.isInteger(1) ? decide(node) : std::nullopt) {
    graph.noteRefinement(id, node);
    RuleSets &sets = graph.ruleSets;
    graph.addConstant(Constant(IntegerAttr::get(element, APInt(1, *outcome))),
                      type, node, id,
                      sets.join(sets.get("float-ranges"), graph[id].factRules));
  }
}

void eqsat::inferFloatRanges(ValueGraph &graph) {
  FloatAnalysis analysis(graph);
  for (Node node : graph.tables.getNodes())
    analysis.visit(node);
}

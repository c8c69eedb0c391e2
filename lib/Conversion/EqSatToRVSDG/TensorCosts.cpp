//===- TensorCosts.cpp - What the ops on whole tensors cost ---------------===//
//
// These count operations, so that costs add up. Bytes and launches depend on
// fusion, and are left to selection.
//
//===----------------------------------------------------------------------===//

#include "TensorCosts.h"

#include "superopt/Dialect/RVSDG/IR/Values.h"
#include "superopt/Dialect/RVSDG/IR/Work.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::rvsdg;

/// How much faster a GPU multiplies matrices of one 16-bit type.
constexpr double tensorCoreGain = 12;

OpShape OpShape::get(Operation *op) {
  OpShape shape{op->getName().getStringRef(), /*properties=*/nullptr,
                SmallVector<Type, 3>(op->getOperandTypes()),
                op->getResult(0).getType()};
  if (isa<TensorType>(shape.result))
    shape.properties =
        dyn_cast_if_present<DictionaryAttr>(op->getPropertiesAsAttribute());
  return shape;
}

OpShape OpShape::get(const Graph &graph, const Graph::Node &node) {
  OpShape shape{.name = node.getOpName(),
                .result = graph.classes[node.eclass].type};
  for (uint32_t child : node.children)
    shape.operands.push_back(graph.classes[child].type);
  if (auto op = dyn_cast<eqsat::NodeOp>(node.op))
    shape.properties = op.getOpPropertiesAttr();
  return shape;
}

static Work getWork(const OpShape &op) {
  return Work::get(op.name, op.properties, op.operands, op.result);
}

static double getMultiplyAddCost(const OpShape &op, const Target &target) {
  Type element = getElementTypeOrSelf(op.result);
  if (!isa<FloatType>(element))
    return target.getCost("arith.muli", element) +
           target.getCost("arith.addi", element);
  if (element.getIntOrFloatBitWidth() < 32)
    element = Float32Type::get(element.getContext());
  double cost = std::min(target.getCost("math.fma", element),
                         target.getCost("arith.mulf", element) +
                             target.getCost("arith.addf", element));
  Type lhs = getElementTypeOrSelf(op.operands[0]);
  bool isNarrow = isa<Float16Type, BFloat16Type>(lhs) && element.isF32() &&
                  lhs == getElementTypeOrSelf(op.operands[1]);
  return target.isGpu() && isNarrow ? cost / tensorCoreGain : cost;
}

std::optional<double> superopt::getTensorCost(const OpShape &op,
                                              const Target &target,
                                              bool isStored) {
  if (!isa<TensorType>(op.result) || op.operands.empty())
    return std::nullopt;
  Work work = getWork(op);
  if (op.name == ViewOp::getOperationName()) {
    bool copies =
        isStored && work.kind != Work::Alias && isa<TensorType>(op.operands[0]);
    return copies ? work.elements : 0;
  }
  if (op.name == ContractOp::getOperationName() && op.operands.size() > 1)
    return work.steps * getMultiplyAddCost(op, target);
  if (op.name == ReduceOp::getOperationName() && op.properties)
    if (auto combiner = op.properties.getAs<StringAttr>("combiner"))
      return work.steps *
             target.getCost(combiner, getElementTypeOrSelf(op.result));
  if (work.kind == Work::Alias)
    return nominalCost;
  return work.kind == Work::Move ? std::optional(work.elements) : std::nullopt;
}

/// Whether the op `name` cannot read this operand through a view.
static bool needsInMemory(StringRef name, unsigned operand) {
  if (name == ReduceOp::getOperationName())
    return operand != 0;
  return llvm::is_contained<StringRef>(
      {ContractOp::getOperationName(), tensor::ConcatOp::getOperationName(),
       tensor::CollapseShapeOp::getOperationName(),
       tensor::ExpandShapeOp::getOperationName(),
       tensor::ExtractSliceOp::getOperationName()},
      name);
}

bool superopt::isStoredView(Operation *op) {
  return isa<ViewOp>(op) && !getSplatConstant(op->getResult(0)) &&
         llvm::any_of(op->getUses(), [](OpOperand &use) {
           return isa<eqsat::UseOp>(use.getOwner()) ||
                  needsInMemory(use.getOwner()->getName().getStringRef(),
                                use.getOperandNumber());
         });
}

static bool isCrossing(const Graph::Node &node) {
  return isa<eqsat::LiftOp, eqsat::RoundOp>(node.op);
}

static void markStored(Graph &graph) {
  for (const Graph::Root &root : graph.roots)
    for (std::optional<uint32_t> eclass : {root.strict, root.relaxed})
      if (eclass)
        graph.classes[*eclass].stored = true;
  for (const Graph::Node &node : graph.nodes)
    if (isa<TensorType>(graph.classes[node.eclass].type))
      for (auto [operand, child] : llvm::enumerate(node.children))
        graph.classes[child].stored |= needsInMemory(node.getOpName(), operand);
  for (const Graph::Node &node : llvm::reverse(graph.nodes))
    if (isCrossing(node) && graph.classes[node.eclass].stored)
      graph.classes[node.children[0]].stored = true;
}

static void markFolded(Graph &graph) {
  std::vector<std::optional<double>> sizes(graph.classes.size());
  bool changed = false;
  for (const Graph::Node &node : graph.nodes) {
    auto leaf = dyn_cast<eqsat::LeafOp>(node.op);
    if (graph.classes[node.eclass].constant)
      sizes[node.eclass] = 0;
    else if (leaf && !sizes[node.eclass])
      sizes[node.eclass] =
          getConstantSize(graph.binds.lookup(leaf.getId()).getValue());
    changed |= sizes[node.eclass] > 0;
  }

  while (std::exchange(changed, false)) {
    for (Graph::Node &node : graph.nodes) {
      if (node.folds || node.children.empty() ||
          !llvm::all_of(node.children, [&](uint32_t child) {
            return sizes[child].has_value();
          }))
        continue;
      double held = 0;
      for (uint32_t child : node.children)
        held += *sizes[child];
      std::optional<double> size = held;
      if (!isCrossing(node)) {
        Work work = getWork(OpShape::get(graph, node));
        size = work.getFoldedSize(held);
        node.folds = size && work.kind != Work::Broadcast;
      }
      if (size && !sizes[node.eclass]) {
        sizes[node.eclass] = size;
        changed = true;
      }
    }
  }
}

void superopt::markTensors(Graph &graph) {
  markStored(graph);
  markFolded(graph);
}

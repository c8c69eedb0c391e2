//===- Nodes.cpp - The tensor ops among a graph's nodes -------------------===//
//
// A graph may be written by hand, and nothing has verified its nodes as ops. So
// a node that its op would reject is no tensor op here.
//
//===----------------------------------------------------------------------===//

#include "Nodes.h"

#include "superopt/Dialect/RVSDG/IR/RVSDG.h"
#include "superopt/Dialect/RVSDG/IR/Values.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::eqsat;

bool eqsat::isOp(const ValueGraph &graph, Node node, StringRef name) {
  const ValueGraph::Operator &op = graph.getOperator(node);
  return op.name && op.plain && op.name == name &&
         !graph.tables.getChildren(node).empty();
}

bool eqsat::isElementwise(const ValueGraph &graph, Node node) {
  const ValueGraph::Operator &op = graph.getOperator(node);
  Type type = graph.getPayload(node).type;
  if (!op.scalarOp || !op.plain || graph.isOneWay(node) ||
      !rvsdg::isPlainTensor(type))
    return false;
  return llvm::all_of(graph.tables.getChildren(node), [&](ClassId child) {
    Type operand = graph.getType(child);
    return rvsdg::isPlainTensor(operand)
               ? cast<ShapedType>(operand).getShape() ==
                     cast<ShapedType>(type).getShape()
               : operand.isInteger(1);
  });
}

/// -1 unless `type` is a plain tensor.
static int64_t getRank(Type type) {
  return rvsdg::isPlainTensor(type) ? cast<ShapedType>(type).getRank() : -1;
}

std::optional<ViewNode> ViewNode::get(const ValueGraph &graph, Node node) {
  if (!isOp(graph, node, rvsdg::ViewOp::getOperationName()))
    return std::nullopt;
  ArrayRef<ClassId> children = graph.tables.getChildren(node);
  Type source = graph.getType(children[0]), type = graph.getPayload(node).type;
  auto attr = getProperty<AffineMapAttr>(graph, node, "map");
  AffineMap map = attr ? attr.getValue() : AffineMap();
  if (!map || !rvsdg::ViewOp::isValidMap(map) ||
      map.getNumDims() != getRank(type) ||
      map.getNumResults() != (isa<TensorType>(source) ? getRank(source) : 0) ||
      children.size() != 1 + cast<ShapedType>(type).getNumDynamicDims())
    return std::nullopt;
  return ViewNode{node,
                  children[0],
                  SmallVector<ClassId, 2>(children.drop_front()),
                  {map, source, cast<RankedTensorType>(type)}};
}

std::optional<ReduceNode> ReduceNode::get(const ValueGraph &graph, Node node) {
  if (!isOp(graph, node, rvsdg::ReduceOp::getOperationName()))
    return std::nullopt;
  ArrayRef<ClassId> children = graph.tables.getChildren(node);
  auto combiner = getProperty<StringAttr>(graph, node, "combiner");
  auto dimensions = getProperty<DenseI64ArrayAttr>(graph, node, "dimensions");
  int64_t rank = getRank(graph.getType(children[0]));
  if (children.size() != 2 || !combiner || !dimensions || rank < 1)
    return std::nullopt;
  int64_t numKept = llvm::count_if(llvm::seq(rank), [&](int64_t dim) {
    return !llvm::is_contained(dimensions.asArrayRef(), dim);
  });
  if (numKept != getRank(graph.getPayload(node).type))
    return std::nullopt;
  return ReduceNode{children[0], children[1], combiner, dimensions};
}

std::optional<ContractNode> ContractNode::get(const ValueGraph &graph,
                                              Node node) {
  if (!isOp(graph, node, rvsdg::ContractOp::getOperationName()))
    return std::nullopt;
  ArrayRef<ClassId> children = graph.tables.getChildren(node);
  auto lhs = getProperty<AffineMapAttr>(graph, node, "lhsMap");
  auto rhs = getProperty<AffineMapAttr>(graph, node, "rhsMap");
  if (children.size() != 3 || !lhs || !rhs ||
      lhs.getValue().getNumResults() != getRank(graph.getType(children[0])) ||
      rhs.getValue().getNumResults() != getRank(graph.getType(children[1])) ||
      !rvsdg::ContractOp::areValidMaps(lhs.getValue(), rhs.getValue(),
                                       getRank(graph.getPayload(node).type)))
    return std::nullopt;
  return ContractNode{{children[0], children[1]},
                      {lhs.getValue(), rhs.getValue()},
                      children[2]};
}

std::optional<ExpandNode> ExpandNode::get(const ValueGraph &graph, Node node) {
  ArrayRef<ClassId> children = graph.tables.getChildren(node);
  if (!isOp(graph, node, tensor::ExpandShapeOp::getOperationName()) ||
      children.size() != 1)
    return std::nullopt;
  auto groups = getProperty<ArrayAttr>(graph, node, "reassociation");
  if (!groups || groups.empty() ||
      std::ssize(groups) != getRank(graph.getType(children[0])))
    return std::nullopt;
  ExpandNode expand;
  for (Attribute group : groups)
    if (auto dims = dyn_cast<ArrayAttr>(group); dims && !dims.empty())
      expand.groups.push_back(dims.size());
  if (expand.groups.size() != groups.size() ||
      llvm::sum_of(expand.groups) != getRank(graph.getPayload(node).type))
    return std::nullopt;
  return expand;
}

Spans eqsat::getWhole(Type tensor) {
  Spans spans;
  for (int64_t size : cast<ShapedType>(tensor).getShape())
    spans.push_back({/*offset=*/0, size, /*stride=*/1});
  return spans;
}

std::optional<SliceNode> SliceNode::get(const ValueGraph &graph, Node node) {
  ArrayRef<ClassId> children = graph.tables.getChildren(node);
  if (!isOp(graph, node, tensor::ExtractSliceOp::getOperationName()) ||
      children.size() != 1 || getRank(graph.getPayload(node).type) < 0)
    return std::nullopt;
  constexpr StringLiteral names[] = {"static_offsets", "static_sizes",
                                     "static_strides"};
  std::array<ArrayRef<int64_t>, 3> bounds;
  for (auto [numbers, name] : llvm::zip_equal(bounds, names)) {
    auto attr = getProperty<DenseI64ArrayAttr>(graph, node, name);
    if (!attr || attr.size() != getRank(graph.getType(children[0])))
      return std::nullopt;
    numbers = attr;
  }
  SliceNode slice{children[0]};
  for (auto [offset, size, stride] :
       llvm::zip_equal(bounds[0], bounds[1], bounds[2])) {
    if (offset < 0 || size < 1 || stride < 1)
      return std::nullopt;
    slice.spans.push_back({offset, size, stride});
  }
  return slice;
}

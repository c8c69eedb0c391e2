//===- Writer.cpp - Tensor ops as steps of a derivation -------------------===//

#include "Writer.h"

#include "superopt/Dialect/RVSDG/IR/RVSDG.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::eqsat;
using Form = ValueGraph::Form;
using StepId = Derivation::StepId;

/// How far a size is followed back before it is read from a result.
constexpr unsigned maxSizeSteps = 256;

OperatorId TensorWriter::getOperator(StringRef name, unsigned arity) {
  return graph.getOperator(StringAttr::get(graph.getContext(), name), arity,
                           real);
}

StepId TensorWriter::addView(StepId source, AffineMap map, Type type,
                             ArrayRef<StepId> sizes) {
  if (map.isIdentity() && getType(source) == type)
    return source;
  if (const Constant *constant = getConstant(source))
    return addConstant(*constant, type);
  SmallVector<StepId> operands{source};
  llvm::append_range(operands, sizes);
  Builder builder(type.getContext());
  return addNode(
      getOperator(rvsdg::ViewOp::getOperationName(), operands.size()), type,
      operands,
      builder.getDictionaryAttr(
          builder.getNamedAttr("map", AffineMapAttr::get(map))));
}

StepId TensorWriter::addReduce(StepId source, StepId init, StringAttr combiner,
                               ArrayRef<int64_t> dimensions, Type type) {
  Builder builder(type.getContext());
  NamedAttribute properties[] = {
      {"combiner", combiner},
      {"dimensions", builder.getDenseI64ArrayAttr(dimensions)}};
  return addNode(getOperator(rvsdg::ReduceOp::getOperationName(), 2), type,
                 {source, init}, builder.getDictionaryAttr(properties));
}

StepId TensorWriter::addContract(std::array<StepId, 2> operands,
                                 std::array<AffineMap, 2> maps, StepId init,
                                 Type type) {
  NamedAttribute properties[] = {{"lhsMap", AffineMapAttr::get(maps[0])},
                                 {"rhsMap", AffineMapAttr::get(maps[1])}};
  return addNode(getOperator(rvsdg::ContractOp::getOperationName(), 3), type,
                 {operands[0], operands[1], init},
                 DictionaryAttr::get(type.getContext(), properties));
}

StepId TensorWriter::addSlice(StepId source, ArrayRef<Span> spans) {
  auto whole = cast<RankedTensorType>(getType(source));
  if (llvm::equal(spans, getWhole(whole)))
    return source;
  Builder builder(whole.getContext());
  auto collect = [&](int64_t Span::*member) {
    return builder.getDenseI64ArrayAttr(llvm::map_to_vector(
        spans, [&](const Span &span) { return span.*member; }));
  };
  Type type = whole.clone(collect(&Span::size).asArrayRef());
  if (const Constant *constant = getConstant(source))
    return addConstant(*constant, type);
  NamedAttribute properties[] = {
      {"operandSegmentSizes", builder.getDenseI32ArrayAttr({1, 0, 0, 0})},
      {"static_offsets", collect(&Span::offset)},
      {"static_sizes", collect(&Span::size)},
      {"static_strides", collect(&Span::stride)}};
  return addNode(getOperator(tensor::ExtractSliceOp::getOperationName(), 1),
                 type, source, builder.getDictionaryAttr(properties));
}

/// A dimension of an older class that has the size of `extent`, or the class of
/// that size, if `node` tells of one.
static std::optional<Indices::Extent>
findEqualExtent(const ValueGraph &graph, Node node, Indices::Extent extent) {
  auto moveTo = [&](ClassId child, std::optional<unsigned> dim) {
    bool isFound = dim && child < extent.tensor && !graph.getConstant(child) &&
                   isa<RankedTensorType>(graph.getType(child));
    if (isFound) {
      extent.tensor = child;
      extent.dim = *dim;
      extent.size = cast<ShapedType>(graph.getType(child)).getDimSize(*dim);
    }
    return isFound;
  };
  AffineExpr loop = getAffineDimExpr(extent.dim, graph.getContext());
  Form form = graph.getOperator(node).form;
  if (std::optional<ViewNode> view = ViewNode::get(graph, node)) {
    extent.value =
        view->sizes[view->shape.result.getDynamicDimIndex(extent.dim)];
    return extent;
  }
  if (std::optional<ContractNode> contract = ContractNode::get(graph, node))
    for (auto [operand, map] : llvm::zip(contract->operands, contract->maps))
      if (moveTo(operand, map.getResultPosition(loop)))
        return extent;
  if (std::optional<ReduceNode> reduce = ReduceNode::get(graph, node)) {
    unsigned dim = extent.dim;
    for (int64_t dropped : reduce->dimensions)
      dim += dropped <= dim;
    if (moveTo(reduce->source, dim))
      return extent;
  }
  if (form == Form::Lift || form == Form::Round || isElementwise(graph, node))
    for (ClassId child : graph.tables.getChildren(node))
      if (moveTo(child, extent.dim))
        return extent;
  return std::nullopt;
}

/// A size is read from an input where it can be, since `tensor.dim` of a result
/// would keep that result alive.
StepId TensorWriter::getSize(Index index) {
  Indices::Extent extent = indices[index];
  auto isOpen = [&] {
    return extent.value == noClass && ShapedType::isDynamic(extent.size);
  };
  auto moveOn = [&](Node node) {
    std::optional<Indices::Extent> equal = findEqualExtent(graph, node, extent);
    extent = equal.value_or(extent);
    return equal.has_value();
  };
  for (unsigned step = 0; isOpen() && step != maxSizeSteps; ++step)
    if (llvm::none_of(graph.tables.getNodes(extent.tensor), moveOn))
      break;

  Builder builder(graph.getContext());
  auto addNumber = [&](int64_t number) {
    return addConstant(Constant(builder.getIndexAttr(number)),
                       builder.getIndexType());
  };
  if (!isOpen())
    return extent.value != noClass ? addClass(extent.value)
                                   : addNumber(extent.size);
  ArrayRef<Node> nodes = graph.tables.getNodes(extent.tensor);
  lacksSize |= graph.getConstant(extent.tensor) != nullptr;
  StepId tensor = addClass(extent.tensor);
  if (graph.getOperator(nodes.front()).real)
    tensor = addNode(graph.getOperator(Form::Round, /*real=*/false),
                     getType(tensor), tensor);
  return addNode(graph.getOperator(
                     builder.getStringAttr(tensor::DimOp::getOperationName()),
                     /*arity=*/2, /*real=*/false),
                 builder.getIndexType(), {tensor, addNumber(extent.dim)});
}

RankedTensorType TensorWriter::getType(ArrayRef<Index> order,
                                       Type element) const {
  return RankedTensorType::get(
      llvm::map_to_vector(order,
                          [&](Index index) { return indices[index].size; }),
      element);
}

AffineMap TensorWriter::getMap(ArrayRef<Index> dims,
                               ArrayRef<Index> subscripts) const {
  Builder builder(graph.getContext());
  SmallVector<AffineExpr> results;
  for (Index index : subscripts)
    results.push_back(
        index == pinned
            ? builder.getAffineConstantExpr(0)
            : builder.getAffineDimExpr(llvm::find(dims, index) - dims.begin()));
  return AffineMap::get(dims.size(), /*symbolCount=*/0, results,
                        graph.getContext());
}

StepId TensorWriter::arrange(const Labelled &tensor, ArrayRef<Index> order) {
  Type type = getType(order, getElementTypeOrSelf(getType(tensor.value)));
  if (const Constant *constant = getConstant(tensor.value))
    return addConstant(*constant, type);
  AffineMap map = getMap(order, tensor.subscripts);
  if (map.isIdentity() && getType(tensor.value) == type)
    return tensor.value;
  SmallVector<StepId> sizes;
  for (Index index : order)
    if (ShapedType::isDynamic(indices[index].size))
      sizes.push_back(getSize(index));
  return addView(tensor.value, map, type, sizes);
}

Labelled TensorWriter::expand(StepId source, ArrayRef<Index> subscripts,
                              ArrayRef<unsigned> groups) {
  if (subscripts.size() == groups.size())
    return {source, Subscripts(subscripts)};
  auto type = cast<RankedTensorType>(getType(source));
  lacksSize |=
      !type.hasStaticShape() || llvm::any_of(subscripts, [&](Index index) {
        return index != pinned && ShapedType::isDynamic(indices[index].size);
      });
  SmallVector<int64_t> shape;
  SmallVector<ReassociationIndices> reassociation;
  for (auto [length, size] : llvm::zip_equal(groups, type.getShape())) {
    ReassociationIndices &dims = reassociation.emplace_back();
    while (dims.size() != length) {
      dims.push_back(static_cast<int64_t>(shape.size()));
      shape.push_back(length == 1 ? size
                                  : indices[subscripts[shape.size()]].size);
    }
  }
  Builder builder(graph.getContext());
  NamedAttribute properties[] = {
      {"reassociation",
       getReassociationIndicesAttribute(builder, reassociation)},
      {"static_output_shape", builder.getDenseI64ArrayAttr(shape)}};
  return {addNode(getOperator(tensor::ExpandShapeOp::getOperationName(), 1),
                  type.clone(shape), source,
                  builder.getDictionaryAttr(properties)),
          Subscripts(subscripts)};
}

Labelled TensorWriter::squeeze(const Labelled &tensor) {
  Subscripts order = subtract(tensor.subscripts, pinned);
  if (order.size() == tensor.subscripts.size())
    return tensor;
  return {arrange(tensor, order), order};
}

Labelled TensorWriter::map(OperatorId op, ArrayRef<Labelled> operands,
                           ArrayRef<Index> order, Type element,
                           DictionaryAttr properties) {
  bool isScalar =
      order.empty() && llvm::none_of(operands, [&](const Labelled &operand) {
        return isa<TensorType>(getType(operand.value));
      });
  SmallVector<StepId> steps;
  for (const Labelled &operand : operands)
    steps.push_back(isScalar ? operand.value : arrange(operand, order));
  return {addNode(op, isScalar ? element : getType(order, element), steps,
                  properties),
          Subscripts(order)};
}

Labelled TensorWriter::reduce(const Labelled &source, StringAttr combiner,
                              StepId init, ArrayRef<Index> kept) {
  Labelled terms = squeeze(source);
  SmallVector<int64_t> dimensions;
  for (auto [dim, index] : llvm::enumerate(terms.subscripts))
    if (!llvm::is_contained(kept, index))
      dimensions.push_back(dim);
  Subscripts order = intersect(terms.subscripts, kept);
  return {addReduce(terms.value, init, combiner, dimensions,
                    getType(order, getType(init))),
          order};
}

Labelled TensorWriter::contract(Labelled lhs, Labelled rhs, StepId init,
                                ArrayRef<Index> kept) {
  lhs = squeeze(lhs);
  rhs = squeeze(rhs);
  Subscripts order =
      intersect(kept, eqsat::unite(lhs.subscripts, rhs.subscripts));
  // The rows come from the left, as in a matrix product.
  Subscripts unshared =
      subtract(order, intersect(lhs.subscripts, rhs.subscripts));
  if (!unshared.empty() && !llvm::is_contained(lhs.subscripts, unshared[0]))
    std::swap(lhs, rhs);
  Subscripts loops = eqsat::unite(order, lhs.subscripts);
  return {addContract(
              {lhs.value, rhs.value},
              {getMap(loops, lhs.subscripts), getMap(loops, rhs.subscripts)},
              init, getType(order, getElementTypeOrSelf(getType(init)))),
          order};
}

void TensorWriter::uniteAs(const Labelled &tensor, ArrayRef<Index> order) {
  StepId result = arrange(tensor, order);
  bool isSplat = getConstant(result) &&
                 !cast<ShapedType>(getType(result)).hasStaticShape();
  if (!lacksSize && !isSplat)
    unite(result);
}

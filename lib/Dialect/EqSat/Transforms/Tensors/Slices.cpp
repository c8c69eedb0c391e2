//===- Slices.cpp - Computing only what a slice keeps ---------------------===//

#include "../WrittenForms.h"
#include "Rewrites.h"
#include "Writer.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::eqsat;
using StepId = Derivation::StepId;

/// How many ops a slice is moved through, along any one path.
constexpr unsigned maxDepth = 64;

namespace {
/// Moves one slice up through the values that nothing else uses.
class Slicer {
public:
  Slicer(ValueGraph &graph, const WrittenForms &written, TensorWriter &writer)
      : graph(graph), written(written), writer(writer) {}

  StepId slice(ClassId id, const Spans &spans, unsigned depth = 0);

private:
  std::optional<StepId> sliceOperands(Node node, const Spans &spans,
                                      unsigned depth);
  std::optional<StepId> slicePiece(Node concat, Spans spans, unsigned depth);
  /// Slices `id`, which `map` indexes by loops of which `spans` has the first.
  StepId sliceBy(AffineMap map, ClassId id, const Spans &spans, unsigned depth);

  ValueGraph &graph;
  const WrittenForms &written;
  TensorWriter &writer;
};
} // namespace

/// No slice of an empty tensor verifies.
static bool canSlice(Type type) {
  auto tensor = dyn_cast<TensorType>(type);
  return !tensor || (tensor.hasStaticShape() && tensor.getNumElements() != 0);
}

StepId Slicer::slice(ClassId id, const Spans &spans, unsigned depth) {
  if (!isa<TensorType>(graph.getType(id)))
    return writer.addClass(id);
  std::optional<Node> form = written.forms[id];
  if (form && depth != maxDepth && spans != getWhole(graph.getType(id)) &&
      llvm::all_of(graph.tables.getChildren(*form), [&](ClassId child) {
        return canSlice(graph.getType(child));
      })) {
    std::optional<StepId> step =
        isOp(graph, *form, tensor::ConcatOp::getOperationName())
            ? slicePiece(*form, spans, depth + 1)
        : written.uses[id] == 1 ? sliceOperands(*form, spans, depth + 1)
                                : std::nullopt;
    if (step) {
      writer.lookThrough(*form);
      return *step;
    }
  }
  return writer.addSlice(writer.addClass(id), spans);
}

StepId Slicer::sliceBy(AffineMap map, ClassId id, const Spans &spans,
                       unsigned depth) {
  if (!isa<TensorType>(graph.getType(id)))
    return writer.addClass(id);
  Spans own = getWhole(graph.getType(id));
  for (auto [span, expr] : llvm::zip_equal(own, map.getResults()))
    if (auto loop = dyn_cast<AffineDimExpr>(expr);
        loop && loop.getPosition() < spans.size())
      span = spans[loop.getPosition()];
  return slice(id, own, depth);
}

std::optional<StepId> Slicer::slicePiece(Node concat, Spans spans,
                                         unsigned depth) {
  auto dim = getProperty<IntegerAttr>(graph, concat, "dim");
  if (!dim || dim.getValue().uge(spans.size()))
    return std::nullopt;
  Span &span = spans[dim.getInt()];
  for (ClassId piece : graph.tables.getChildren(concat)) {
    auto type = dyn_cast<RankedTensorType>(graph.getType(piece));
    if (!type || type.getShape().size() != spans.size() || span.offset < 0)
      break;
    int64_t size = type.getDimSize(dim.getInt());
    if (span.offset + (span.size - 1) * span.stride < size)
      return slice(piece, spans, depth);
    span.offset -= size;
  }
  return std::nullopt;
}

std::optional<StepId> Slicer::sliceOperands(Node node, const Spans &spans,
                                            unsigned depth) {
  const ValueGraph::Payload &payload = graph.getPayload(node);
  Type type = cast<RankedTensorType>(payload.type)
                  .clone(llvm::map_to_vector(
                      spans, [](const Span &span) { return span.size; }));
  if (std::optional<ViewNode> view = ViewNode::get(graph, node))
    return writer.addView(sliceBy(view->shape.map, view->source, spans, depth),
                          view->shape.map, type);

  SmallVector<StepId> operands;
  if (std::optional<ContractNode> contract = ContractNode::get(graph, node)) {
    for (auto [operand, map] : llvm::zip(contract->operands, contract->maps))
      operands.push_back(sliceBy(map, operand, spans, depth));
    operands.push_back(slice(contract->init, spans, depth));
  } else if (std::optional<ReduceNode> reduce = ReduceNode::get(graph, node)) {
    Spans own = getWhole(graph.getType(reduce->source));
    const Span *next = spans.begin();
    for (auto [dim, span] : llvm::enumerate(own))
      if (!llvm::is_contained(reduce->dimensions, int64_t(dim)))
        span = *next++;
    operands = {slice(reduce->source, own, depth),
                slice(reduce->init, spans, depth)};
  } else if (isElementwise(graph, node)) {
    for (ClassId child : graph.tables.getChildren(node))
      operands.push_back(slice(child, spans, depth));
  } else {
    return std::nullopt;
  }
  return writer.addNode(node.op, type, operands,
                        cast_if_present<DictionaryAttr>(payload.data));
}

void eqsat::narrowSlices(ValueGraph &graph) {
  std::optional<WrittenForms> written;
  for (Node node : graph.tables.getNodes()) {
    std::optional<SliceNode> slice = SliceNode::get(graph, node);
    if (!slice || !canSlice(graph.getType(slice->source)))
      continue;
    if (!written)
      written.emplace(graph);
    Indices indices(graph);
    TensorWriter writer(graph, node, "narrow-slice", indices);
    writer.lookThrough(node);
    StepId result =
        Slicer(graph, *written, writer).slice(slice->source, slice->spans);
    auto type = cast<RankedTensorType>(graph.getPayload(node).type);
    if (AffineMap map = rvsdg::getReshapeMap(
            cast<RankedTensorType>(writer.getType(result)), type))
      writer.unite(type == writer.getType(result)
                       ? result
                       : writer.addView(result, map, type));
  }
  graph.rebuild();
}

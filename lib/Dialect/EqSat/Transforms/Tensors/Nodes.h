//===- Nodes.h - The tensor ops among a graph's nodes ---------------------===//

#ifndef SUPEROPT_LIB_DIALECT_EQSAT_TRANSFORMS_TENSORS_NODES_H
#define SUPEROPT_LIB_DIALECT_EQSAT_TRANSFORMS_TENSORS_NODES_H

#include "../ValueGraph.h"

#include "superopt/Dialect/RVSDG/IR/Views.h"

namespace mlir::superopt::eqsat {

// Each `get` gives nothing for another op, and for one that has discardable
// attributes.

struct ViewNode {
  static std::optional<ViewNode> get(const ValueGraph &graph, Node node);

  Node node;
  ClassId source;
  SmallVector<ClassId, 2> sizes;
  rvsdg::ViewShape shape;
};

struct ReduceNode {
  static std::optional<ReduceNode> get(const ValueGraph &graph, Node node);

  ClassId source, init;
  StringAttr combiner;
  ArrayRef<int64_t> dimensions;
};

struct ContractNode {
  static std::optional<ContractNode> get(const ValueGraph &graph, Node node);

  std::array<ClassId, 2> operands;
  std::array<AffineMap, 2> maps;
  ClassId init;
};

/// A `tensor.expand_shape` whose sizes are all static.
struct ExpandNode {
  static std::optional<ExpandNode> get(const ValueGraph &graph, Node node);

  /// How many dimensions each of the source's becomes.
  SmallVector<unsigned, 4> groups;
};

/// What a slice takes of one dimension.
struct Span {
  int64_t offset, size, stride;

  bool operator==(const Span &) const = default;
};
using Spans = SmallVector<Span, 4>;

/// All of a static tensor.
Spans getWhole(Type tensor);

/// A `tensor.extract_slice` whose bounds are all static.
struct SliceNode {
  static std::optional<SliceNode> get(const ValueGraph &graph, Node node);

  ClassId source;
  Spans spans;
};

/// Whether `node` applies the op `name`, with no discardable attribute.
bool isOp(const ValueGraph &graph, Node node, StringRef name);

/// Whether `node` applies a scalar op, free of fast-math flags, to tensors.
bool isElementwise(const ValueGraph &graph, Node node);

/// The property `name` of `node`, if it is an `AttrT`.
template <typename AttrT>
AttrT getProperty(const ValueGraph &graph, Node node, StringRef name) {
  auto all = dyn_cast_if_present<DictionaryAttr>(graph.getPayload(node).data);
  return all ? all.getAs<AttrT>(name) : AttrT();
}

} // namespace mlir::superopt::eqsat

#endif // SUPEROPT_LIB_DIALECT_EQSAT_TRANSFORMS_TENSORS_NODES_H

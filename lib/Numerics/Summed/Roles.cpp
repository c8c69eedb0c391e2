//===- Roles.cpp - What a source does with its leaves ---------------------===//

#include "Roles.h"

#include "mlir/IR/BuiltinTypes.h"
#include "llvm/ADT/IntEqClasses.h"

using namespace mlir;
using namespace mlir::superopt::numerics;

namespace {
/// Finds the dimensions that have one size, and those that hold one another's
/// elements. Each dimension has a number, and so has each scalar.
struct Linker {
  void link(NodeId id);

  unsigned get(NodeId id, unsigned dim) const { return starts.at(id) + dim; }
  void equate(unsigned a, unsigned b) {
    equal.join(a, b);
    related.join(a, b);
  }

  const TensorTape &tape;
  const DenseMap<NodeId, unsigned> &starts;
  std::vector<Role> &roles;
  llvm::IntEqClasses equal{unsigned(roles.size())};
  llvm::IntEqClasses related{unsigned(roles.size())};
};
} // namespace

void Linker::link(NodeId id) {
  const Node &node = tape[id];
  unsigned rank = node.shape.size();
  switch (node.kind) {
  case Node::Input:
  case Node::Splat:
  case Node::Dense:
    return;
  case Node::Size:
    if (uint64_t(node.statics[0]) < tape[node.sizes[0]].shape.size())
      equal.join(get(id, 0), get(node.sizes[0], node.statics[0]));
    return;
  case Node::Map:
  case Node::Concat:
    for (NodeId operand : node.operands)
      for (unsigned dim : llvm::seq(tape[operand].shape.size())) {
        related.join(get(id, dim), get(operand, dim));
        if (node.kind == Node::Map || dim != node.statics[0])
          equal.join(get(id, dim), get(operand, dim));
      }
    return;
  case Node::View:
  case Node::Sum: {
    SmallVector<std::optional<unsigned>> loops(node.maps[0].getNumDims());
    for (unsigned dim : llvm::seq(rank))
      loops[dim] = get(id, dim);
    for (auto [operand, map] : llvm::zip(node.operands, node.maps))
      for (auto [dim, expr] : llvm::enumerate(map.getResults()))
        if (auto loop = dyn_cast<AffineDimExpr>(expr)) {
          std::optional<unsigned> &known = loops[loop.getPosition()];
          known = known.value_or(get(operand, dim));
          equate(*known, get(operand, dim));
          roles[*known].isSummed |= loop.getPosition() >= rank;
        }
    const NodeId *size = node.sizes.begin();
    for (auto [dim, extent] : llvm::enumerate(node.statics))
      if (ShapedType::isDynamic(extent))
        equal.join(get(id, dim), get(*size++, 0));
    if (node.kind == Node::Sum)
      for (unsigned dim : llvm::seq(tape[node.operands.back()].shape.size()))
        equate(get(id, dim), get(node.operands.back(), dim));
    return;
  }
  case Node::Collapse:
  case Node::Expand: {
    NodeId low = id, high = node.operands[0];
    if (node.kind == Node::Expand)
      std::swap(low, high);
    for (unsigned dim : llvm::seq(tape[low].shape.size())) {
      unsigned first = node.dimensions[dim], end = node.dimensions[dim + 1];
      for (unsigned part = first; part < end; ++part)
        related.join(get(low, dim), get(high, part));
      if (first + 1 == end)
        equal.join(get(low, dim), get(high, first));
    }
    return;
  }
  case Node::Slice:
    for (auto [dim, from] : llvm::enumerate(node.dimensions))
      related.join(get(id, dim), get(node.operands[0], from));
    for (unsigned dim : llvm::seq(tape[node.operands[0]].shape.size()))
      roles[get(node.operands[0], dim)].isSliced |= node.statics[dim] != 0;
    return;
  }
}

static bool computesSize(const Node &node, unsigned dim) {
  switch (node.kind) {
  case Node::Collapse:
    return node.dimensions[dim + 1] - node.dimensions[dim] > 1;
  case Node::Concat:
    return dim == node.statics[0];
  default:
    return node.kind == Node::Expand || node.kind == Node::Slice;
  }
}

/// The least and the greatest element of a constant, or of an even sample of a
/// large one.
static SmallVector<Cell, 2> findExtremes(const Node &node) {
  constexpr int64_t maxReads = 1 << 18;
  auto isLess = [&](Cell lhs, Cell rhs) {
    return node.type.format ? lhs.real < rhs.real : lhs.integer < rhs.integer;
  };
  int64_t count = ShapedType::getNumElements(node.shape);
  SmallVector<Cell, 2> extremes;
  for (int64_t at = 0; at < count; at += count / maxReads | 1) {
    Cell cell = node.read(at);
    if (node.type.format && std::isnan(cell.real))
      continue;
    extremes.resize(2, cell);
    extremes = {std::min(extremes[0], cell, isLess),
                std::max(extremes[1], cell, isLess)};
  }
  return extremes;
}

Roles::Roles(const TensorTape &tape, NodeId source) {
  SmallVector<NodeId> ids = tape.slice(source, /*sizes=*/true);
  for (NodeId id : ids) {
    starts[id] = roles.size();
    roles.resize(roles.size() + std::max<size_t>(1, tape[id].shape.size()));
  }
  Linker linker{tape, starts, roles};
  for (NodeId id : ids) {
    linker.link(id);
    if (tape[id].isContraction())
      findWeights(tape, id);
  }
  for (NodeId id : ids)
    if (tape[id].kind == Node::Dense && !getWeighted(id))
      extremes[id] = findExtremes(tape[id]);

  for (NodeId id : llvm::reverse(ids))
    for (auto [dim, size] : llvm::enumerate(tape[id].shape)) {
      Role &leader = roles[linker.equal.findLeader(linker.get(id, dim))];
      if (ShapedType::isStatic(size))
        leader.size = size;
      else if (computesSize(tape[id], dim))
        leader.origin = {id, dim};
    }
  for (auto [number, role] : llvm::enumerate(roles)) {
    Role &leader = roles[linker.related.findLeader(number)];
    leader.isSummed |= role.isSummed;
    leader.isSliced |= role.isSliced;
  }
  for (auto [number, role] : llvm::enumerate(roles)) {
    const Role &leader = roles[linker.related.findLeader(number)];
    const Role &equal = roles[linker.equal.findLeader(number)];
    role = {equal.size, leader.isSummed, leader.isSliced, equal.origin};
  }
}

/// The leaf that `id` is but for its layout and its type.
static std::optional<NodeId> findLeaf(const TensorTape &tape, NodeId id) {
  while (tape[id].operands.size() == 1)
    id = tape[id].operands[0];
  bool isLeaf = tape[id].kind == Node::Input || tape[id].kind == Node::Dense;
  return isLeaf ? std::optional(id) : std::nullopt;
}

void Roles::findWeights(const TensorTape &tape, NodeId contraction) {
  std::optional<NodeId> lhs = findLeaf(tape, tape[contraction].operands[0]);
  std::optional<NodeId> rhs = findLeaf(tape, tape[contraction].operands[1]);
  if (lhs != rhs)
    weights.try_emplace(lhs && (!rhs || tape[*lhs].kind == Node::Dense) ? *lhs
                                                                        : *rhs,
                        contraction);
}

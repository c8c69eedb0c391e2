//===- Joins.cpp - Products that share an operand, as one -----------------===//
//
// `x @ a` and `x @ b` are slices of `x @ [a b]`, which reads `x` once and takes
// one launch.
//
//===----------------------------------------------------------------------===//

#include "Survey.h"
#include "Writer.h"

#include "superopt/Dialect/EqSat/Transforms/TensorRules.h"
#include "superopt/Dialect/RVSDG/IR/RVSDG.h"
#include "superopt/Target/Elements.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::eqsat;
using StepId = Derivation::StepId;

/// The most products that become one.
constexpr size_t maxMembers = 16;

namespace {
/// A product, as a shared operand and one of its own.
struct Member {
  Node node;
  ContractNode contract;
  /// The position of its own operand.
  unsigned side;
  /// The dimension along which the results are joined, and the operands.
  unsigned resultDim, operandDim;

  ClassId getOwn() const { return contract.operands[side]; }
  ClassId getShared() const { return contract.operands[1 - side]; }
};
} // namespace

static Type resize(Type tensor, unsigned dim, int64_t size) {
  auto type = cast<RankedTensorType>(tensor);
  SmallVector<int64_t> shape(type.getShape());
  shape[dim] = size;
  return type.clone(shape);
}

static std::optional<Member> getMember(ValueGraph &graph, Survey &survey,
                                       Node node, unsigned side) {
  ContractNode contract = *ContractNode::get(graph, node);
  ClassId &own = contract.operands[side];
  AffineMap &map = contract.maps[side];
  if (survey[own].role == Role::View)
    if (ViewNode view = *ViewNode::get(graph, *survey.forms[own]);
        view.shape.map.isPermutation()) {
      own = view.source;
      map = view.shape.map.compose(map);
    }

  auto type = cast<RankedTensorType>(graph.getPayload(node).type);
  // An operand that waits for a product might wait for the joined one.
  if (!type.hasStaticShape() || survey[own].followsProduct ||
      !cast<ShapedType>(graph.getType(own)).hasStaticShape() ||
      isa<TensorType>(graph.getType(contract.init)) ||
      !rvsdg::ContractOp::areValidMaps(contract.maps[0], contract.maps[1],
                                       type.getRank()))
    return std::nullopt;
  for (unsigned dim : llvm::reverse(llvm::seq<unsigned>(type.getRank())))
    if (!contract.maps[1 - side].isFunctionOfDim(dim))
      return Member{
          node, contract, side, dim,
          *map.getResultPosition(getAffineDimExpr(dim, graph.getContext()))};
  return std::nullopt;
}

/// Whether the operands are joined for free, or for less than it saves.
static bool mayPay(ValueGraph &graph, Survey &survey,
                   ArrayRef<Member> members) {
  double copied = 0;
  bool folds = true;
  for (const Member &member : members) {
    copied += countElements(graph.getType(member.getOwn()));
    folds &= survey[member.getOwn()].constantSize.has_value();
  }
  return folds ||
         copied <= countElements(graph.getType(members[0].getShared()));
}

static void join(ValueGraph &graph, ArrayRef<Member> members) {
  auto getWidth = [&](const Member &member) {
    return cast<ShapedType>(graph.getType(member.getOwn()))
        .getDimSize(member.operandDim);
  };
  int64_t width = llvm::sum_of(llvm::map_range(members, getWidth), int64_t(0));
  int64_t offset = 0;
  Builder builder(graph.getContext());
  for (const Member &member : members) {
    Indices indices(graph);
    TensorWriter writer(graph, member.node, joinProductsRule, indices);
    SmallVector<StepId> pieces;
    for (const Member &other : members) {
      writer.lookThrough(other.node);
      pieces.push_back(writer.addClass(other.getOwn()));
    }
    std::array<StepId, 2> operands;
    operands[1 - member.side] = writer.addClass(member.getShared());
    operands[member.side] = writer.addNode(
        writer.getOperator(tensor::ConcatOp::getOperationName(), pieces.size()),
        resize(graph.getType(member.getOwn()), member.operandDim, width),
        pieces,
        builder.getDictionaryAttr(builder.getNamedAttr(
            "dim", builder.getI64IntegerAttr(member.operandDim))));

    Type type = graph.getPayload(member.node).type;
    StepId joined = writer.addContract(operands, member.contract.maps,
                                       writer.addClass(member.contract.init),
                                       resize(type, member.resultDim, width));
    Spans spans = getWhole(type);
    spans[member.resultDim].offset = offset;
    offset += getWidth(member);
    writer.unite(writer.addSlice(joined, spans));
  }
}

void eqsat::joinProducts(ValueGraph &graph, Survey &survey) {
  using Key = std::tuple<ClassId, ClassId, AffineMap, AffineMap, Type, Type>;
  DenseSet<ClassId> joined;
  for (unsigned side : {1, 0}) {
    llvm::MapVector<Key, SmallVector<Member, 0>> groups;
    for (auto [id, form] : llvm::enumerate(survey.forms)) {
      if (!survey.uses[id] || survey[id].role != Role::Contract ||
          joined.contains(id))
        continue;
      std::optional<Member> member = getMember(graph, survey, *form, side);
      if (!member)
        continue;
      SmallVector<Member, 0> &group = groups[{
          member->getShared(), member->contract.init, member->contract.maps[0],
          member->contract.maps[1],
          resize(graph.getType(member->getOwn()), member->operandDim, 1),
          resize(graph.getType(id), member->resultDim, 1)}];
      if (group.size() != maxMembers)
        group.push_back(*member);
    }
    for (auto &[key, members] : groups) {
      if (members.size() < 2 || !mayPay(graph, survey, members))
        continue;
      join(graph, members);
      for (const Member &member : members)
        joined.insert(graph.tables.getClass(member.node));
    }
  }
}

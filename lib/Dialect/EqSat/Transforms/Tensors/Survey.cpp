//===- Survey.cpp - What each tensor class is made of ---------------------===//

#include "Survey.h"

#include "superopt/Dialect/RVSDG/IR/Skeleton.h"
#include "superopt/Dialect/RVSDG/IR/Work.h"
#include "superopt/Target/Elements.h"

#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::eqsat;
using Form = ValueGraph::Form;

static bool isEmpty(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  return tensor && llvm::is_contained(tensor.getShape(), 0);
}

Role Survey::getRole(const ValueGraph &graph, Node node) const {
  const ValueGraph::Operator &op = graph.getOperator(node);
  ArrayRef<ClassId> children = graph.tables.getChildren(node);
  // A sum of no terms is 0, whatever it would be scaled by.
  if (!op.real || llvm::any_of(children, [&](ClassId child) {
        return isEmpty(graph.getType(child));
      }))
    return Role::None;
  if (ViewNode::get(graph, node))
    return Role::View;
  if (ExpandNode::get(graph, node))
    return Role::Expand;
  if (ContractNode::get(graph, node))
    return Role::Contract;
  if (std::optional<ReduceNode> reduce = ReduceNode::get(graph, node))
    return reduce->combiner == "arith.addf" ? Role::Sum : Role::None;
  if (!isElementwise(graph, node))
    return Role::None;

  Role role = llvm::StringSwitch<Role>(op.name)
                  .Case("arith.extf", Role::Extend)
                  .Case("arith.truncf", Role::Truncate)
                  .Case("arith.negf", Role::Negate)
                  .Case("arith.mulf", Role::Multiply)
                  .Case("arith.divf", Role::Divide)
                  .Case("arith.addf", Role::Add)
                  .Case("arith.subf", Role::Subtract)
                  .Default(Role::None);
  if (role != Role::Divide)
    return role;
  if (const Constant *divisor = graph.getConstant(children[1]))
    return *divisor->number == 0 ? Role::None : role;
  return traits[children[1]].role == Role::View &&
                 ViewNode::get(graph, *forms[children[1]])->shape.broadcasts()
             ? role
             : Role::None;
}

static bool diverges(const ValueGraph &graph, Node node) {
  if (std::optional<ReduceNode> reduce = ReduceNode::get(graph, node))
    return reduce->combiner != "arith.addf";
  StringAttr name = graph.getOperator(node).name;
  if (name && name == "arith.divf")
    return !graph.getConstant(graph.tables.getChildren(node).back());
  return name && llvm::is_contained({"math.rsqrt", "math.powf", "math.fpowi",
                                     "math.log", "math.log2", "math.log10"},
                                    name.getValue());
}

void Survey::visit(const ValueGraph &graph, Node node, Traits &own) {
  const ValueGraph::Operator &op = graph.getOperator(node);
  const ValueGraph::Payload &payload = graph.getPayload(node);
  own.role = getRole(graph, node);
  own.cost = countElements(payload.type);
  own.holdsProduct = own.role == Role::Contract;
  own.holdsSum = own.holdsProduct || own.role == Role::Sum;
  own.followsReduction = ReduceNode::get(graph, node).has_value();

  std::optional<double> held = 0;
  SmallVector<Type> operands;
  for (ClassId child : graph.tables.getChildren(node)) {
    const Traits &part = traits[child];
    if (own.role != Role::None && uses[child] == 1) {
      own.holdsSum |= part.holdsSum;
      own.holdsProduct |= part.holdsProduct || (own.role == Role::Sum &&
                                                part.role == Role::Multiply);
    }
    own.followsProduct |= part.followsProduct;
    own.followsReduction |= part.followsReduction;
    if (!graph.getConstant(child))
      held = held && part.constantSize
                 ? std::optional(*held + *part.constantSize)
                 : std::nullopt;
    operands.push_back(graph.getType(child));
  }
  if (ContractNode::get(graph, node)) {
    own.followsProduct = true;
    own.followsReduction = false;
  }

  if (op.form == Form::Lift || op.form == Form::Round)
    own.constantSize = held;
  else if (held && op.form == Form::Op && op.plain)
    own.constantSize =
        rvsdg::Work::get(op.name, cast_if_present<DictionaryAttr>(payload.data),
                         operands, payload.type)
            .getFoldedSize(*held);
}

Leaves eqsat::getLeaves(GraphOp op) {
  Leaves leaves;
  rvsdg::walkSkeleton(*op->getParentRegion(), [&](Operation *tie) {
    if (auto bind = dyn_cast<BindOp>(tie))
      leaves[bind.getIdAttr()] = bind.getValue();
  });
  return leaves;
}

Survey::Survey(ValueGraph &graph, const Leaves &leaves)
    : WrittenForms(graph), traits(forms.size()) {
  for (auto [form, own] : llvm::zip_equal(forms, traits)) {
    if (!form)
      continue;
    own.mayDiverge =
        diverges(graph, *form) ||
        (!ContractNode::get(graph, *form) &&
         llvm::any_of(graph.tables.getChildren(*form),
                      [&](ClassId child) { return traits[child].mayDiverge; }));
    if (!isa<RankedTensorType>(graph.getPayload(*form).type))
      continue;
    if (graph.getOperator(*form).form != Form::Leaf)
      visit(graph, *form, own);
    else if (Value value = leaves.lookup(graph.getPayload(*form).data))
      own.constantSize = rvsdg::getConstantSize(value);
  }
}

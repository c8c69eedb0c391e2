//===- ValueGraph.cpp - An eqsat.graph in the engine's tables -------------===//

#include "ValueGraph.h"

#include "mlir/IR/Builders.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::eqsat;
using egraph::OperatorId;

static DictionaryAttr nullIfEmpty(DictionaryAttr dictionary) {
  return dictionary && !dictionary.empty() ? dictionary : nullptr;
}

OperatorId ValueGraph::intern(Form form, bool real, bool plain, StringAttr name,
                              unsigned arity) {
  auto [entry, isNew] =
      operatorIds.try_emplace({form, 2 * real + plain, name, arity});
  if (isNew) {
    const ScalarOp *op = name ? ScalarOp::lookup(name) : nullptr;
    if (op && op->arity != arity)
      op = nullptr;
    operators.push_back({form, real, plain, name, op});
    entry->second =
        tables.addOperator(arity, op && op->trait == ScalarOp::Commutative);
  }
  return entry->second;
}

uint32_t ValueGraph::intern(Type type, Attribute data,
                            DictionaryAttr attributes) {
  auto [entry, isNew] =
      payloadIds.try_emplace({type, data, attributes}, payloads.size());
  if (isNew)
    payloads.push_back({type, data, attributes, std::nullopt});
  return entry->second;
}

uint32_t ValueGraph::intern(Type type, const Constant &constant,
                            DictionaryAttr attributes) {
  Attribute data = constant.bits;
  if (!data)
    data = StringAttr::get(type.getContext(), constant.number->str());
  uint32_t payload = intern(type, data, attributes);
  if (!payloads[payload].constant)
    payloads[payload].constant = constant;
  return payload;
}

OperatorId ValueGraph::getOperator(const ScalarOp &op, bool real) {
  return intern(Form::Op, real, /*plain=*/true,
                StringAttr::get(graphOp.getContext(), op.name), op.arity);
}

Location ValueGraph::getLoc(Node node) const {
  return sourceNodes[tables.getOrigin(node) & ~derivedBit]->getLoc();
}

//===----------------------------------------------------------------------===//
// Loading
//===----------------------------------------------------------------------===//

void ValueGraph::load(Operation *node, ClassId id, ArrayRef<ClassId> children) {
  Type type = getType(id);
  DictionaryAttr attributes = nullIfEmpty(node->getDiscardableAttrDictionary());
  auto add = [&](Form form, uint32_t payload, StringAttr name = nullptr) {
    bool plain = !attributes && !(name && payloads[payload].data);
    OperatorId op =
        intern(form, classOps[id].getReal(), plain, name, children.size());
    tables.add(op, payload, children, sourceNodes.size(), id);
    sourceNodes.push_back(node);
  };
  llvm::TypeSwitch<Operation *>(node)
      .Case([&](NodeOp op) {
        add(Form::Op,
            intern(type, nullIfEmpty(op.getOpPropertiesAttr()), attributes),
            op.getOpNameAttr());
      })
      .Case([&](LeafOp op) {
        add(Form::Leaf, intern(type, op.getIdAttr(), attributes));
      })
      .Case([&](ConstantOp op) {
        add(Form::Constant, intern(type, Constant(op.getValue()), attributes));
      })
      .Case([&](RationalOp op) {
        Constant value(*Rational::parse(op.getValue()));
        add(Form::Constant, intern(type, value, attributes));
      })
      .Case([&](ProjectOp op) {
        add(Form::Project, intern(type, op.getIndexAttr(), attributes));
      })
      .Case<LiftOp, RoundOp>([&](auto op) {
        add(isa<LiftOp>(node) ? Form::Lift : Form::Round,
            intern(type, Attribute(), attributes));
      });
}

ValueGraph::ValueGraph(GraphOp op) : graphOp(op) {
  DenseMap<Value, ClassId> ids;
  for (ClassOp classOp : op.getOps<ClassOp>()) {
    ids[classOp] = tables.addClass();
    classOps.push_back(classOp);
    classes.push_back({classOp.getValueType()});
  }
  for (auto [id, classOp] : llvm::enumerate(classOps)) {
    for (Operation &node : *classOp.getBody()) {
      SmallVector<ClassId> children;
      for (Value operand : node.getOperands())
        children.push_back(ids.at(operand));
      load(&node, id, children);
    }
  }
}

//===----------------------------------------------------------------------===//
// Adding
//===----------------------------------------------------------------------===//

ClassId ValueGraph::derive(OperatorId op, uint32_t payload,
                           ArrayRef<ClassId> children, Node cause,
                           ClassId into) {
  ClassId id = tables.add(op, payload, children,
                          tables.getOrigin(cause) | derivedBit, into);
  if (id == classes.size())
    classes.push_back({payloads[payload].type});
  return id;
}

ClassId ValueGraph::addOp(OperatorId op, Type type, DictionaryAttr properties,
                          ArrayRef<ClassId> children, Node cause,
                          ClassId into) {
  return derive(op, intern(type, properties, /*attributes=*/nullptr), children,
                cause, into);
}

ClassId ValueGraph::addConstant(const Constant &constant, Type type, Node cause,
                                ClassId into) {
  OperatorId op = intern(Form::Constant, /*real=*/!constant.bits,
                         /*plain=*/true, /*name=*/nullptr, /*arity=*/0);
  uint32_t payload = intern(type, constant, /*attributes=*/nullptr);
  ClassId id = derive(op, payload, {}, cause, into);
  for (ClassId known : {id, into})
    if (known != egraph::noClass && !getConstant(known))
      setConstant(known, &*payloads[payload].constant);
  return id;
}

//===----------------------------------------------------------------------===//
// Writing back
//===----------------------------------------------------------------------===//

void ValueGraph::writeDerived(OpBuilder &builder, Node node) {
  const Operator &op = getOperator(node);
  Attribute data = getPayload(node).data;
  Location loc = getLoc(node);
  if (op.form == Form::Constant) {
    if (op.real)
      RationalOp::create(builder, loc, cast<StringAttr>(data));
    else
      ConstantOp::create(builder, loc, cast<TypedAttr>(data));
    return;
  }
  // No finite term uses a node that is its own child.
  if (llvm::is_contained(tables.getChildren(node), tables.getClass(node)))
    return;
  SmallVector<Value> operands;
  for (ClassId child : tables.getChildren(node))
    operands.push_back(classOps[child]);
  // By custom, a constant is the right operand.
  if (tables.isCommutative(node.op) && getConstant(tables.getChildren(node)[0]))
    std::swap(operands[0], operands[1]);
  NodeOp::create(builder, loc, op.name, operands,
                 cast_if_present<DictionaryAttr>(data));
}

void ValueGraph::writeBack() {
  // A joined class has the id of its older part, so the ops of the input stay.
  size_t numLoaded = classOps.size();
  if (numLoaded == 0)
    return;
  OpBuilder builder(graphOp.getContext());
  builder.setInsertionPointAfter(classOps.back());
  classOps.resize(tables.getNumIds());
  for (ClassId id = numLoaded; id < classOps.size(); ++id) {
    if (tables.find(id) != id)
      continue;
    Node first = tables.getNodes(id).front();
    classOps[id] = ClassOp::create(builder, getLoc(first),
                                   ClassType::get(builder.getContext()),
                                   getType(id), getOperator(first).real);
    classOps[id].getBodyRegion().emplaceBlock();
  }

  std::vector<bool> kept(sourceNodes.size());
  auto getRank = [&](Node node) {
    return std::tuple(std::min(tables.getOrigin(node), derivedBit), node.op,
                      node.row);
  };
  for (ClassId id = 0; id < classOps.size(); ++id) {
    SmallVector<Node> nodes(tables.getNodes(id));
    llvm::sort(nodes, [&](Node a, Node b) { return getRank(a) < getRank(b); });
    for (Node node : nodes) {
      Block *body = classOps[id].getBody();
      if (uint32_t origin = tables.getOrigin(node); origin < derivedBit) {
        sourceNodes[origin]->moveBefore(body, body->end());
        kept[origin] = true;
      } else {
        builder.setInsertionPointToEnd(body);
        writeDerived(builder, node);
      }
    }
  }

  for (auto [origin, node] : llvm::enumerate(sourceNodes))
    if (!kept[origin])
      node->erase();
  for (ClassId id = 0; id < numLoaded; ++id) {
    if (ClassId leader = tables.find(id); leader != id) {
      classOps[id].replaceAllUsesWith(classOps[leader].getResult());
      classOps[id].erase();
    }
  }
}

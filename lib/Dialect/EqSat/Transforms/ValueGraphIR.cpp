//===- ValueGraphIR.cpp - Loading an eqsat.graph and writing it back ------===//

#include "ValueGraph.h"

#include "superopt/Dialect/EqSat/Transforms/ClassRange.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::eqsat;
using Predicate = arith::CmpIPredicate;

constexpr StringLiteral predicateName = "predicate";
/// The variant of a comparison without a valid predicate.
constexpr unsigned noPredicate = 255;
/// Each pair compares alike once its operands are exchanged.
constexpr std::pair<Predicate, Predicate> mirrors[] = {
    {Predicate::sgt, Predicate::slt},
    {Predicate::sge, Predicate::sle},
    {Predicate::ugt, Predicate::ult},
    {Predicate::uge, Predicate::ule}};

DictionaryAttr eqsat::getDefaultProperties(OperationName name) {
  if (!name.isRegistered())
    return nullptr;
  OwningOpRef<Operation *> op = Operation::create(
      OperationState(UnknownLoc::get(name.getContext()), name));
  return dyn_cast_if_present<DictionaryAttr>(op->getPropertiesAsAttribute());
}

DictionaryAttr
eqsat::filterProperties(DictionaryAttr properties,
                        function_ref<bool(NamedAttribute)> keep) {
  if (!properties)
    return nullptr;
  SmallVector<NamedAttribute> kept;
  llvm::copy_if(properties, std::back_inserter(kept), keep);
  if (kept.empty())
    return nullptr;
  return kept.size() == properties.size()
             ? properties
             : DictionaryAttr::getWithSorted(properties.getContext(), kept);
}

std::optional<unsigned> eqsat::getMirroredPredicate(unsigned predicate) {
  for (auto [greater, less] : mirrors)
    if (predicate == static_cast<unsigned>(greater))
      return static_cast<unsigned>(less);
  return std::nullopt;
}

DictionaryAttr eqsat::withPredicate(MLIRContext *context,
                                    DictionaryAttr properties,
                                    unsigned predicate) {
  NamedAttrList entries(properties);
  entries.set(predicateName, Builder(context).getI64IntegerAttr(predicate));
  return entries.getDictionary(context);
}

static DictionaryAttr getAttributes(Operation *node) {
  DictionaryAttr attributes = node->getDiscardableAttrDictionary();
  return attributes.empty() ? nullptr : attributes;
}

static bool isNoPoisonFlag(NamedAttribute property) {
  return !hasAny(getFlags(property).value_or(Flags::None), Flags::Poison);
}

static bool hasFastMath(Operation &node) {
  auto op = dyn_cast<NodeOp>(node);
  return op && op.getOpProperties() &&
         llvm::any_of(*op.getOpProperties(), [](NamedAttribute property) {
           return hasAny(getFlags(property).value_or(Flags::None),
                         Flags::FastMath);
         });
}

//===----------------------------------------------------------------------===//
// Loading
//===----------------------------------------------------------------------===//

void ValueGraph::loadNode(Operation *node, Operator op, uint32_t payload,
                          ClassId id, ArrayRef<ClassId> children) {
  auto rules = dyn_cast_if_present<ArrayAttr>(
      node->getInherentAttr("rules").value_or(nullptr));
  op.real = classOps[id].getReal();
  op.plain = !payloads[payload].attributes;
  auto source = static_cast<uint32_t>(sourceNodes.size());
  sourceNodes.push_back(node);
  origins.push_back({source, /*derived=*/false, ruleSets.get(rules)});
  ruleSets.add(classes[id].nodeRules,
               ruleSets.getAssumed(origins.back().rules));
  tables.add(intern(op, children.size()), payload, children, source, id);
}

/// The number that a constant op of another dialect gives, or null.
static TypedAttr getForeignConstant(NodeOp node, Type type) {
  OperationName name(node.getOpName(), node.getContext());
  if (!name.hasTrait<OpTrait::ConstantLike>() || !node.getOpProperties())
    return nullptr;
  auto value = node.getOpProperties()->getAs<TypedAttr>("value");
  return isa_and_present<IntegerAttr, FloatAttr>(value) &&
                 value.getType() == type
             ? value
             : nullptr;
}

void ValueGraph::loadOp(NodeOp node, ClassId id,
                        MutableArrayRef<ClassId> children) {
  Operator op{.form = Form::Op, .name = node.getOpNameAttr()};
  const ScalarOp *scalarOp = ScalarOp::lookup(op.name);
  DictionaryAttr properties = node.getOpPropertiesAttr();
  if (properties) {
    auto [entry, isNew] = defaultProperties.try_emplace(op.name);
    if (isNew)
      entry->second = getDefaultProperties({op.name, getContext()});
    DictionaryAttr defaults = entry->second;
    properties = filterProperties(properties, [&](NamedAttribute property) {
      if (defaults && defaults.get(property.getName()) == property.getValue())
        return false;
      return keyPoisonFlags || isNoPoisonFlag(property);
    });
  }

  if (scalarOp && (scalarOp->signature == ScalarOp::IntegerComparison ||
                   scalarOp->signature == ScalarOp::FloatComparison)) {
    auto predicate =
        properties ? properties.getAs<IntegerAttr>(predicateName) : nullptr;
    op.variant = predicate ? predicate.getValue().getLimitedValue(noPredicate)
                           : noPredicate;
    if (std::optional<unsigned> mirrored = getMirroredPredicate(op.variant);
        mirrored && scalarOp->signature == ScalarOp::IntegerComparison) {
      op.variant = *mirrored;
      properties = withPredicate(getContext(), properties, *mirrored);
      std::ranges::reverse(children);
    }
  }

  // The later nodes of a one-way class were added for that class alone.
  Operation &first = node->getBlock()->front();
  ClassId owner = node != &first && hasFastMath(first) ? id : noClass;
  uint32_t payload =
      intern(getType(id), properties, getAttributes(node), owner);
  loadNode(node, op, payload, id, children);

  if (!children.empty())
    return;
  if (TypedAttr value = getForeignConstant(node, getType(id)))
    classes[id].foreignConstant =
        &*payloads[intern(getType(id), Constant(value), nullptr)].constant;
}

void ValueGraph::load(Operation *node, ClassId id,
                      MutableArrayRef<ClassId> children) {
  Type type = getType(id);
  auto add = [&](Form form, const auto &data, unsigned variant = 0,
                 auto... owner) {
    loadNode(node, {.form = form, .variant = variant},
             intern(type, data, getAttributes(node), owner...), id, children);
  };
  llvm::TypeSwitch<Operation *>(node)
      .Case([&](NodeOp op) { loadOp(op, id, children); })
      .Case([&](LeafOp op) {
        add(Form::Leaf, Attribute(op.getIdAttr()));
        std::optional<IntegerFacts> &facts = classes[id].facts;
        if (!op.getRange() || !facts)
          return;
        unsigned width = facts->bits.getBitWidth();
        auto getEnd = [&](unsigned index) {
          return APInt(width, (*op.getRange())[index], /*isSigned=*/true);
        };
        facts->refine({llvm::KnownBits(width), llvm::ConstantRange::getNonEmpty(
                                                   getEnd(0), getEnd(1) + 1)});
      })
      .Case(
          [&](ConstantOp op) { add(Form::Constant, Constant(op.getValue())); })
      .Case([&](RationalOp op) {
        add(Form::Constant, Constant(*Rational::parse(op.getValue())));
      })
      .Case(
          [&](ProjectOp op) { add(Form::Project, Attribute(), op.getIndex()); })
      .Case([&](LiftOp op) {
        add(Form::Lift, Attribute(), 0, op.getFinite() ? id : noClass);
      })
      .Case([&](RoundOp) { add(Form::Round, Attribute()); });
}

ValueGraph::ValueGraph(GraphOp op, bool keyPoisonFlags)
    : graphOp(op), keyPoisonFlags(keyPoisonFlags) {
  assumed = ruleSets.get(op.getAssumedAttr(), /*assumed=*/true);
  DenseMap<Value, ClassId> ids;
  for (ClassOp classOp : op.getOps<ClassOp>()) {
    ids[classOp] = tables.addClass();
    classOps.push_back(classOp);
    addClass(classOp.getValueType());
    classes.back().unionRules = ruleSets.get(classOp.getRulesAttr());
    if (classes.back().range)
      classes.back().range = getClassRange(classOp);
    anyReal |= classOp.getReal();
  }
  for (auto [id, classOp] : llvm::enumerate(classOps)) {
    for (Operation &node : *classOp.getBody()) {
      SmallVector<ClassId> children;
      for (Value operand : node.getOperands())
        children.push_back(ids.at(operand));
      load(&node, id, children);
    }
  }
  for (RootOp root : op.getOps<RootOp>())
    for (Value eclass : root->getOperands())
      roots.push_back(ids.at(eclass));
}

//===----------------------------------------------------------------------===//
// Writing back
//===----------------------------------------------------------------------===//

void ValueGraph::writeDerived(OpBuilder &builder, Node node) {
  const Operator &op = getOperator(node);
  Attribute data = getPayload(node).data;
  Location loc = getLoc(node);
  ArrayAttr rules = ruleSets.getAttr(getRules(node), getContext());
  ArrayRef<ClassId> children = tables.getChildren(node);
  SmallVector<Value> operands;
  for (ClassId child : children)
    operands.push_back(classOps[child]);

  if (op.form == Form::Constant && op.real) {
    RationalOp::create(builder, loc, cast<StringAttr>(data));
  } else if (op.form == Form::Constant) {
    ConstantOp::create(builder, loc, cast<TypedAttr>(data));
  } else if (op.form == Form::Project) {
    ProjectOp::create(builder, loc, operands[0], op.variant, rules);
  } else if (op.form == Form::Lift) {
    LiftOp::create(builder, loc, operands[0], /*finite=*/isOneWay(node), rules);
  } else if (op.form == Form::Round) {
    RoundOp::create(builder, loc, operands[0]);
  } else {
    // By custom, a constant is the right operand.
    auto properties = cast_if_present<DictionaryAttr>(data);
    bool swap = op.scalarOp && getConstant(children[0]);
    if (swap && !tables.isCommutative(node.op)) {
      const auto *mirror = llvm::find_if(mirrors, [&](auto pair) {
        return static_cast<unsigned>(pair.second) == op.variant;
      });
      swap = op.scalarOp->signature == ScalarOp::IntegerComparison &&
             mirror != std::end(mirrors);
      if (swap)
        properties = withPredicate(getContext(), properties,
                                   static_cast<unsigned>(mirror->first));
    }
    if (swap)
      std::swap(operands[0], operands[1]);
    NodeOp::create(builder, loc, op.name, operands, properties, rules);
  }
}

void ValueGraph::writeBack() {
  // A joined class has the id of its older part, so the ops of the input stay.
  size_t numLoaded = classOps.size();
  if (numLoaded == 0)
    return;
  OpBuilder builder(getContext());
  builder.setInsertionPointAfter(classOps.back());
  classOps.resize(tables.getNumIds());
  for (ClassId id = numLoaded; id < classOps.size(); ++id) {
    if (tables.find(id) != id)
      continue;
    Node first = tables.getNodes(id).front();
    classOps[id] = ClassOp::create(builder, getLoc(first), getType(id),
                                   getOperator(first).real);
    classOps[id].getBodyRegion().emplaceBlock();
  }

  std::vector<bool> kept(sourceNodes.size());
  // Ties go to the earlier node, and older real values are less regrouped.
  auto getOrder = [&](Node node) {
    ArrayRef<ClassId> children = tables.getChildren(node);
    ClassId newest = getOperator(node).real && !children.empty()
                         ? *llvm::max_element(children)
                         : 0;
    return std::tuple(getRank(node), newest, node.op, node.row);
  };
  for (ClassId id = 0; id < classOps.size(); ++id) {
    SmallVector<Node> nodes(tables.getNodes(id));
    if (nodes.empty())
      continue;
    llvm::sort(nodes,
               [&](Node a, Node b) { return getOrder(a) < getOrder(b); });
    classOps[id].setRulesAttr(
        ruleSets.getAttr(classes[id].unionRules, getContext()));
    if (classOps[id].getReal() && classes[id].range && !getConstant(id))
      setClassRange(classOps[id], *classes[id].range);
    Block *body = classOps[id].getBody();
    builder.setInsertionPointToEnd(body);
    for (auto [position, node] : llvm::enumerate(nodes)) {
      Operation *source = getSource(node);
      if (!source) {
        // No finite term uses a node that is its own child.
        if (position == 0 || !llvm::is_contained(tables.getChildren(node), id))
          writeDerived(builder, node);
        continue;
      }
      source->moveBefore(body, body->end());
      kept[getRank(node)] = true;
      if (auto op = dyn_cast<NodeOp>(source);
          op && !keyPoisonFlags && !classes[id].keepsPoisonFlags)
        op.setOpPropertiesAttr(
            filterProperties(op.getOpPropertiesAttr(), isNoPoisonFlag));
    }
  }

  for (auto [number, node] : llvm::enumerate(sourceNodes))
    if (!kept[number])
      node->erase();
  for (ClassId id = 0; id < numLoaded; ++id) {
    if (ClassId leader = tables.find(id); leader != id) {
      classOps[id].replaceAllUsesWith(classOps[leader].getResult());
      classOps[id].erase();
    }
  }
  graphOp.setAssumedAttr(ruleSets.getAttr(assumed, getContext()));
}

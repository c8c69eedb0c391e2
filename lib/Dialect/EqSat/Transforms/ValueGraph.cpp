//===- ValueGraph.cpp - An eqsat.graph in the engine's tables -------------===//

#include "ValueGraph.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::eqsat;

/// Wider integers have no facts, which cost the square of the width.
constexpr unsigned maxAnalyzedWidth = 1024;

static bool isCommutative(const ScalarOp &op, unsigned variant) {
  return op.trait == ScalarOp::Commutative ||
         (op.signature == ScalarOp::IntegerComparison &&
          variant <= static_cast<unsigned>(arith::CmpIPredicate::ne));
}

OperatorId ValueGraph::intern(Operator op, unsigned arity) {
  auto [entry, isNew] = operatorIds.try_emplace(
      {op.form, 2 * op.real + op.plain, op.name, arity, op.variant});
  if (isNew) {
    op.scalarOp = op.name ? ScalarOp::lookup(op.name) : nullptr;
    if (op.scalarOp && op.scalarOp->arity != arity)
      op.scalarOp = nullptr;
    operators.push_back(op);
    entry->second = tables.addOperator(
        arity, op.scalarOp && isCommutative(*op.scalarOp, op.variant));
  }
  return entry->second;
}

uint32_t ValueGraph::intern(Type type, Attribute data,
                            DictionaryAttr attributes, ClassId owner) {
  auto [entry, isNew] =
      payloadIds.try_emplace({type, data, attributes, owner}, payloads.size());
  if (isNew) {
    Payload &payload = payloads.emplace_back(type, data, attributes, owner);
    payload.otherProperties = filterProperties(
        dyn_cast_if_present<DictionaryAttr>(data), [&](NamedAttribute entry) {
          std::optional<Flags> flags = getFlags(entry);
          payload.flags |= flags.value_or(Flags::None);
          return !flags;
        });
  }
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

void ValueGraph::addClass(Type type) {
  Class &added = classes.emplace_back(type);
  added.changedBefore = sweep;
  Type element = getElementTypeOrSelf(type);
  if (element.isSignlessIntOrIndex() && getBitWidth(element) != 0 &&
      getBitWidth(element) <= maxAnalyzedWidth)
    added.facts.emplace(getBitWidth(element));
  if (isa<FloatType>(element) && numerics::Scalar::get(element))
    added.range.emplace();
}

Location ValueGraph::getLoc(Node node) const {
  return sourceNodes[origins[tables.getOrigin(node)].source]->getLoc();
}

Operation *ValueGraph::getSource(Node node) const {
  const Origin &origin = origins[tables.getOrigin(node)];
  return origin.derived ? nullptr : sourceNodes[origin.source];
}

uint32_t ValueGraph::getRank(Node node) const {
  return std::min<size_t>(tables.getOrigin(node), sourceNodes.size());
}

static numerics::FloatRange enclose(const Constant &constant) {
  if (auto bits = dyn_cast_if_present<FloatAttr>(constant.bits))
    return numerics::FloatRange::get(bits.getValueAsDouble());
  APFloat nearest = constant.number->round(APFloat::IEEEdouble());
  double x = nearest.convertToDouble();
  if (nearest.isFinite() && Rational(nearest) == *constant.number)
    return numerics::FloatRange::get(x);
  return numerics::FloatRange::get(std::nextafter(x, -INFINITY),
                                   std::nextafter(x, INFINITY));
}

void ValueGraph::setConstant(ClassId id, const Constant *constant) {
  Class &known = classes[id];
  if (std::exchange(known.constant, constant) == constant)
    return;
  known.changedBefore = sweep;
  if (known.facts)
    known.facts.emplace(cast<IntegerAttr>(constant->bits).getValue());
  if (known.range)
    known.range = enclose(*constant);
}

Binding ValueGraph::getBinding(ClassId id) const {
  const Class &known = classes[id];
  return {known.constant ? known.constant : known.foreignConstant,
          known.facts ? &*known.facts : nullptr,
          known.range ? &*known.range : nullptr, known.isBroadcast};
}

bool ValueGraph::hasChanged(ClassId id, Node node) const {
  auto isNews = [&](ClassId id) {
    return classes[id].changedBefore + 1 >= sweep;
  };
  return isNews(id) || llvm::any_of(tables.getChildren(node), isNews);
}

void ValueGraph::noteRefinement(ClassId id, Node node) {
  Class &known = classes[id];
  known.changedBefore = sweep;
  ruleSets.add(known.factRules, ruleSets.getAssumed(getRules(node)));
  ruleSets.add(known.factRules, ruleSets.getAssumed(known.unionRules));
  for (ClassId child : tables.getChildren(node)) {
    ruleSets.add(known.factRules, classes[child].factRules);
    ruleSets.add(known.factRules,
                 ruleSets.getAssumed(classes[child].unionRules));
  }
}

//===----------------------------------------------------------------------===//
// Adding
//===----------------------------------------------------------------------===//

ClassId ValueGraph::derive(OperatorId op, uint32_t payload,
                           ArrayRef<ClassId> children, Node cause, ClassId into,
                           RuleSet rules) {
  uint32_t source = origins[tables.getOrigin(cause)].source;
  auto [origin, isNew] =
      derivedOrigins.try_emplace({source, rules}, origins.size());
  if (isNew)
    origins.push_back({source, /*derived=*/true, rules});

  size_t numNodes = tables.getNumNodes(), numClasses = tables.getNumClasses();
  ClassId id = tables.add(op, payload, children, origin->second, into);
  if (id == classes.size())
    addClass(payloads[payload].type);
  Class &target = classes[id];
  if (tables.getNumClasses() < numClasses) {
    ruleSets.add(target.unionRules, rules);
  } else if (tables.getNumNodes() > numNodes) {
    target.changedBefore = sweep;
    // A constant drives out the other nodes, so its class keeps its rules.
    if (operators[op].form == Form::Constant)
      ruleSets.add(target.unionRules, rules);
    else
      ruleSets.add(target.nodeRules, ruleSets.getAssumed(rules));
  }
  return id;
}

ClassId ValueGraph::addNode(OperatorId op, Type type, Attribute data,
                            ArrayRef<ClassId> children, Node cause,
                            ClassId into, RuleSet rules, bool oneWay) {
  uint32_t payload =
      intern(type, data, /*attributes=*/nullptr, oneWay ? into : noClass);
  return derive(op, payload, children, cause, into, rules);
}

ClassId ValueGraph::addConstant(const Constant &constant, Type type, Node cause,
                                ClassId into, RuleSet rules) {
  OperatorId op = getOperator(Form::Constant, /*real=*/!constant.bits);
  uint32_t payload = intern(type, constant, /*attributes=*/nullptr);
  ClassId id = derive(op, payload, {}, cause, into, rules);
  for (ClassId known : {id, into}) {
    if (known != noClass && !getConstant(known)) {
      setConstant(known, &*payloads[payload].constant);
      ruleSets.add(classes[known].unionRules, rules);
    }
  }
  return id;
}

void ValueGraph::merge(ClassId a, ClassId b, RuleSet rules) {
  a = tables.find(a);
  b = tables.find(b);
  if (a == b)
    return;
  ClassId leader = tables.merge(a, b);
  absorb(leader, leader == a ? b : a);
  ruleSets.add(classes[leader].unionRules, rules);
}

void ValueGraph::replace(ClassId id, ClassId with, RuleSet rules) {
  replacements.push_back({id, with, rules});
}

//===----------------------------------------------------------------------===//
// Rebuilding
//===----------------------------------------------------------------------===//

void ValueGraph::absorb(ClassId leader, ClassId id) {
  Class &into = classes[leader], &from = classes[id];
  from.absorbed = true;
  into.keepsPoisonFlags = false;
  into.changedBefore = sweep;
  ruleSets.add(into.unionRules, from.unionRules);
  ruleSets.add(into.nodeRules, from.nodeRules);
  ruleSets.add(into.factRules, from.factRules);
  if (!into.foreignConstant)
    into.foreignConstant = from.foreignConstant;
  if (into.facts && from.facts)
    into.facts->refine(*from.facts);
  if (into.range && from.range)
    into.range = into.range->meet(*from.range);
  into.isBroadcast |= from.isBroadcast;
}

/// The tables join classes that turn out to share a node. That rests on
/// whatever put the node in each, and on whatever joined its children.
void ValueGraph::absorbCongruences() {
  std::vector<ClassId> leaders;
  for (ClassId id = 0; id < classes.size(); ++id) {
    if (ClassId leader = tables.find(id);
        leader != id && !classes[id].absorbed) {
      absorb(leader, id);
      leaders.push_back(leader);
    }
  }
  if (assumed == RuleSet::Empty)
    return;
  llvm::sort(leaders);
  leaders.erase(llvm::unique(leaders), leaders.end());
  for (ClassId leader : leaders) {
    RuleSet &rules = classes[leader].unionRules;
    ruleSets.add(rules, classes[leader].nodeRules);
    for (Node node : tables.getNodes(leader))
      for (ClassId child : tables.getChildren(node))
        ruleSets.add(rules, ruleSets.getAssumed(classes[child].unionRules));
  }
}

void ValueGraph::rebuild() {
  tables.rebuild();
  absorbCongruences();
  if (replacements.empty())
    return;

  for (Replacement &replacement : replacements)
    replacement.id = tables.find(replacement.id);
  DenseSet<ClassId> replaced;
  for (auto [id, with, rules] : std::exchange(replacements, {})) {
    if (tables.find(id) == tables.find(with) || !replaced.insert(id).second)
      continue;
    for (Node node : tables.getNodes(id))
      tables.erase(node);
    // What was known of the class may not hold for all that it now stands for.
    if (std::optional<IntegerFacts> &facts = classes[id].facts)
      facts.emplace(facts->bits.getBitWidth());
    if (classes[id].range)
      classes[id].range.emplace();
    merge(id, with, rules);
  }
  tables.rebuild();
  absorbCongruences();
}

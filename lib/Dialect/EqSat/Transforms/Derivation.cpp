//===- Derivation.cpp - One new form of a class ---------------------------===//

#include "Derivation.h"

using namespace mlir;
using namespace mlir::superopt;
using namespace mlir::superopt::eqsat;
using StepId = Derivation::StepId;

void Derivation::lookThrough(Node node) {
  involved.push_back(graph.tables.getClass(node));
  graph.ruleSets.add(rules, graph.getRules(node));
  // Constants are shared by all, so only their assumed rules are passed on.
  for (ClassId child : graph.tables.getChildren(node))
    graph.ruleSets.add(rules,
                       graph.getConstant(child)
                           ? graph.ruleSets.getAssumed(graph[child].unionRules)
                           : graph[child].unionRules);
}

void Derivation::useFacts(ClassId id) {
  graph.ruleSets.add(rules, graph[id].factRules);
}

StepId Derivation::addClass(ClassId id) {
  steps.push_back({graph.getType(id), id});
  return steps.size() - 1;
}

StepId Derivation::addConstant(const Constant &constant, Type type) {
  steps.push_back({type, noClass, constant});
  return steps.size() - 1;
}

StepId Derivation::addNode(OperatorId op, Type type, ArrayRef<StepId> operands,
                           DictionaryAttr properties) {
  steps.push_back({type, noClass, std::nullopt, op, properties,
                   SmallVector<StepId, 3>(operands)});
  return steps.size() - 1;
}

const Constant *Derivation::getConstant(StepId id) const {
  const Step &step = steps[id];
  if (step.existing != noClass)
    return graph.getConstant(step.existing);
  return step.constant ? &*step.constant : nullptr;
}

ClassId Derivation::build(StepId result, ClassId into, bool oneWay) {
  SmallVector<bool, 16> needed(result + 1);
  needed[result] = true;
  for (StepId id = result + 1; id-- != 0;)
    if (needed[id])
      for (StepId operand : steps[id].operands)
        needed[operand] = true;

  SmallVector<ClassId, 16> classes(result + 1);
  SmallVector<ClassId, 3> children;
  for (StepId id = 0; id <= result; ++id) {
    if (!needed[id])
      continue;
    // The inner steps are true by definition, and rest on no rule.
    const Step &step = steps[id];
    ClassId target = id == result ? into : noClass;
    RuleSet grounds = target == noClass ? RuleSet::Empty : rules;
    if (step.existing != noClass) {
      classes[id] = step.existing;
      restsOnOlder &= graph.getConstant(step.existing) ||
                      graph.tables.find(step.existing) <
                          graph.tables.find(graph.tables.getClass(root));
      if (target != noClass)
        graph.merge(step.existing, target, grounds);
    } else if (step.constant) {
      classes[id] =
          graph.addConstant(*step.constant, step.type, root, target, grounds);
    } else {
      children.clear();
      for (StepId operand : step.operands)
        children.push_back(classes[operand]);
      classes[id] =
          graph.addNode(step.op, step.type, step.properties, children, root,
                        target, grounds, oneWay && id == result);
      involved.push_back(classes[id]);
      // If the node was there already, some rule may have put it in its class.
      if (target == noClass)
        graph.ruleSets.add(rules, graph[classes[id]].nodeRules);
    }
  }
  return classes[result];
}

bool Derivation::finish(uint64_t version) {
  if (graph.tables.getVersion() == version)
    return false;
  for (ClassId id : involved)
    graph[id].keepsPoisonFlags = false;
  graph.ruleSets.add(graph.assumed, graph.ruleSets.getAssumed(rules));
  return true;
}

bool Derivation::unite(StepId result) {
  uint64_t version = graph.tables.getVersion();
  build(result, graph.tables.getClass(root), /*oneWay=*/false);
  return finish(version);
}

void Derivation::uniteAndRetireRoot(StepId result) {
  // A class that rests on older ones stays computable without the root. An
  // operand or a constant is cheaper than the root in any case.
  if (unite(result) && restsOnOlder && steps[result].isNode())
    graph.tables.erase(root);
}

void Derivation::offer(StepId result) {
  uint64_t version = graph.tables.getVersion();
  build(result, graph.tables.getClass(root), /*oneWay=*/true);
  finish(version);
}

void Derivation::replace(StepId result) {
  ClassId with = build(result, noClass, /*oneWay=*/false);
  graph.replace(graph.tables.getClass(root), with, rules);
  graph.ruleSets.add(graph.assumed, graph.ruleSets.getAssumed(rules));
}

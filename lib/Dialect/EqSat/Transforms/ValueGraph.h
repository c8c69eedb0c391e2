//===- ValueGraph.h - An eqsat.graph in the engine's tables ---------------===//
//
// Flags let an op give more results than its plain twin, so the two must not
// simply be equal.
//
// An integer op is loaded without its poison flags. It gets them back only if
// no rule has changed its class, reused it or looked through it.
//
// Fast-math flags are part of the key, and such a node is one-way: its class
// holds only one-way nodes, each a permitted way to compute the source. The
// class can be replaced by a plain one, but never joins one.
//
//===----------------------------------------------------------------------===//

#ifndef SUPEROPT_LIB_DIALECT_EQSAT_TRANSFORMS_VALUEGRAPH_H
#define SUPEROPT_LIB_DIALECT_EQSAT_TRANSFORMS_VALUEGRAPH_H

#include "RuleSets.h"

#include "superopt/Dialect/EqSat/IR/EqSat.h"
#include "superopt/EGraph/EGraph.h"
#include "superopt/Rules/Expr.h"
#include "superopt/Rules/Flags.h"

#include <deque>

namespace mlir::superopt::eqsat {

using egraph::ClassId;
using egraph::noClass;
using egraph::Node;
using egraph::OperatorId;

/// The engine's graph, with the meaning of its operators and payloads.
class ValueGraph {
public:
  enum class Form : uint8_t { Op, Leaf, Constant, Project, Lift, Round };

  /// What a pattern selects nodes by.
  struct Operator {
    Form form;
    bool real;
    /// It has no discardable attributes.
    bool plain;
    /// Of an op. `scalarOp` is null for ops of other dialects.
    StringAttr name;
    const ScalarOp *scalarOp;
    /// The predicate of a comparison, or the index of a projection.
    unsigned variant;
  };

  /// The rest of a node's key.
  struct Payload {
    Type type;
    /// The properties that differ from their defaults, or a constant's value.
    /// Null if there are none.
    Attribute data;
    /// The discardable attributes. Null if there are none.
    DictionaryAttr attributes;
    /// Set for a node that must not make two classes congruent.
    ClassId owner;

    /// The properties, as flags and the others.
    Flags flags = Flags::None;
    DictionaryAttr otherProperties;
    /// Of a constant.
    std::optional<Constant> constant;
  };

  struct Class {
    Type type;
    const Constant *constant = nullptr;
    /// The value of another dialect's constant op, which folding leaves alone.
    const Constant *foreignConstant = nullptr;
    std::optional<IntegerFacts> facts;
    /// Set for the float types that validation knows.
    std::optional<numerics::FloatRange> range;
    /// The `sweep` that has yet to see the last change.
    unsigned changedBefore = 0;
    /// The rules behind its unions, and the assumed ones behind its nodes and
    /// its facts.
    RuleSet unionRules{}, nodeRules{}, factRules{};
    bool keepsPoisonFlags = true;
    /// It holds floats, and repeats those of a smaller tensor.
    bool isBroadcast = false;
    /// It has been joined with another, which now has all that it knew.
    bool absorbed = false;
  };

  /// Loads `op`, which stays as it is until `writeBack`. With `keyPoisonFlags`
  /// those flags are part of the key, and then no equality may be added.
  ValueGraph(GraphOp op, bool keyPoisonFlags);
  /// Makes the op hold what the rebuilt tables hold.
  void writeBack();

  MLIRContext *getContext() const { return graphOp->getContext(); }
  bool hasRealClasses() const { return anyReal; }
  ArrayRef<ClassId> getRoots() const { return roots; }

  /// The operator of plain nodes.
  OperatorId getOperator(StringAttr name, unsigned arity, bool real,
                         unsigned variant = 0) {
    return intern({Form::Op, real, true, name, nullptr, variant}, arity);
  }
  OperatorId getOperator(Form form, bool real, unsigned variant = 0) {
    return intern({form, real, true, nullptr, nullptr, variant},
                  form != Form::Constant);
  }
  const Operator &getOperator(Node node) const { return operators[node.op]; }
  const Payload &getPayload(Node node) const {
    return payloads[tables.getPayload(node)];
  }
  bool isOneWay(Node node) const {
    const Payload &payload = getPayload(node);
    return payload.owner != noClass || hasAny(payload.flags, Flags::FastMath);
  }
  Location getLoc(Node node) const;
  /// The op that `node` was loaded from, or null.
  Operation *getSource(Node node) const;
  /// Orders the input's nodes as they were written, before all others.
  uint32_t getRank(Node node) const;
  RuleSet getRules(Node node) const {
    return origins[tables.getOrigin(node)].rules;
  }

  Class &operator[](ClassId id) { return classes[id]; }
  Type getType(ClassId id) const { return classes[id].type; }
  /// The value of a class that is known to be constant, or null.
  const Constant *getConstant(ClassId id) const { return classes[id].constant; }
  void setConstant(ClassId id, const Constant *constant);
  /// What guards can know of a class, until the graph changes.
  Binding getBinding(ClassId id) const;
  /// Whether `node` may say more of the class `id` than it did a sweep ago.
  bool hasChanged(ClassId id, Node node) const;
  /// Notes that `node` has added to the facts or the range of the class `id`.
  void noteRefinement(ClassId id, Node node);

  /// These add a node that is derived from `cause`, and return its class. If
  /// `into` is given, `rules` say why the two are equal.
  ClassId addNode(OperatorId op, Type type, Attribute data,
                  ArrayRef<ClassId> children, Node cause,
                  ClassId into = noClass, RuleSet rules = {},
                  bool oneWay = false);
  ClassId addConstant(const Constant &constant, Type type, Node cause,
                      ClassId into = noClass, RuleSet rules = {});
  void merge(ClassId a, ClassId b, RuleSet rules);
  /// At the next rebuild, drops the nodes of `id` and lets `with` stand for it.
  /// That asks less than equality: `with` may have fewer possible results.
  void replace(ClassId id, ClassId with, RuleSet rules);
  /// Rebuilds the tables, and brings what is known of classes up to date.
  void rebuild();

  egraph::EGraph tables;
  RuleSets ruleSets;
  /// The assumed rules that have changed the graph.
  RuleSet assumed{};
  /// Counts the runs of the analyses.
  unsigned sweep = 0;

private:
  struct Origin {
    /// The number of the source node, which is this one unless it is derived.
    uint32_t source;
    bool derived;
    RuleSet rules;
  };
  struct Replacement {
    ClassId id, with;
    RuleSet rules;
  };

  OperatorId intern(Operator op, unsigned arity);
  uint32_t intern(Type type, Attribute data, DictionaryAttr attributes,
                  ClassId owner = noClass);
  uint32_t intern(Type type, const Constant &constant,
                  DictionaryAttr attributes);
  void addClass(Type type);
  ClassId derive(OperatorId op, uint32_t payload, ArrayRef<ClassId> children,
                 Node cause, ClassId into, RuleSet rules);
  void absorb(ClassId leader, ClassId id);
  void absorbCongruences();

  void load(Operation *node, ClassId id, MutableArrayRef<ClassId> children);
  void loadOp(NodeOp node, ClassId id, MutableArrayRef<ClassId> children);
  void loadNode(Operation *node, Operator op, uint32_t payload, ClassId id,
                ArrayRef<ClassId> children);
  void writeDerived(OpBuilder &builder, Node node);

  GraphOp graphOp;
  bool keyPoisonFlags, anyReal = false;
  /// By class id, and by source number.
  std::vector<ClassOp> classOps;
  std::vector<Operation *> sourceNodes;
  std::vector<ClassId> roots;

  std::vector<Class> classes;
  std::vector<Origin> origins;
  std::vector<Replacement> replacements;
  std::deque<Operator> operators;
  std::deque<Payload> payloads;
  DenseMap<std::tuple<Form, unsigned, StringAttr, unsigned, unsigned>,
           OperatorId>
      operatorIds;
  DenseMap<std::tuple<Type, Attribute, Attribute, ClassId>, uint32_t>
      payloadIds;
  DenseMap<std::pair<uint32_t, RuleSet>, uint32_t> derivedOrigins;
  DenseMap<StringAttr, DictionaryAttr> defaultProperties;
};

/// The properties that a new op of this name has; null if it has none.
DictionaryAttr getDefaultProperties(OperationName name);
/// Those of `properties` that `keep` admits; null if there are none.
DictionaryAttr filterProperties(DictionaryAttr properties,
                                function_ref<bool(NamedAttribute)> keep);
/// The graph holds `a > b` as `b < a`. Gives the predicate for the exchanged
/// operands of a `cmpi`, if they are to be exchanged.
std::optional<unsigned> getMirroredPredicate(unsigned predicate);
/// `properties`, which may be null, with this predicate.
DictionaryAttr withPredicate(MLIRContext *context, DictionaryAttr properties,
                             unsigned predicate);

/// Folds every node whose children are constants or whose bits are all known,
/// leaves each constant class with just its constant, and rebuilds. Fails, with
/// a warning, if a class has two different constants.
LogicalResult foldConstants(ValueGraph &graph);

/// Refines the known bits and ranges, and adds the constants that they show.
void inferIntegerFacts(ValueGraph &graph);
/// The same for the ranges of floats, and the comparisons that they decide.
void inferFloatRanges(ValueGraph &graph);

/// Flattens each sum, product and chain of one bitwise op, and adds its normal
/// forms where they are cheaper. The graph must be rebuilt afterwards.
void addNormalForms(ValueGraph &graph);

} // namespace mlir::superopt::eqsat

#endif // SUPEROPT_LIB_DIALECT_EQSAT_TRANSFORMS_VALUEGRAPH_H
